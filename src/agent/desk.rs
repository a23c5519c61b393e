//! Where an agent or a workflow works: its lane of the context, and its way to the reader.

use std::cell::RefCell;
use std::future::poll_fn;
use std::pin::pin;
use std::rc::Rc;
use std::task::Poll;

use super::Session;
use crate::error::{Code, Error, Result};
use crate::event::{Event, Pending, Status};
use crate::history::{Branch, Child, EntryKind, History, Lane, Progress, RunStart};
use crate::host::{Host, Millis};
use crate::message::Message;
use crate::scope::Scopes;
use crate::time::{deadline, has_passed};

#[derive(Clone)]
pub struct Desk {
    pub session: Rc<Session>,
    pub lane: Lane,
    /// The parent's desk, with the id and the name that this one's events go under there.
    parent: Option<Rc<(Desk, String, String)>>,
    /// As of its last reading. The branch only grows while a run holds it.
    progress: Rc<RefCell<Progress>>,
}

impl Desk {
    pub fn new(session: Rc<Session>) -> Self {
        Self { session, lane: Lane::default(), parent: None, progress: Rc::default() }
    }

    pub fn of_child(&self, child: &Child) -> Self {
        let parent = Some(Rc::new((self.clone(), child.id.clone(), child.name.clone())));
        Self { lane: child.lane.clone(), parent, ..Self::new(self.session.clone()) }
    }

    pub async fn flush(&self) -> Result<()> {
        self.session.flush().await
    }

    /// Records how a run that had begun stopped.
    pub fn end(&self, status: Option<Status>) {
        self.record(if status == Some(Status::Paused) { EntryKind::RunPause } else { EntryKind::RunEnd });
    }

    /// At the top, stores the rest and frees the context.
    pub async fn release(&self) -> Result<()> {
        if self.is_top() { self.session.release().await } else { Ok(()) }
    }

    /// What waits here or below.
    pub fn pending(&self) -> Vec<Pending> {
        let waiting = self.session.context.borrow().pending_under(self.branch());
        waiting.into_iter().map(|(_, pending)| pending).collect()
    }

    pub fn is_top(&self) -> bool {
        self.parent.is_none()
    }

    pub fn host(&self) -> &dyn Host {
        &*self.session.host
    }

    pub fn branch(&self) -> Branch {
        self.session.context.borrow().lane(&self.lane)
    }

    pub fn progress(&self) -> Progress {
        let mut progress = self.progress.borrow_mut();
        progress.catch_up(&self.branch());
        progress.clone()
    }

    pub fn spending(&self) -> crate::usage::Spending {
        self.session.context.borrow().spending(&self.lane, self.progress().start_position)
    }

    pub fn record(&self, kind: EntryKind) {
        self.write(|context| context.push(&self.lane, kind, self.host()));
    }

    pub fn close_calls(&self) {
        self.write(|context| context.close_calls(&self.lane, self.host()));
    }

    /// What the context refuses is a fault in the core, and fails the whole run.
    pub fn write(&self, change: impl FnOnce(&mut History) -> Result<()>) {
        if let Err(error) = self.session.write(change) {
            self.session.fail(error);
        }
    }

    pub fn add(&self, messages: Vec<Message>, scopes: &Scopes) -> Result<()> {
        self.append(messages, scopes, false)
    }

    /// Records a run's input and its start, with nothing awaited between, so that they are stored as one.
    pub fn begin(&self, input: Vec<Message>, terms: RunStart) -> Result<()> {
        let input_start = self.session.context.borrow().next_position();
        self.append(input, &terms.scopes, true)?;
        // Calls that came as input were not this run's model's, so they are not run.
        self.close_calls();
        self.record(EntryKind::RunStart(Rc::new(RunStart { input_start, ..terms })));
        Ok(())
    }

    fn append(&self, mut messages: Vec<Message>, scopes: &Scopes, is_new_input: bool) -> Result<()> {
        messages.iter_mut().for_each(|message| message.scopes.add(scopes));
        self.session.write(|context| context.append(&self.lane, messages, is_new_input, self.host()))
    }

    pub fn emit(&self, event: &Event) {
        match self.parent.as_deref() {
            Some((parent, id, name)) => parent.emit(&Event::Child { id, name, event }),
            None if self.session.has_failed() => {}
            None => self.host().emit(event),
        }
    }

    /// Whether this run, or one that it is part of, has spent its budget.
    pub fn is_over_budget(&self) -> bool {
        self.ancestry().any(|desk| {
            let budget = desk.progress().start.budget;
            (budget.tokens.is_some() || budget.cost.is_some())
                && budget.is_spent(&desk.spending().with_estimates)
        })
    }

    pub fn has_cost_budget(&self) -> bool {
        self.ancestry().any(|desk| desk.progress().start.budget.cost.is_some())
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

    /// This desk, and those above it.
    pub fn ancestry(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |desk| desk.parent.as_deref().map(|(parent, ..)| parent))
    }
}

fn timed_out(timeout: Millis) -> Error {
    Error::new(Code::Timeout, format!("the run took over {timeout} ms (timeouts.runMs)"))
}
