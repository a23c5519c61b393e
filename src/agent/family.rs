//! The start and the end of a child: a sub-agent or a workflow step. However it ends, it leaves nothing open,
//! and its reader is told.

use std::rc::Rc;

use super::Desk;
use super::start::Start;
use crate::error::{Code, Error, Result};
use crate::event::{Event, RunResult, Status};
use crate::history::{Child, EntryKind, MAX_NESTING, Phase, fresh_call_id};
use crate::json;
use crate::message::Message;

impl Desk {
    /// The desk of the child with this call id or step key: the one that it had, if it is among `begun`.
    pub fn start_child(
        &self,
        begun: &[Rc<Child>],
        call_id: Option<&str>,
        key: &str,
        name: &str,
    ) -> Result<Self> {
        if self.ancestry().count() > MAX_NESTING {
            let message = format!("agents cannot nest over {MAX_NESTING} levels deep");
            return Err(Error::new(Code::LimitExceeded, message));
        }
        let is_it = |child: &&Rc<Child>| child.key == key && call_id.is_none_or(|id| child.id == id);
        let child = begun.iter().find(is_it).cloned().unwrap_or_else(|| {
            let fresh = fresh_call_id(self.host().random());
            let child = Rc::new(Child {
                lane: self.lane.child(&fresh),
                id: call_id.map_or(fresh, str::to_owned),
                key: key.to_owned(),
                name: name.to_owned(),
            });
            self.record(EntryKind::Child(child.clone()));
            child
        });
        self.session.running_children.borrow_mut().push(child.lane.clone());
        Ok(self.of_child(&child))
    }

    /// A child starts on `input`, unless it has begun already.
    pub fn start_on(&self, input: Message) -> Start {
        if self.branch().last_message().is_some() {
            Start::Resume(Vec::new())
        } else {
            Start::Input(vec![input])
        }
    }

    /// Gives a child's last event. The host writes the top run's.
    pub fn end_child(&self, outcome: &Result<RunResult>) {
        self.session.running_children.borrow_mut().retain(|lane| *lane != self.lane);
        match outcome {
            Ok(result) => self.emit(&Event::Done(result)),
            Err(error) => {
                // A hook can fail it after it has paused, or before it is taken up again.
                self.close_run();
                self.emit(&Event::Error(error));
            }
        }
    }

    /// Ends a child that was dropped or is paused, and so cannot do that itself.
    pub fn abort_child(&self) {
        let (steps, usage) = (self.progress().steps, self.spending().reported);
        if self.close_run() || self.session.running_children.borrow().contains(&self.lane) {
            self.end_child(&Ok(RunResult { status: Status::Aborted, steps, usage, ..RunResult::default() }));
        }
    }

    /// Aborts the children, and gives each open call the result that is true of it. Tells if there was one.
    pub fn cut_work_short(&self) -> bool {
        for child in self.branch().unfinished_children().all {
            self.of_child(&child).abort_child();
        }
        let calls = self.branch().open_calls();
        self.close_calls();
        for open in &calls {
            let result = &json::encode(open.closing_text());
            self.emit(&Event::ToolResult { call: &open.call, result, is_error: true, is_parts: false });
        }
        !calls.is_empty()
    }

    /// Whether the run had not ended yet.
    fn close_run(&self) -> bool {
        let is_open = self.progress().phase != Phase::Ended;
        if is_open {
            self.cut_work_short();
            self.record(EntryKind::RunEnd);
        }
        is_open
    }
}
