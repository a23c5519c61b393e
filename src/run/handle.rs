//! A run as a Rust program holds it.

use std::pin::Pin;
use std::rc::{Rc, Weak};
use std::task::{Context, Poll};

use futures::future::LocalBoxFuture;
use futures::{FutureExt, Stream, StreamExt};

use super::state::RunState;
use crate::error::Result;
use crate::event::{Event, RunResult};
use crate::message::Message;

/// A run of an agent, and the [`Stream`] of its events. The last event is [`Event::Done`] or [`Event::Error`].
///
/// It works only while you await [`next`](Self::next) or [`result`](Self::result). Dropping it before its end is
/// like a crash: the work is cancelled, and [`Agent::resume`](crate::Agent::resume) can continue it. To end it cleanly,
/// [abort](RunHandle::abort) it and await its result.
#[must_use = "a run does nothing until it is awaited"]
pub struct Run {
    /// `None` if the run was refused.
    state: Option<Rc<RunState>>,
    phase: RunPhase,
    has_given_last_event: bool,
}

enum RunPhase {
    Working(LocalBoxFuture<'static, Result<RunResult>>),
    Ended(Box<Result<RunResult>>),
}

/// Controls a [`Run`] from elsewhere, such as a button's handler. Once the run has ended it does nothing.
#[derive(Clone)]
pub struct RunHandle(Weak<RunState>);

impl Run {
    pub(crate) fn new(started: Result<(Rc<RunState>, LocalBoxFuture<'static, Result<RunResult>>)>) -> Self {
        let (state, phase) = match started {
            Ok((state, future)) => (Some(state), RunPhase::Working(future)),
            Err(error) => (None, RunPhase::Ended(Box::new(Err(error)))),
        };
        Self { state, phase, has_given_last_event: false }
    }

    /// The next event, or `None` after the last.
    pub async fn next(&mut self) -> Option<Event> {
        StreamExt::next(self).await
    }

    /// Runs to the end, and discards the events that you have not read.
    pub async fn result(mut self) -> Result<RunResult> {
        while self.next().await.is_some() {}
        match self.phase {
            RunPhase::Working(future) => future.await,
            RunPhase::Ended(outcome) => *outcome,
        }
    }

    /// A way to abort or steer the run while something else awaits it.
    pub fn handle(&self) -> RunHandle {
        RunHandle(self.state.as_ref().map(Rc::downgrade).unwrap_or_default())
    }

    fn poll_queued_event(&self, task: &Context) -> Poll<Event> {
        self.state.as_ref().map_or(Poll::Pending, |state| state.poll_event(task.waker()))
    }
}

impl Stream for Run {
    type Item = Event;

    fn poll_next(mut self: Pin<&mut Self>, task: &mut Context) -> Poll<Option<Event>> {
        // The reader takes the earlier events before the run goes further.
        if let Some(event) = self.state.as_ref().and_then(|state| state.take_event()) {
            return Poll::Ready(Some(event));
        }
        if let RunPhase::Working(future) = &mut self.phase
            && let Poll::Ready(outcome) = future.poll_unpin(task)
        {
            self.phase = RunPhase::Ended(Box::new(outcome));
        }
        if let Poll::Ready(event) = self.poll_queued_event(task) {
            return Poll::Ready(Some(event));
        }
        let last = match &self.phase {
            RunPhase::Working(_) => return Poll::Pending,
            RunPhase::Ended(_) if self.has_given_last_event => None,
            RunPhase::Ended(outcome) => Some(Event::last((**outcome).clone())),
        };
        self.has_given_last_event = true;
        Poll::Ready(last)
    }
}

impl RunHandle {
    /// Cancels the request and any running tools. The run ends with [`Status::Aborted`](crate::Status). Every call gets
    /// a result, so the context can be used for the next run.
    pub fn abort(&self) {
        if let Some(state) = self.0.upgrade() {
            state.abort();
        }
    }

    /// Adds a user's message before the model's next step. Returns `false` if the run has ended.
    pub fn steer(&self, text: &str) -> bool {
        self.0.upgrade().is_some_and(|state| state.steer(Message::user(text)))
    }
}
