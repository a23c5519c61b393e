//! What all lanes of one run share, with each other and with whoever started the run.

use std::cell::{OnceCell, Ref, RefCell};
use std::collections::VecDeque;
use std::convert::Infallible;
use std::rc::Rc;
use std::task::{Poll, Waker};

use super::meter::Meter;
use super::stateless;
use super::store_writer::{StoreLink, StoreWriter};
use crate::error::{Code, Error, Result};
use crate::event::Event;
use crate::history::{Branch, Claim, History, Lane, SharedHistory, fresh_call_id};
use crate::host::{Host, Millis};
use crate::json::{NameIndex, Positions};
use crate::message::Message;
use crate::scope::Scopes;
use crate::wait::{self, Flag, race, within};

#[derive(Default)]
pub struct RunOptions {
    pub store: Option<StoreLink>,
    pub tracing: Tracing,
    /// For a run whose history its client keeps, the only labels that it may have.
    pub stateless_scopes: Option<Scopes>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Tracing {
    #[default]
    Off,
    Work,
    /// With the messages of each request too, which take time in proportion to the history.
    Content,
}

pub struct RunState {
    host: Rc<dyn Host>,
    history: SharedHistory,
    claim: RefCell<Option<Claim>>,
    writer: Option<StoreWriter>,
    meter: Meter,
    tracing: Tracing,
    stateless_scopes: Option<Scopes>,
    events: RefCell<VecDeque<Event>>,
    has_events: Flag,
    /// What has failed the whole run, in whichever lane.
    failure: OnceCell<Error>,
    is_aborted: Flag,
    /// Messages for the next step. `None` once the run takes no more.
    steering: RefCell<Option<Vec<Message>>>,
    /// The ids of calls that are streaming, in any lane. They are taken, but not in the history yet.
    streaming_calls: RefCell<NameIndex>,
    /// The lanes of the children that were started and have not told of their end.
    running_children: RefCell<Positions>,
}

impl RunState {
    /// Claims the history, so that nothing else can write to it until the run releases it.
    pub fn new(host: Rc<dyn Host>, history: &SharedHistory, options: RunOptions) -> Result<Rc<Self>> {
        Ok(Rc::new(Self {
            claim: RefCell::new(Some(Claim::new(history)?)),
            writer: options.store.map(|link| StoreWriter::new(link, host.clone(), history.clone())),
            meter: Meter::default(),
            host,
            history: history.clone(),
            tracing: options.tracing,
            stateless_scopes: options.stateless_scopes,
            events: RefCell::default(),
            has_events: Flag::default(),
            failure: OnceCell::new(),
            is_aborted: Flag::default(),
            steering: RefCell::new(Some(Vec::new())),
            streaming_calls: RefCell::default(),
            running_children: RefCell::default(),
        }))
    }

    pub fn host(&self) -> &Rc<dyn Host> {
        &self.host
    }

    pub fn tracing(&self) -> Tracing {
        self.tracing
    }

    pub fn is_stateless(&self) -> bool {
        self.stateless_scopes.is_some()
    }

    pub fn history(&self) -> Ref<'_, History> {
        self.history.borrow()
    }

    /// All that the run writes, in any lane, passes through here.
    pub(super) fn write(&self, change: &mut dyn FnMut(&mut History) -> Result<()>) -> Result<()> {
        let mut history = self.history.borrow_mut();
        let start = history.next_position();
        change(&mut history)?;
        if let Some(own) = &self.stateless_scopes
            && let Err(error) =
                history.entries_since(start).iter().try_for_each(|it| stateless::check_entry(it, own))
        {
            self.fail(error);
        }
        Ok(())
    }

    /// Fails the whole run. No event follows, and no effect either, since each waits for a flush.
    pub(super) fn fail(&self, error: Error) {
        self.failure.get_or_init(|| error);
    }

    /// In a run whose history its client keeps, fails the whole run if `scopes` go beyond its own.
    pub fn check_labels(&self, scopes: &Scopes) -> Result<()> {
        let Some(own) = &self.stateless_scopes else { return Ok(()) };
        stateless::check_labels(scopes, own).inspect_err(|error| self.fail(error.clone()))
    }

    pub(super) fn meter(&self) -> &Meter {
        &self.meter
    }

    /// Does the store's writes and calls the `on_usage` hooks, for as long as `work` lasts.
    pub(super) fn with_side_work<T>(&self, work: impl Future<Output = T>) -> impl Future<Output = T> {
        wait::map(race(work, self.side_work()), |Ok(output)| output)
    }

    async fn side_work(&self) -> Infallible {
        let write = async {
            match &self.writer {
                Some(writer) => writer.keep_writing().await,
                None => std::future::pending().await,
            }
        };
        match race(write, self.meter.keep_calling()).await {}
    }

    pub(super) async fn lock(&self) -> Result<()> {
        let Some(writer) = &self.writer else { return Ok(()) };
        writer.lock().await
    }

    pub(super) async fn flush(&self) -> Result<()> {
        self.check_failure()?;
        let Some(writer) = &self.writer else { return Ok(()) };
        writer.flush().await
    }

    /// Has all that was recorded stored, and does not wait. The next flush reports any failure.
    pub fn start_flush(&self) {
        if let (Ok(()), Some(writer)) = (self.check_failure(), &self.writer) {
            writer.want_all().ok();
        }
    }

    /// The conversation's own lane with all its folded text, which an excerpt lacks.
    pub async fn whole_branch(&self) -> Result<Branch> {
        let has_gaps = self.history().has_gaps();
        match &self.writer {
            Some(writer) if has_gaps => Ok(writer.read_branch().await?.branch()),
            _ => Ok(self.history().branch()),
        }
    }

    /// Stores the rest and frees the history. Without a store it waits for nothing, so an abort frees it at once.
    pub(super) async fn release(&self) -> Result<()> {
        let stored = match &self.writer {
            Some(writer) => writer.close().await,
            None => Ok(()),
        };
        self.claim.take();
        stored.and(self.check_failure())
    }

    fn check_failure(&self) -> Result<()> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    pub(super) fn emit(&self, event: Event) {
        if self.failure.get().is_none() {
            self.events.borrow_mut().push_back(event);
            self.has_events.set();
        }
    }

    pub fn take_event(&self) -> Option<Event> {
        self.events.borrow_mut().pop_front()
    }

    /// As `take_event`, for a reader that must be woken: a chunk can bring events between polls.
    pub(super) fn poll_event(&self, waker: &Waker) -> Poll<Event> {
        if let Some(event) = self.take_event() {
            return Poll::Ready(event);
        }
        self.has_events.clear();
        let _ = self.has_events.poll(waker);
        Poll::Pending
    }

    pub fn abort(&self) {
        self.is_aborted.set();
    }

    pub fn is_aborted(&self) -> bool {
        self.is_aborted.is_set()
    }

    /// `None` on an abort. An abort or the time-out drops `work`, which cancels all that it had started.
    pub fn unless_aborted<T>(
        &self,
        timeout: Millis,
        work: impl Future<Output = Result<T>>,
    ) -> impl Future<Output = Result<Option<T>>> {
        wait::map(
            race(self.is_aborted.wait(), within(&*self.host, timeout, work)),
            move |first| match first {
                Ok(()) => Ok(None),
                Err(outcome) => outcome.ok_or_else(|| run_timed_out(timeout))?.map(Some),
            },
        )
    }

    /// Returns whether the run took the message.
    pub fn steer(&self, message: Message) -> bool {
        self.steering.borrow_mut().as_mut().map(|queue| queue.push(message)).is_some()
    }

    pub(super) fn is_steered(&self) -> bool {
        self.steering.borrow().as_ref().is_some_and(|queue| !queue.is_empty())
    }

    pub(super) fn take_steering(&self) -> Vec<Message> {
        self.steering.borrow_mut().as_mut().map(std::mem::take).unwrap_or_default()
    }

    pub fn end_steering(&self) {
        self.steering.take();
    }

    /// The id for a call that has begun to stream: the provider's, unless that is empty or taken.
    pub fn reserve_call_id(&self, given: &str) -> String {
        let mut streaming = self.streaming_calls.borrow_mut();
        let is_taken = self.history().has_call(given) || streaming.contains(given);
        let id =
            if given.is_empty() || is_taken { fresh_call_id(self.host.random()) } else { given.to_owned() };
        streaming.insert(&id, 0);
        id
    }

    pub fn free_call_id(&self, id: &str) {
        self.streaming_calls.borrow_mut().remove(id);
    }

    pub(super) fn note_child_started(&self, lane: &Lane) {
        self.running_children.borrow_mut().insert(lane.hash(), 0);
    }

    /// Returns whether it was running.
    pub(super) fn note_child_ended(&self, lane: &Lane) -> bool {
        self.running_children.borrow_mut().remove(lane.hash()).is_some()
    }
}

pub(super) fn run_timed_out(timeout: Millis) -> Error {
    Error::new(Code::Timeout, format!("the run took over {timeout} ms (timeouts.runMs)"))
}
