//! Concurrency and requests a minute, shared by every run that uses a model, first come first served.
//!
//! Runs may not wake each other, and workerd can drop one without notice. So each waiter looks at the
//! queue on its own timer, and a place in it is a lease that its owner must keep renewing.

use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;

use crate::error::Result;
use crate::field::Field;
use crate::host::{Host, Millis};

const MINUTE: Millis = 60_000;
const HEARTBEAT: Millis = 5_000;
const HOLDER_LEASE: Millis = 30_000;
/// Beyond the time at which a waiter is due to look again. One that was only late gets its place back.
const WAITER_LEASE: Millis = 2_000;
const SHORTEST_WAIT: Millis = 4;
const LONGEST_WAIT: Millis = 200;

thread_local! {
    static GATES: RefCell<Vec<Gate>> = const { RefCell::new(Vec::new()) };
    static NEXT_TICKET: Cell<u64> = const { Cell::new(0) };
}

pub struct Limits {
    pub concurrency: Option<u64>,
    pub per_minute: Option<u64>,
    /// The host's number for the registered model, the same in every run.
    identity: u64,
}

#[derive(Default)]
struct Gate {
    identity: u64,
    /// Holders and waiters, by ticket.
    leases: Vec<Lease>,
    /// When each request of the last minute began.
    starts: Vec<Millis>,
}

struct Lease {
    ticket: u64,
    holds_slot: bool,
    expires: Millis,
}

/// Leaves the queue when dropped, which covers an abort as well as an end.
struct Place<'a> {
    host: &'a dyn Host,
    limits: &'a Limits,
    ticket: u64,
}

impl Limits {
    pub fn read(config: &Field) -> Result<Self> {
        let limits = config.get("limits");
        limits.optional_object(&["concurrency", "requestsPerMinute"])?;
        Ok(Self {
            concurrency: limits.get("concurrency").count(1)?,
            per_minute: limits.get("requestsPerMinute").count(1)?,
            identity: config.json.get("$identity").count().unwrap_or_default(),
        })
    }

    /// Waits for a slot, and holds it while `request` runs.
    pub async fn admit<T>(&self, host: &dyn Host, request: impl Future<Output = T>) -> T {
        let is_limited = self.concurrency.is_some() || self.per_minute.is_some();
        let ticket = NEXT_TICKET.replace(NEXT_TICKET.get() + 1);
        let place = is_limited.then(|| Place { host, limits: self, ticket });
        let mut request = pin!(request);
        let mut admitted = false;
        poll_fn(|task| {
            admitted = place.as_ref().is_none_or(|place| place.renew(admitted));
            if admitted { request.as_mut().poll(task) } else { Poll::Pending }
        })
        .await
    }
}

impl Place<'_> {
    /// Whether the slot is ours, now or from before.
    fn renew(&self, was_admitted: bool) -> bool {
        let now = self.host.now();
        self.with_gate(&mut |gate| {
            let wait = if was_admitted { 0 } else { gate.wait(self.limits, self.ticket, now) };
            let holds_slot = wait == 0;
            if holds_slot && !was_admitted && self.limits.per_minute.is_some() {
                gate.starts.push(now);
            }
            let (next_look, lease) =
                if holds_slot { (HEARTBEAT, HOLDER_LEASE) } else { (wait, wait + WAITER_LEASE) };
            self.host.wake_at(now + next_look);
            let position = gate.leases.iter().take_while(|lease| lease.ticket < self.ticket).count();
            gate.leases.insert(position, Lease { ticket: self.ticket, holds_slot, expires: now + lease });
            holds_slot
        })
    }

    /// Runs `change` on the model's gate, which is rid of our lease and of all that has expired.
    fn with_gate(&self, change: &mut dyn FnMut(&mut Gate) -> bool) -> bool {
        let (identity, now) = (self.limits.identity, self.host.now());
        GATES.with_borrow_mut(|gates| {
            gates.retain_mut(|gate| {
                gate.leases.retain(|lease| lease.ticket != self.ticket && lease.expires > now);
                gate.starts.retain(|start| start + MINUTE > now);
                !gate.leases.is_empty() || !gate.starts.is_empty()
            });
            if !gates.iter().any(|gate| gate.identity == identity) {
                gates.push(Gate { identity, ..Gate::default() });
            }
            gates.iter_mut().find(|gate| gate.identity == identity).is_some_and(change)
        })
    }
}

impl Drop for Place<'_> {
    fn drop(&mut self) {
        self.with_gate(&mut |_| false);
    }
}

impl Gate {
    /// How long until this ticket should look again. 0 if it may start.
    fn wait(&self, limits: &Limits, ticket: u64, now: Millis) -> Millis {
        let holders = self.leases.iter().filter(|lease| lease.holds_slot).count() as u64;
        let ahead =
            self.leases.iter().filter(|lease| !lease.holds_slot && lease.ticket < ticket).count() as u64;
        let concurrency = limits.concurrency.unwrap_or(u64::MAX);
        let is_minute_full = self.starts.len() as u64 >= limits.per_minute.unwrap_or(u64::MAX);
        match self.starts.first() {
            Some(oldest) if is_minute_full => oldest + MINUTE - now,
            _ if ahead == 0 && holders < concurrency => 0,
            // Those far back look seldom, so that a long queue costs little.
            _ => (SHORTEST_WAIT * (1 + ahead / concurrency)).min(LONGEST_WAIT),
        }
    }
}
