//! Concurrency and requests a minute, shared by every run that uses a model, first come first served.

mod queue;

use std::cell::{Cell, RefCell};
use std::convert::Infallible;
use std::rc::Rc;

use crate::host::{Host, Millis};
use crate::json::fingerprint;
use crate::wait::{Flag, race, sleep, within};
use queue::{Admission, Queue, Rules};

const HEARTBEAT: Millis = 5_000;
/// Groups from here on are given out by [`Limits::unshared`].
const FIRST_OWN_GROUP: u64 = 1 << 63;

type SharedQueue = Rc<RefCell<Queue>>;

thread_local! {
    /// Sorted by group. A queue outlives its models, since it remembers the last minute's requests.
    static QUEUES: RefCell<Vec<(u64, SharedQueue)>> = const { RefCell::new(Vec::new()) };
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
    pub fn unshared(concurrency: Option<u64>) -> Self {
        Self { concurrency, per_minute: None, group: FIRST_OWN_GROUP + next_number() }
    }

    /// Limits that all share who have the same numbers and the same `owner`.
    pub fn shared(concurrency: Option<u64>, per_minute: Option<u64>, owner: u64) -> Self {
        let add = |hash, limit: Option<u64>| fingerprint(hash, &limit.unwrap_or_default().to_le_bytes());
        Self { concurrency, per_minute, group: add(add(owner, concurrency), per_minute) % FIRST_OWN_GROUP }
    }

    /// Waits for a slot, and holds it while `request` runs.
    pub(super) async fn admit<T>(&self, host: &dyn Host, request: impl Future<Output = T>) -> T {
        let ticket = self.wait_for_slot(host).await;
        let Ok(output) = race(request, keep_slot(ticket.as_ref())).await;
        output
    }

    /// `None` if there is no limit.
    async fn wait_for_slot<'a>(&'a self, host: &'a dyn Host) -> Option<Ticket<'a>> {
        self.concurrency.or(self.per_minute)?;
        let (ticket, woken) = (Ticket { host, limits: self, number: next_number() }, Rc::<Flag>::default());
        while let Admission::Wait(pause) =
            ticket.with_queue(|queue, now| queue.try_admit(ticket.number, &woken, now))
        {
            within(host, pause, woken.wait()).await;
            woken.clear();
        }
        Some(ticket)
    }
}

async fn keep_slot(ticket: Option<&Ticket<'_>>) -> Infallible {
    let Some(ticket) = ticket else { return std::future::pending().await };
    loop {
        sleep(ticket.host, HEARTBEAT).await;
        ticket.with_queue(|queue, now| queue.hold(ticket.number, now));
    }
}

/// How many requests hold a slot or wait for one, in all queues.
#[cfg(feature = "internals")]
pub fn count_tickets() -> usize {
    QUEUES.with_borrow(|queues| queues.iter().map(|(_, queue)| queue.borrow().count_tickets()).sum())
}

/// For a simulation, whose clock starts again for each seed.
#[cfg(feature = "internals")]
pub fn forget_queues() {
    QUEUES.take();
}

/// One request's place in its queue. It leaves the queue when dropped, which covers an abort as well as an end.
struct Ticket<'a> {
    host: &'a dyn Host,
    limits: &'a Limits,
    number: u64,
}

impl Ticket<'_> {
    fn with_queue<T>(&self, change: impl FnOnce(&mut Queue, Millis) -> T) -> T {
        change(&mut self.queue().borrow_mut(), self.host.now())
    }

    /// Looked up each time, since a queue whose leases have all run out may have been dropped.
    fn queue(&self) -> SharedQueue {
        let Limits { concurrency, per_minute, group } = *self.limits;
        let queue = QUEUES.with_borrow_mut(|queues| find_or_add(queues, group, self.host.now()));
        queue.borrow_mut().set_rules(Rules {
            concurrency: concurrency.unwrap_or(u64::MAX),
            per_minute,
            are_runs_isolated: self.host.isolates_runs(),
        });
        queue
    }
}

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        self.with_queue(|queue, now| queue.leave(self.number, now));
    }
}

fn find_or_add(queues: &mut Vec<(u64, SharedQueue)>, group: u64, now: Millis) -> SharedQueue {
    let place = |queues: &[(u64, _)]| queues.partition_point(|(other, _)| *other < group);
    if let Some((_, queue)) = queues.get(place(queues)).filter(|(other, _)| *other == group) {
        return queue.clone();
    }
    // Idle queues are dropped only when the list is full, so that adding one does not cost a pass over all.
    if queues.len() == queues.capacity() {
        queues.retain(|(_, queue)| !queue.borrow().is_idle(now));
        queues.reserve(queues.len());
    }
    let queue = SharedQueue::default();
    queues.insert(place(queues), (group, queue.clone()));
    queue
}

fn next_number() -> u64 {
    LAST_NUMBER.set(LAST_NUMBER.get() + 1);
    LAST_NUMBER.get()
}
