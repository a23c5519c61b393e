//! A run's one append queue. Nothing with an effect outside happens until all before it is stored.

use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::task::{self, Poll};

use futures::FutureExt;

use crate::context::{Checkpoint, SharedContext};
use crate::error::{Code, Error, Handle, Result};
use crate::field::Field;
use crate::host::{Host, Millis, Task};
use crate::json::{self, Json};
use crate::time::{before, deadline, has_passed};

const STORE_TIMEOUT: Millis = 300_000;

pub struct Journal {
    append: Handle,
    /// Takes the lock if given `true`, and releases it if given `false`.
    lock: Option<Handle>,
    start: Checkpoint,
    /// Whether a run has begun, or a save. One that is refused before that stores nothing.
    has_begun: Cell<bool>,
    /// Kept here, and not by whoever waits for it, so that an abort cannot lose track of a write.
    writing: RefCell<Option<Write>>,
    /// After one failure the position is unknown, so nothing more is written.
    failure: RefCell<Option<Error>>,
}

struct Write {
    task: Task<String>,
    end: usize,
    deadline: Millis,
}

impl Journal {
    /// Reads `{ append, lock }`. `None` for a context that has no store.
    pub fn read(store: Json, context: &SharedContext) -> Option<Self> {
        let function = |key| Field::new(store.get(key), "", Code::Store).as_function();
        let (has_begun, writing, failure) = Default::default();
        let start = context.borrow().checkpoint();
        Some(Self { append: function("append")?, lock: function("lock"), start, has_begun, writing, failure })
    }

    pub async fn lock(&self, host: &dyn Host) -> Result<()> {
        if let Some(lock) = self.lock {
            let reply = before(host, deadline(host, STORE_TIMEOUT), host.call(lock, "true")).await;
            let reply = reply
                .ok_or_else(timed_out)?
                .map_err(|it| it.into_error(Code::Store, "the store's lock failed"))?;
            if reply != "true" {
                return Err(Error::new(Code::ContextBusy, "this conversation is running elsewhere"));
            }
        }
        Ok(())
    }

    /// Waits until all that the context holds now is stored.
    pub async fn flush(&self, host: &dyn Host, context: &SharedContext) -> Result<()> {
        self.has_begun.set(true);
        let target = context.borrow_mut().seal(host)?;
        poll_fn(|task| {
            loop {
                if let Some(error) = &*self.failure.borrow() {
                    return Poll::Ready(Err(error.clone()));
                }
                if context.borrow().stored_length() >= target {
                    return Poll::Ready(Ok(()));
                }
                let outcome = task::ready!(self.poll_write(host, context, task));
                self.writing.take();
                match outcome {
                    Ok(end) => context.borrow_mut().mark_stored(end),
                    Err(error) => *self.failure.borrow_mut() = Some(error),
                }
            }
        })
        .await
    }

    /// Stores the rest, or takes the context back to what is stored, and then releases the lock.
    pub async fn close(&self, host: &dyn Host, context: &SharedContext) -> Result<()> {
        let outcome = if self.has_begun.get() { self.flush(host, context).await } else { Ok(()) };
        if outcome.is_err() {
            context.borrow_mut().roll_back(self.start.clone());
        }
        // Even if the lock was never confirmed: an abort may have come while it was being taken.
        if let Some(lock) = self.lock {
            before(host, deadline(host, STORE_TIMEOUT), host.call(lock, "false")).await;
        }
        outcome
    }

    /// Starts a write if none is under way. Gives the log's length after it.
    fn poll_write(
        &self,
        host: &dyn Host,
        context: &SharedContext,
        task: &mut task::Context,
    ) -> Poll<Result<usize>> {
        let mut writing = self.writing.borrow_mut();
        let write = writing.get_or_insert_with(|| {
            let context = context.borrow();
            let (position, records) = (context.stored_length(), context.unstored_records());
            let input = json::object(|out| {
                out.field("position", position as u64).key("records").value(records.as_slice())
            });
            Write {
                task: host.call(self.append, &input),
                end: position + records.len(),
                deadline: deadline(host, STORE_TIMEOUT),
            }
        });
        Poll::Ready(match write.task.poll_unpin(task) {
            Poll::Ready(Ok(reply)) if reply == "true" => Ok(write.end),
            Poll::Ready(Ok(reply)) if reply == "false" => {
                Err(Error::new(Code::ContextBusy, "this conversation has gone on elsewhere: open it again"))
            }
            Poll::Ready(Ok(_)) => Err(Error::new(Code::Store, "the store's append must give true or false")),
            Poll::Ready(Err(thrown)) => Err(thrown.into_error(Code::Store, "the store's append failed")),
            Poll::Pending if has_passed(host, write.deadline) => Err(timed_out()),
            Poll::Pending => return Poll::Pending,
        })
    }
}

fn timed_out() -> Error {
    Error::new(Code::Store, format!("the store gave no answer for {STORE_TIMEOUT} ms"))
}
