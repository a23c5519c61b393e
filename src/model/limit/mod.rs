//! Concurrency and requests a minute, shared by every run that uses a model, first come first served.

mod queue;

use std::cell::{Cell, RefCell};
use std::convert::Infallible;
use std::rc::Rc;

use crate::host::{Host, Millis};
use crate::wait::{Flag, race, sleep, within};
use queue::{Queue, Rules};

const HEARTBEAT: Millis = 5_000;
/// Groups from here on are given out by [`Limits::unshared`].
const FIRST_OWN_GROUP: u64 = 1 << 63;

thread_local! {
    /// By group. A queue outlives its models, since it remembers the last minute's requests.
    static QUEUES: RefCell<Vec<(u64, Queue)>> = const { RefCell::new(Vec::new()) };
    static LAST_NUMBER: Cell<u64> = const { Cell::new(0) };
}

#[derive(Clone, Copy, Default)]
pub struct Limits {
    pub concurrency: Option<u64>,
    pub per_minute: Option<u64>,
    /// Models of one group share their limits.
    pub group: u64,
}

impl Limits {
    /// Limits that only copies of this value share.
    pub fn unshared(concurrency: Option<u64>, per_minute: Option<u64>) -> Self {
        Self { concurrency, per_minute, group: FIRST_OWN_GROUP + next_number() }
    }

    /// Waits for a slot, and holds it while `request` runs.
    pub(super) async fn admit<T>(&self, host: &dyn Host, request: impl Future<Output = T>) -> T {
        let is_limited = self.concurrency.is_some() || self.per_minute.is_some();
        let ticket = is_limited.then(|| Ticket { host, limits: self, number: next_number() });
        if let Some(ticket) = &ticket {
            ticket.wait_for_slot().await;
        }
        let keep_slot = async {
            match &ticket {
                Some(ticket) => ticket.keep_slot().await,
                None => std::future::pending().await,
            }
        };
        let Ok(output) = race(request, keep_slot).await;
        output
    }
}

/// One request's place in its queue. It leaves the queue when dropped, which covers an abort as well as an end.
struct Ticket<'a> {
    host: &'a dyn Host,
    limits: &'a Limits,
    number: u64,
}

impl Ticket<'_> {
    async fn wait_for_slot(&self) {
        let woken = Rc::<Flag>::default();
        while let Some(pause) = self.with_queue(&|queue, now| queue.try_admit(self.number, &woken, now)) {
            within(self.host, pause, woken.wait()).await;
            woken.clear();
        }
    }

    async fn keep_slot(&self) -> Infallible {
        loop {
            sleep(self.host, HEARTBEAT).await;
            self.with_queue(&|queue, now| {
                queue.hold(self.number, now);
                None
            });
        }
    }

    fn with_queue(&self, change: &dyn Fn(&mut Queue, Millis) -> Option<Millis>) -> Option<Millis> {
        let (Limits { concurrency, per_minute, group }, now) = (*self.limits, self.host.now());
        let are_runs_isolated = self.host.isolates_runs();
        QUEUES.with_borrow_mut(|queues| {
            if queues.iter().all(|(other, _)| *other != group) {
                queues.retain(|(_, queue)| !queue.is_idle(now));
                queues.push((group, Queue::default()));
            }
            let (_, queue) = queues.iter_mut().find(|(other, _)| *other == group)?;
            queue.set_rules(Rules {
                concurrency: concurrency.unwrap_or(u64::MAX),
                per_minute,
                are_runs_isolated,
            });
            change(queue, now)
        })
    }
}

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        self.with_queue(&|queue, now| {
            queue.leave(self.number, now);
            None
        });
    }
}

fn next_number() -> u64 {
    LAST_NUMBER.set(LAST_NUMBER.get() + 1);
    LAST_NUMBER.get()
}
