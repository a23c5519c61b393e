//! The requests that hold a model's slots, and those that wait for one.
//!
//! Whoever frees a slot wakes the first waiter. Where the host isolates its runs, as workerd does, that waiter notices
//! only at its own next timer, and a run can be dropped without notice. So each waiter also looks at the queue on a
//! timer, less often the further back it is, and its place is a lease that each look renews.
//!
//! Elsewhere a lease that has run out most often means that the thread was blocked, or the tab asleep. So its owner gets
//! one more chance to renew it, and only a run that nobody polls any more loses its place.

use std::collections::VecDeque;
use std::rc::Rc;

use crate::host::Millis;
use crate::wait::Flag;

const MINUTE: Millis = 60_000;
const HOLDER_LEASE: Millis = 30_000;
/// Beyond the time at which a waiter is due to look again. One that was only late gets its place back.
const WAITER_LEASE: Millis = 2_000;
/// For each round of requests that is ahead of a waiter. Where a wake-up reaches it, its timer is only a fallback.
const PAUSE_PER_ROUND: Millis = 1_000;
const ISOLATED_PAUSE_PER_ROUND: Millis = 4;
const LONGEST_PAUSE: Millis = 30_000;
/// A first waiter that would look this much too late has misjudged the queue, and so have those behind it.
const TOO_LATE: Millis = 200;

#[derive(Clone, Copy, Default)]
pub struct Rules {
    pub concurrency: u64,
    pub per_minute: Option<u64>,
    /// See [`Host::isolates_runs`](crate::Host::isolates_runs).
    pub are_runs_isolated: bool,
}

#[derive(Default)]
pub struct Queue {
    rules: Rules,
    /// Both are in the order of their tickets.
    holders: VecDeque<Lease>,
    waiters: VecDeque<Lease>,
    /// When each request of the last minute began, if there is a limit on that.
    starts: VecDeque<Millis>,
}

struct Lease {
    ticket: u64,
    expires: Millis,
    /// Only a waiter has it.
    woken: Option<Rc<Flag>>,
    /// Whether it ran out once already, and has not been renewed since.
    is_extended: bool,
}

pub enum Admission {
    /// The ticket now holds a slot.
    Granted,
    /// It waits, and should look again after this long.
    Wait(Millis),
}

impl Lease {
    fn new(ticket: u64, expires: Millis, woken: Option<Rc<Flag>>) -> Self {
        Self { ticket, expires, woken, is_extended: false }
    }

    /// Extends a lease that has run out, if it has that chance left. Returns whether the lease still holds.
    fn check(&mut self, rules: Rules, now: Millis) -> bool {
        if self.expires <= now && !self.is_extended && !rules.are_runs_isolated {
            (self.expires, self.is_extended) = (now + WAITER_LEASE, true);
        }
        self.expires > now
    }
}

impl Queue {
    pub fn set_rules(&mut self, rules: Rules) {
        self.rules = rules;
    }

    pub fn is_idle(&self, now: Millis) -> bool {
        let is_abandoned = |lease: &Lease| self.rules.are_runs_isolated && lease.expires <= now;
        self.holders.iter().chain(&self.waiters).all(is_abandoned)
            && self.starts.back().is_none_or(|start| start + MINUTE <= now)
    }

    #[cfg(feature = "internals")]
    pub fn count_tickets(&self) -> usize {
        self.holders.len() + self.waiters.len()
    }

    pub fn try_admit(&mut self, ticket: u64, woken: &Rc<Flag>, now: Millis) -> Admission {
        let has_lost_waiters = self.drop_expired(ticket, now);
        let (Ok(index) | Err(index)) = find(&self.waiters, ticket);
        if index == 0 && !self.has_free_slot() {
            self.holders.retain_mut(|holder| holder.check(self.rules, now));
        }
        if index == 0 && self.has_free_slot() && self.pause_for_minute(0, now) == 0 {
            self.hold(ticket, now);
            self.starts.extend(self.rules.per_minute.map(|_| now));
            remove(&mut self.waiters, ticket);
            self.wake_next(now);
            return Admission::Granted;
        }
        let pause = match self.pause_for_minute(index as u64, now) {
            0 => self.pause_for_slot(index as u64),
            pause => pause,
        };
        let pause = pause.min(LONGEST_PAUSE);
        put(&mut self.waiters, Lease::new(ticket, now + pause + WAITER_LEASE, Some(woken.clone())));
        if has_lost_waiters && index > 0 {
            self.wake_next(now);
        }
        Admission::Wait(pause)
    }

    /// Takes a slot, or renews the lease on one.
    pub fn hold(&mut self, ticket: u64, now: Millis) {
        put(&mut self.holders, Lease::new(ticket, now + HOLDER_LEASE, None));
    }

    pub fn leave(&mut self, ticket: u64, now: Millis) {
        remove(&mut self.holders, ticket);
        remove(&mut self.waiters, ticket);
        self.wake_next(now);
    }

    fn has_free_slot(&self) -> bool {
        (self.holders.len() as u64) < self.rules.concurrency
    }

    /// Returns whether any waiter was dropped.
    fn drop_expired(&mut self, own_ticket: u64, now: Millis) -> bool {
        while self.starts.front().is_some_and(|start| start + MINUTE <= now) {
            self.starts.pop_front();
        }
        let waiting = self.waiters.len();
        while let Some(first) = self.waiters.front_mut()
            && first.ticket != own_ticket
            && !first.check(self.rules, now)
        {
            self.waiters.pop_front();
        }
        self.waiters.len() < waiting
    }

    /// How long the limit for a minute holds back a request that has `ahead` others before it.
    fn pause_for_minute(&self, ahead: u64, now: Millis) -> Millis {
        let Some(limit) = self.rules.per_minute else { return 0 };
        let Some(excess) = (self.starts.len() as u64 + ahead).checked_sub(limit) else { return 0 };
        let start = self.starts.get((excess % limit) as usize).copied().unwrap_or(now);
        (start + MINUTE * (1 + excess / limit)).saturating_sub(now)
    }

    fn pause_for_slot(&self, ahead: u64) -> Millis {
        let per_round = if self.rules.are_runs_isolated { ISOLATED_PAUSE_PER_ROUND } else { PAUSE_PER_ROUND };
        per_round * (1 + ahead / self.rules.concurrency)
    }

    /// Wakes the first waiter if a slot is free, or all of them if their timers are set much too late.
    fn wake_next(&mut self, now: Millis) {
        let Some(first) = self.waiters.front().filter(|_| self.has_free_slot()) else { return };
        let is_too_late = first.expires > now + self.pause_for_minute(0, now) + TOO_LATE + WAITER_LEASE;
        let count = if is_too_late && self.rules.are_runs_isolated { self.waiters.len() } else { 1 };
        for waiter in self.waiters.iter_mut().take(count) {
            waiter.expires = waiter.expires.min(now + WAITER_LEASE);
            waiter.woken.iter().for_each(|woken| woken.set());
        }
    }
}

fn find(leases: &VecDeque<Lease>, ticket: u64) -> Result<usize, usize> {
    leases.binary_search_by_key(&ticket, |lease| lease.ticket)
}

fn put(leases: &mut VecDeque<Lease>, lease: Lease) {
    match find(leases, lease.ticket) {
        Ok(index) => {
            if let Some(old) = leases.get_mut(index) {
                *old = lease;
            }
        }
        Err(index) => leases.insert(index, lease),
    }
}

fn remove(leases: &mut VecDeque<Lease>, ticket: u64) {
    if let Ok(index) = find(leases, ticket) {
        leases.remove(index);
    }
}
