//! What a run shares with whoever started it: the host, the context, and the means to abort or steer.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use super::journal::Journal;
use super::stateless;
use super::trace::Tracing;
use crate::error::{Error, Result};
use crate::history::{Claim, History, Lane, SharedHistory};
use crate::host::Host;
use crate::json::Json;
use crate::message::Message;
use crate::scope::Scopes;

pub struct Session {
    pub(super) host: Rc<dyn Host>,
    pub(super) context: SharedHistory,
    /// The ids of calls that are streaming, in any lane. They are taken, but not in the tree yet.
    pub(super) streaming_calls: RefCell<Vec<String>>,
    /// The children that were started and have not told of their end.
    pub(super) running_children: RefCell<Vec<Lane>>,
    pub(super) tracing: Cell<Tracing>,
    claim: RefCell<Option<Claim>>,
    journal: OnceCell<Journal>,
    /// For a run whose history its client keeps, the only labels that it may have.
    stateless_scopes: OnceCell<Scopes>,
    /// What has failed the whole run, in whichever lane.
    failure: OnceCell<Error>,
    abort_requested: Cell<bool>,
    /// Messages for the next step. `None` once the run has ended.
    steering: RefCell<Option<Vec<Message>>>,
}

impl Session {
    pub fn new(host: Rc<dyn Host>, context: SharedHistory) -> Rc<Self> {
        Rc::new(Self {
            host,
            context,
            streaming_calls: RefCell::default(),
            running_children: RefCell::default(),
            tracing: Cell::default(),
            claim: RefCell::default(),
            journal: OnceCell::new(),
            stateless_scopes: OnceCell::new(),
            failure: OnceCell::new(),
            abort_requested: Cell::new(false),
            steering: RefCell::new(Some(Vec::new())),
        })
    }

    /// Takes the context for this run. `store` holds the functions that reach its store, if it has one.
    pub fn claim(&self, store: Json) -> Result<()> {
        self.claim.replace(Some(Claim::new(&self.context)?));
        if let Some(journal) = Journal::read(store, &self.context) {
            self.journal.get_or_init(|| journal);
        }
        Ok(())
    }

    /// Stores what was written outside a run. The context must be claimed.
    pub async fn save(&self) -> Result<()> {
        let mut stored = self.lock().await;
        if stored.is_ok() {
            stored = self.flush().await;
        }
        stored.and(self.release().await)
    }

    pub(super) async fn lock(&self) -> Result<()> {
        let Some(journal) = self.journal.get() else { return Ok(()) };
        journal.lock(&*self.host).await
    }

    pub(super) fn make_stateless(&self, scopes: Scopes) {
        self.stateless_scopes.get_or_init(|| scopes);
    }

    /// All that the run writes, in any lane, passes through here.
    pub(super) fn write(&self, change: impl FnOnce(&mut History) -> Result<()>) -> Result<()> {
        let mut context = self.context.borrow_mut();
        let start = context.next_position();
        change(&mut context)?;
        if let Some(own) = self.stateless_scopes.get()
            && let Err(error) =
                context.entries_since(start).iter().try_for_each(|it| stateless::check(it, own))
        {
            self.fail(error);
        }
        Ok(())
    }

    /// No event follows, and no effect either, since each waits for a flush.
    pub(super) fn fail(&self, error: Error) {
        self.failure.get_or_init(|| error);
    }

    pub(super) fn has_failed(&self) -> bool {
        self.failure.get().is_some()
    }

    fn check_failure(&self) -> Result<()> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    pub(super) async fn flush(&self) -> Result<()> {
        self.check_failure()?;
        let Some(journal) = self.journal.get() else { return Ok(()) };
        journal.flush(&self.host, &self.context).await
    }

    /// Without a store this waits for nothing, so an abort frees the context before it returns.
    pub(super) async fn release(&self) -> Result<()> {
        let stored = match self.journal.get() {
            Some(journal) => journal.close(&self.host, &self.context).await,
            None => Ok(()),
        };
        self.claim.take();
        stored.and(self.check_failure())
    }

    /// Takes effect at the run's next poll.
    pub fn abort(&self) {
        self.abort_requested.set(true);
    }

    /// Whether the run took the message.
    pub fn steer(&self, message: Message) -> bool {
        self.steering.borrow_mut().as_mut().map(|queue| queue.push(message)).is_some()
    }

    pub(super) fn is_aborted(&self) -> bool {
        self.abort_requested.get()
    }

    pub(super) fn is_steered(&self) -> bool {
        self.steering.borrow().as_ref().is_some_and(|queue| !queue.is_empty())
    }

    pub(super) fn take_steering(&self) -> Vec<Message> {
        self.steering.borrow_mut().as_mut().map(std::mem::take).unwrap_or_default()
    }

    pub(super) fn end_steering(&self) -> Vec<Message> {
        self.steering.take().unwrap_or_default()
    }
}
