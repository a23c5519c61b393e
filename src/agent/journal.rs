//! A run's one append queue. Nothing with an effect outside happens until all before it is stored.

use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::rc::Rc;
use std::task::{self, Poll};

use futures::FutureExt;
use futures::future::LocalBoxFuture;

use crate::error::{Code, Error, Handle, Result};
use crate::field::Field;
use crate::history::{Checkpoint, EntryId, History, SharedHistory};
use crate::host::{Host, Millis};
use crate::json::{self, Document, Json, Kind};
use crate::time::{before, deadline, has_passed};

const STORE_TIMEOUT: Millis = 300_000;

pub struct Journal {
    append: Handle,
    /// Takes the lock if given `true`, and releases it if given `false`.
    lock: Option<Handle>,
    /// Gives the id of the record at a position, or `null` if the log has none there.
    record_id: Option<Handle>,
    /// The first write checks that the log is still ours. A later one does so too, from a position below this.
    recheck_below: u64,
    has_written: Cell<bool>,
    start: Checkpoint,
    /// Whether a run has begun, or a save. One that is refused before that stores nothing.
    has_begun: Cell<bool>,
    /// Kept here, and not by whoever waits for it, so that an abort cannot lose track of a write.
    writing: RefCell<Option<Write>>,
    /// After one failure the position is unknown, so nothing more is written.
    failure: RefCell<Option<Error>>,
}

struct Write {
    task: LocalBoxFuture<'static, Result<()>>,
    end: usize,
    deadline: Millis,
}

impl Journal {
    /// Reads `{ append, lock, recordId, recheckBelow }`. `None` for a context that has no store.
    pub fn read(store: Json, context: &SharedHistory) -> Option<Self> {
        let function = |key| Field::new(store.get(key), "", Code::Store).as_function();
        Some(Self {
            append: function("append")?,
            lock: function("lock"),
            record_id: function("recordId"),
            recheck_below: store.get("recheckBelow").count().unwrap_or_default(),
            has_written: Cell::default(),
            start: context.borrow().checkpoint(),
            has_begun: Cell::default(),
            writing: RefCell::default(),
            failure: RefCell::default(),
        })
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
    pub async fn flush(&self, host: &Rc<dyn Host>, context: &SharedHistory) -> Result<()> {
        self.has_begun.set(true);
        let target = context.borrow_mut().record_head(&**host)?;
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
    pub async fn close(&self, host: &Rc<dyn Host>, context: &SharedHistory) -> Result<()> {
        let outcome = if self.has_begun.get() { self.flush(host, context).await } else { Ok(()) };
        if outcome.is_err() {
            context.borrow_mut().roll_back(self.start.clone());
        }
        // Even if the lock was never confirmed: an abort may have come while it was being taken.
        if let Some(lock) = self.lock {
            before(&**host, deadline(&**host, STORE_TIMEOUT), host.call(lock, "false")).await;
        }
        outcome
    }

    /// Starts a write if none is under way. Gives the log's length after it.
    fn poll_write(
        &self,
        host: &Rc<dyn Host>,
        context: &SharedHistory,
        task: &mut task::Context,
    ) -> Poll<Result<usize>> {
        let mut writing = self.writing.borrow_mut();
        let write = writing.get_or_insert_with(|| self.start_write(host.clone(), &context.borrow()));
        match write.task.poll_unpin(task) {
            Poll::Pending if has_passed(&**host, write.deadline) => Poll::Ready(Err(timed_out())),
            poll => poll.map_ok(|()| write.end),
        }
    }

    fn start_write(&self, host: Rc<dyn Host>, context: &History) -> Write {
        let (position, records) = (context.stored_length(), context.unstored_records());
        let input = json::object(|out| {
            out.field("position", position as u64).key("records").value(records.as_slice())
        });
        let is_checked = !self.has_written.replace(true) || (position as u64) < self.recheck_below;
        let check = self.record_id.filter(|_| is_checked).zip(context.last_stored_id());
        let (function, deadline) = (self.append, deadline(&*host, STORE_TIMEOUT));
        let task = async move {
            if let Some((record_id, last)) = check {
                check_same_log(&*host, record_id, last).await?;
            }
            append(&*host, function, input).await
        };
        Write { task: task.boxed_local(), end: position + records.len(), deadline }
    }
}

/// A store compares only lengths, and a log that was deleted and started again can be as long as ours was.
async fn check_same_log(host: &dyn Host, record_id: Handle, last: EntryId) -> Result<()> {
    let reply = host.call(record_id, &json::encode(last.position as u64)).await;
    let reply = reply.map_err(|thrown| thrown.into_error(Code::Store, "the store's load failed"))?;
    let document = Document::trusted(&reply);
    // A shorter log is for `append` to refuse, since a store's reads may lag behind its writes.
    if document.root().kind() == Kind::String && !document.root().is(&last.to_string()) {
        return Err(gone_on());
    }
    Ok(())
}

async fn append(host: &dyn Host, function: Handle, input: String) -> Result<()> {
    let reply = host.call(function, &input);
    // The records may be large, and the host has its copy.
    drop(input);
    match reply.await.map_err(|thrown| thrown.into_error(Code::Store, "the store's append failed"))?.as_str()
    {
        "true" => Ok(()),
        "false" => Err(gone_on()),
        _ => Err(Error::new(Code::Store, "the store's append must give true or false")),
    }
}

fn gone_on() -> Error {
    Error::new(Code::ContextBusy, "this conversation has gone on elsewhere: open it again")
}

fn timed_out() -> Error {
    Error::new(Code::Store, format!("the store gave no answer for {STORE_TIMEOUT} ms"))
}
