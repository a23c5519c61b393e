//! Waiting for the clock, for a flag, for the next text, and for several futures at once.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::future::poll_fn;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use futures::future::LocalBoxFuture;
use futures::stream::{FuturesUnordered, StreamExt};
use pin_project_lite::pin_project;

use crate::error::Result;
use crate::host::{Host, Millis};

/// A duration that never passes, and sets no timer.
pub const FOREVER: Millis = Millis::MAX;

/// At least one millisecond, since a time-out of none would fail all work that waits.
pub fn to_millis(duration: Duration) -> Millis {
    duration.as_millis().try_into().unwrap_or(FOREVER).max(1)
}

/// `None` if `duration` passes first. Then `work` is dropped, which cancels it.
pub fn within<T>(
    host: &dyn Host,
    duration: Millis,
    work: impl Future<Output = T>,
) -> impl Future<Output = Option<T>> {
    map(race(work, sleep(host, duration)), |outcome| outcome.ok())
}

/// The time starts at the call, and a timer is set only when the future is first polled.
pub fn sleep(host: &dyn Host, duration: Millis) -> impl Future<Output = ()> {
    let end = host.now().saturating_add(duration);
    async move {
        match duration {
            0 => {}
            FOREVER => std::future::pending().await,
            _ => host.sleep_until(end).await,
        }
    }
}

/// The output of `work`, unless `other` ends first. When both can end, `work` wins.
pub fn race<Work: Future, Other: Future>(work: Work, other: Other) -> Race<Work, Other> {
    Race { other, work }
}

pin_project! {
    /// An `async fn` would hold each future twice, and so double the memory of a run for each race around it.
    #[must_use]
    pub struct Race<Work, Other> {
        #[pin]
        other: Other,
        #[pin]
        work: Work,
    }
}

impl<Work: Future, Other: Future> Future for Race<Work, Other> {
    type Output = std::result::Result<Work::Output, Other::Output>;

    fn poll(self: Pin<&mut Self>, task: &mut Context) -> Poll<Self::Output> {
        let race = self.project();
        match race.work.poll(task) {
            Poll::Ready(output) => Poll::Ready(Ok(output)),
            Poll::Pending => race.other.poll(task).map(Err),
        }
    }
}

/// The output of `work`, passed through `change`.
pub fn map<Work: Future, T>(work: Work, change: impl Fn(Work::Output) -> T) -> impl Future<Output = T> {
    Map { work, change }
}

pin_project! {
    /// `FutureExt::map` and an `async` block can each run only once. The state that sees to that, with its panics
    /// and its drop code, is in the binary again for every use.
    struct Map<Work, Change> {
        #[pin]
        work: Work,
        change: Change,
    }
}

impl<Work: Future, Change: Fn(Work::Output) -> T, T> Future for Map<Work, Change> {
    type Output = T;

    fn poll(self: Pin<&mut Self>, task: &mut Context) -> Poll<T> {
        let map = self.project();
        map.work.poll(task).map(map.change)
    }
}

/// Waits for all, or for the first failure, which cancels the rest. Only a task that was woken is polled.
pub async fn all(tasks: Vec<LocalBoxFuture<'_, Result<()>>>) -> Result<()> {
    let mut running = FuturesUnordered::new();
    tasks.into_iter().for_each(|task| running.push(task));
    while let Some(outcome) = running.next().await {
        outcome?;
    }
    Ok(())
}

/// A boolean that one future can wait for.
#[derive(Default)]
pub struct Flag {
    is_set: Cell<bool>,
    waiter: Cell<Option<Waker>>,
}

impl Flag {
    pub fn set(&self) {
        self.is_set.set(true);
        if let Some(waiter) = self.waiter.take() {
            waiter.wake();
        }
    }

    pub fn clear(&self) {
        self.is_set.set(false);
    }

    pub fn is_set(&self) -> bool {
        self.is_set.get()
    }

    pub fn wait(&self) -> impl Future<Output = ()> {
        poll_fn(|task| self.poll(task.waker()))
    }

    pub fn poll(&self, waker: &Waker) -> Poll<()> {
        if self.is_set() {
            return Poll::Ready(());
        }
        self.waiter.set(Some(waker.clone()));
        Poll::Pending
    }
}

/// Texts on their way to one reader.
#[derive(Default)]
pub struct TextQueue {
    texts: RefCell<VecDeque<String>>,
    is_closed: Cell<bool>,
    has_changed: Flag,
}

impl TextQueue {
    pub fn push(&self, text: String) {
        self.texts.borrow_mut().push_back(text);
        self.has_changed.set();
    }

    pub fn close(&self) {
        self.is_closed.set(true);
        self.has_changed.set();
    }

    /// `None` once it is closed and empty.
    pub fn poll_next(&self, waker: &Waker) -> Poll<Option<String>> {
        let next = self.texts.borrow_mut().pop_front();
        if next.is_some() || self.is_closed.get() {
            return Poll::Ready(next);
        }
        self.has_changed.clear();
        self.has_changed.poll(waker).map(|()| None)
    }
}
