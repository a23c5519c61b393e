//! Where an agent or a workflow works: its lane of the context, and its way to the reader.

use std::future::poll_fn;
use std::pin::pin;
use std::rc::Rc;
use std::task::Poll;

use super::Session;
use crate::context::{Body, Branch, Child, Lane, Terms, fresh_call_id};
use crate::error::{Code, Error, Result};
use crate::event::{Event, RunResult};
use crate::host::{Host, Millis};
use crate::message::Message;
use crate::scope::Scopes;
use crate::time::{deadline, has_passed};
use crate::usage::Budget;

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

    pub fn open_child(&self, id: &str, name: &str) -> Result<Self> {
        if self.ancestry().count() > MAX_NESTING {
            return Err(Error::new(
                Code::LimitExceeded,
                format!("agents cannot nest over {MAX_NESTING} levels deep"),
            ));
        }
        let lane = self.lane.child(&fresh_call_id(self.host().random()));
        self.record(Body::Child(Rc::new(Child { id: id.to_owned(), lane: lane.clone() })));
        let parent = Some(Rc::new((self.clone(), id.to_owned(), name.to_owned())));
        Ok(Self { session: self.session.clone(), lane, parent })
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

    pub fn add(&self, mut messages: Vec<Message>, scopes: &Scopes) -> Result<()> {
        messages.iter_mut().for_each(|message| message.scopes.add(scopes));
        self.session.context.borrow_mut().append(&self.lane, messages, self.host())
    }

    /// Records a run's input and its start.
    pub fn begin(&self, input: Vec<Message>, scopes: Scopes, max_steps: u64, budget: Budget) -> Result<()> {
        let input_start = self.session.context.borrow().next_position();
        self.add(input, &scopes)?;
        // Calls that came as input were not this run's model's, so they are not run.
        self.session.context.borrow_mut().close_calls(&self.lane, self.host());
        self.record(Body::RunStart(Rc::new(Terms { scopes, max_steps, budget, input_start })));
        Ok(())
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
