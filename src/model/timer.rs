//! Applies the time-outs to one request: first for the first byte of its body, then between chunks.

use std::cell::Cell;
use std::rc::Rc;

use crate::error::{Code, Error, Result};
use crate::host::{Host, Millis};
use crate::wait::{self, Flag, race};

/// A reasoning model can be silent for minutes, before its first byte and after.
pub const DEFAULT_TIMEOUT: Millis = 300_000;

#[derive(Clone, Copy)]
pub struct Timeouts {
    pub first_byte: Millis,
    pub idle: Millis,
}

impl Default for Timeouts {
    fn default() -> Self {
        Self { first_byte: DEFAULT_TIMEOUT, idle: DEFAULT_TIMEOUT }
    }
}

pub struct ReplyTimer {
    host: Rc<dyn Host>,
    timeouts: Timeouts,
    started: Millis,
    last_chunk: Cell<Option<Millis>>,
    has_chunk: Flag,
}

impl ReplyTimer {
    pub fn start(host: &Rc<dyn Host>, timeouts: Timeouts) -> Rc<Self> {
        Rc::new(Self {
            host: host.clone(),
            timeouts,
            started: host.now(),
            last_chunk: Cell::new(None),
            has_chunk: Flag::default(),
        })
    }

    pub fn host(&self) -> &dyn Host {
        &*self.host
    }

    /// Only notes the time. The host's timer is set again when it fires, and not for every chunk.
    pub fn note_chunk(&self) {
        self.last_chunk.set(Some(self.host.now()));
        self.has_chunk.set();
    }

    /// Fails, and drops `work`, once the reply is overdue.
    pub fn limit<T>(&self, work: impl Future<Output = Result<T>>) -> impl Future<Output = Result<T>> {
        wait::map(race(work, self.overdue()), |outcome| outcome?)
    }

    async fn overdue(&self) -> Error {
        let Timeouts { first_byte, idle } = self.timeouts;
        loop {
            let (since, duration, what, option) = match self.last_chunk.get() {
                None => (self.started, first_byte, "no reply came", "firstByteMs"),
                Some(last) => (last, idle, "the reply stalled", "idleMs"),
            };
            let (now, deadline) = (self.host.now(), since.saturating_add(duration));
            if now >= deadline {
                return Error::new(Code::Timeout, format!("{what} for {duration} ms (timeouts.{option})"));
            }
            let sleep = self.host.sleep_until(deadline);
            if self.has_chunk.is_set() || now.saturating_add(idle) >= deadline {
                sleep.await;
            } else {
                // A stall after the first chunk would be overdue sooner.
                race(sleep, self.has_chunk.wait()).await.ok();
            }
        }
    }
}
