//! Applies the time-outs to one request: first for the first byte of its body, then between chunks.

use std::cell::Cell;
use std::future::poll_fn;
use std::pin::pin;
use std::rc::Rc;
use std::task::Poll;

use futures::StreamExt;

use super::Timeouts;
use crate::error::{Code, Error, Result};
use crate::host::{Chunks, Host, Millis, Thrown};
use crate::time::{deadline, has_passed};

pub struct Watch<'a> {
    pub host: &'a dyn Host,
    timeouts: Timeouts,
    first_byte_deadline: Millis,
    /// When the latest came.
    last_chunk: Rc<Cell<Option<Millis>>>,
    is_shared: Cell<bool>,
}

impl<'a> Watch<'a> {
    pub fn new(host: &'a dyn Host, timeouts: Timeouts) -> Self {
        Self {
            host,
            timeouts,
            first_byte_deadline: deadline(host, timeouts.first_byte),
            last_chunk: Rc::default(),
            is_shared: Cell::new(false),
        }
    }

    /// For a reader that takes chunks between polls, and must note when each came.
    pub fn share(&self) -> Rc<Cell<Option<Millis>>> {
        self.is_shared.set(true);
        self.last_chunk.clone()
    }

    pub async fn wait<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        let mut work = pin!(work);
        poll_fn(|task| match work.as_mut().poll(task) {
            Poll::Ready(output) => Poll::Ready(Ok(output)),
            Poll::Pending => self.poll_time_out().map(Err),
        })
        .await
    }

    pub async fn next(&self, chunks: &mut Chunks) -> Result<Option<std::result::Result<Vec<u8>, Thrown>>> {
        let chunk = self.wait(chunks.next()).await?;
        self.last_chunk.set(Some(self.host.now()));
        Ok(chunk)
    }

    fn poll_time_out(&self) -> Poll<Error> {
        let Timeouts { first_byte, idle } = self.timeouts;
        let (limit, what, time, option) = match self.last_chunk.get() {
            None => (self.first_byte_deadline, "no reply came", first_byte, "firstByteMs"),
            Some(last) => (last.saturating_add(idle), "the reply stalled", idle, "idleMs"),
        };
        if has_passed(self.host, limit) {
            return Poll::Ready(Error::new(
                Code::Timeout,
                format!("{what} for {time} ms (timeouts.{option})"),
            ));
        }
        if self.is_shared.get() {
            // The first chunk may come with no poll, and be followed by a stall.
            self.host.wake_at(deadline(self.host, idle));
        }
        Poll::Pending
    }
}
