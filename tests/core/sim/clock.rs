//! A virtual clock. It wakes only the futures that are due, so one that waits without a waker never ends.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::future::poll_fn;
use std::task::{Poll, Waker};

use agentfold::Millis;

#[derive(Default)]
pub struct Clock {
    now: Cell<Millis>,
    /// By time, and then in the order in which they began to sleep.
    sleepers: RefCell<BTreeMap<(Millis, u64), Waker>>,
    last_number: Cell<u64>,
}

impl Clock {
    pub fn now(&self) -> Millis {
        self.now.get()
    }

    pub async fn sleep_until(&self, time: Millis) {
        let sleeper = Sleeper { clock: self, key: self.key_for(time) };
        poll_fn(|task| {
            if self.now() >= time {
                return Poll::Ready(());
            }
            self.sleepers.borrow_mut().insert(sleeper.key, task.waker().clone());
            Poll::Pending
        })
        .await;
    }

    /// Makes `advance` stop at `time`, for a test that has something to do then.
    pub fn stop_at(&self, time: Millis) {
        self.sleepers.borrow_mut().insert(self.key_for(time), Waker::noop().clone());
    }

    /// Moves to the next time that anyone waits for.
    pub fn advance(&self) {
        let mut sleepers = self.sleepers.borrow_mut();
        let &(time, _) = sleepers.keys().next().expect("deadlock: nothing is due");
        self.now.set(time.max(self.now()));
        while let Some(sleeper) = sleepers.first_entry().filter(|it| it.key().0 <= self.now()) {
            sleeper.remove().wake();
        }
    }

    fn key_for(&self, time: Millis) -> (Millis, u64) {
        self.last_number.set(self.last_number.get() + 1);
        (time, self.last_number.get())
    }
}

struct Sleeper<'a> {
    clock: &'a Clock,
    key: (Millis, u64),
}

impl Drop for Sleeper<'_> {
    fn drop(&mut self) {
        self.clock.sleepers.borrow_mut().remove(&self.key);
    }
}
