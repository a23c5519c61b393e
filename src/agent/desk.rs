//! Where an agent or a workflow works: its lane of the context, and its way to the reader.

use std::future::poll_fn;
use std::pin::pin;
use std::rc::Rc;
use std::task::Poll;

use super::{Session, Start};
use crate::context::{Body, Branch, Child, Lane, Phase, Progress, Terms, fresh_call_id};
use crate::error::{Code, Error, Result};
use crate::event::{Event, Pending, RunResult, Status};
use crate::host::{Host, Millis};
use crate::message::Message;
use crate::scope::Scopes;
use crate::time::{deadline, has_passed};

/// Levels of sub-agents and workflow steps below a run.
const MAX_NESTING: usize = 16;

#[derive(Clone)]
pub struct Desk {
    pub session: Rc<Session>,
    lane: Lane,
    /// The parent's desk, with the id and the name that this one's events go under there.
    parent: Option<Rc<(Desk, String, String)>>,
}

impl Desk {
    pub fn new(session: Rc<Session>) -> Self {
        Self { session, lane: Lane::default(), parent: None }
    }

    /// The desk of the child with this call id or step key: the one that it had, if it was begun before.
    pub fn child(&self, call_id: Option<&str>, key: &str, name: &str) -> Result<Self> {
        if self.ancestry().count() > MAX_NESTING {
            return Err(Error::new(
                Code::LimitExceeded,
                format!("agents cannot nest over {MAX_NESTING} levels deep"),
            ));
        }
        let is_it = |child: &Rc<Child>| child.key == key && call_id.is_none_or(|id| child.id == id);
        let child = self.branch().unfinished_children().into_iter().find(is_it).unwrap_or_else(|| {
            let fresh = fresh_call_id(self.host().random());
            let child = Rc::new(Child {
                lane: self.lane.child(&fresh),
                id: call_id.map_or(fresh, str::to_owned),
                key: key.to_owned(),
                name: name.to_owned(),
            });
            self.record(Body::Child(child.clone()));
            child
        });
        Ok(self.desk_of(&child))
    }

    fn desk_of(&self, child: &Child) -> Self {
        let parent = Some(Rc::new((self.clone(), child.id.clone(), child.name.clone())));
        Self { session: self.session.clone(), lane: child.lane.clone(), parent }
    }

    /// Ends the runs of the children that were dropped, and so could not do it themselves.
    pub fn cut_children_short(&self) {
        self.branch().unfinished_children().iter().for_each(|child| self.desk_of(child).cut_short());
    }

    pub fn cut_short(&self) {
        let Progress { phase, steps, usage, .. } = self.branch().progress();
        if phase != Phase::Ended {
            self.cut_children_short();
            self.close_calls();
            self.record(Body::RunEnd);
            self.emit_end(&Ok(RunResult { status: Status::Aborted, steps, usage, ..RunResult::default() }));
        }
    }

    /// A child starts on `input`, unless it has begun already.
    pub fn start_on(&self, input: Message) -> Start {
        if self.branch().last_message().is_some() {
            Start::Resume(Vec::new())
        } else {
            Start::Input(vec![input])
        }
    }

    pub async fn flush(&self) -> Result<()> {
        self.session.flush().await
    }

    /// Records how a run that had begun stopped.
    pub fn end(&self, status: Option<Status>) {
        self.record(if status == Some(Status::Paused) { Body::RunPause } else { Body::RunEnd });
    }

    /// At the top, stores the rest and frees the context.
    pub async fn release(&self) -> Result<()> {
        if self.is_top() { self.session.release().await } else { Ok(()) }
    }

    /// What waits here or below.
    pub fn pending(&self) -> Vec<Pending> {
        let all = self.session.context.borrow().pending().into_iter();
        all.filter(|(lane, _)| lane.is_within(&self.lane)).map(|(_, pending)| pending).collect()
    }

    pub fn is_top(&self) -> bool {
        self.parent.is_none()
    }

    pub fn host(&self) -> &dyn Host {
        &*self.session.host
    }

    pub fn branch(&self) -> Branch {
        self.session.context.borrow().branch().in_lane(self.lane.clone())
    }

    pub fn record(&self, body: Body) {
        self.session.context.borrow_mut().push(&self.lane, body, self.host());
    }

    pub fn close_calls(&self) {
        self.session.context.borrow_mut().close_calls(&self.lane, self.host());
    }

    pub fn add(&self, messages: Vec<Message>, scopes: &Scopes) -> Result<()> {
        self.append(messages, scopes, false)
    }

    /// Records a run's input and its start, with nothing awaited between, so that they are stored as one.
    pub fn begin(&self, input: Vec<Message>, terms: Terms) -> Result<()> {
        let input_start = self.session.context.borrow().next_position();
        self.append(input, &terms.scopes, true)?;
        // Calls that came as input were not this run's model's, so they are not run.
        self.close_calls();
        self.record(Body::RunStart(Rc::new(Terms { input_start, ..terms })));
        Ok(())
    }

    fn append(&self, mut messages: Vec<Message>, scopes: &Scopes, is_new_input: bool) -> Result<()> {
        messages.iter_mut().for_each(|message| message.scopes.add(scopes));
        self.session.context.borrow_mut().append(&self.lane, messages, is_new_input, self.host())
    }

    pub fn emit(&self, event: &Event) {
        match self.parent.as_deref() {
            Some((parent, id, name)) => parent.emit(&Event::Child { id, name, event }),
            None => self.host().emit(event),
        }
    }

    /// A child's last event. The host writes the top run's.
    pub fn emit_end(&self, outcome: &Result<RunResult>) {
        match outcome {
            Ok(result) => self.emit(&Event::Done(result)),
            Err(error) => self.emit(&Event::Error(error)),
        }
    }

    /// Whether this run, or one that it is part of, has spent its budget.
    pub fn is_over_budget(&self) -> bool {
        self.ancestry().map(|desk| desk.branch().progress()).any(|run| run.terms.budget.is_spent(&run.spent))
    }

    pub fn has_cost_budget(&self) -> bool {
        self.ancestry().any(|desk| desk.branch().progress().terms.budget.cost.is_some())
    }

    /// `None` on an abort. An abort or the time-out drops `work`, which cancels all that it had started.
    pub async fn unless_interrupted<T>(
        &self,
        timeout: Millis,
        work: impl Future<Output = Result<T>>,
    ) -> Result<Option<T>> {
        let deadline = deadline(self.host(), timeout);
        let mut work = pin!(work);
        poll_fn(|task| {
            if self.session.is_aborted() {
                return Poll::Ready(Ok(None));
            }
            match work.as_mut().poll(task) {
                Poll::Pending if has_passed(self.host(), deadline) => Poll::Ready(Err(timed_out(timeout))),
                poll => poll.map_ok(Some),
            }
        })
        .await
    }

    fn ancestry(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |desk| desk.parent.as_deref().map(|(parent, ..)| parent))
    }
}

fn timed_out(timeout: Millis) -> Error {
    Error::new(Code::Timeout, format!("the run took over {timeout} ms (timeouts.runMs)"))
}
