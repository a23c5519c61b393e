//! All of a run's timers, over the one timer that its driver has.

use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::task::{Poll, Waker};

use slab::Slab;

use crate::host::Millis;

#[derive(Default)]
pub struct Timers {
    now: Cell<Millis>,
    sleepers: RefCell<Slab<(Millis, Waker)>>,
    /// No sleeper is due before this. One that has left may have been.
    earliest: Cell<Option<Millis>>,
    /// When the driver's timer is due.
    alarm: Cell<Option<Millis>>,
}

impl Timers {
    pub fn now(&self) -> Millis {
        self.now.get()
    }

    /// Moves the clock, and wakes the sleepers that are due.
    pub fn advance(&self, now: Millis) {
        self.now.set(now);
        if self.earliest.get().is_none_or(|earliest| earliest > now) {
            return;
        }
        self.earliest.set(None);
        self.alarm.set(self.alarm.get().filter(|&alarm| alarm > now));
        for (_, (time, waker)) in self.sleepers.borrow().iter() {
            if *time <= now { waker.wake_by_ref() } else { self.note(*time) }
        }
    }

    /// The time to which the driver must set its timer, if that has to fire sooner than it would.
    pub fn take_new_alarm(&self) -> Option<Millis> {
        let earliest = self.earliest.get().filter(|&time| time < self.alarm.get().unwrap_or(Millis::MAX))?;
        self.alarm.set(Some(earliest));
        Some(earliest)
    }

    pub async fn sleep_until(&self, time: Millis) {
        let mut sleeper = Sleeper { timers: self, key: None };
        poll_fn(|task| {
            if self.now() >= time {
                return Poll::Ready(());
            }
            sleeper.leave();
            sleeper.key = Some(self.sleepers.borrow_mut().insert((time, task.waker().clone())));
            self.note(time);
            Poll::Pending
        })
        .await;
    }

    fn note(&self, time: Millis) {
        self.earliest.set(Some(self.earliest.get().map_or(time, |earliest| earliest.min(time))));
    }
}

struct Sleeper<'a> {
    timers: &'a Timers,
    key: Option<usize>,
}

impl Sleeper<'_> {
    fn leave(&mut self) {
        if let Some(key) = self.key.take() {
            self.timers.sleepers.borrow_mut().try_remove(key);
        }
    }
}

impl Drop for Sleeper<'_> {
    fn drop(&mut self) {
        self.leave();
    }
}
