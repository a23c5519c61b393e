//! Writes a run's entries to its store, in order. Nothing with an effect outside happens until all before it is stored.

use std::cell::{Cell, OnceCell, RefCell};
use std::convert::Infallible;
use std::rc::Rc;

use crate::error::{Code, Error, Result};
use crate::history::{Checkpoint, ExcerptReader, Extent, History, SharedHistory};
use crate::host::{Host, Millis};
use crate::store::Store;
use crate::wait::{Flag, within};

const STORE_TIMEOUT: Millis = 300_000;
/// In records. A longer log is costly to load for each write, and can hardly be written anew between two.
const SHORT_LOG: usize = 100;

/// A conversation in a store.
#[derive(Clone)]
pub struct StoreLink {
    pub store: Rc<dyn Store>,
    pub id: String,
}

pub struct StoreWriter {
    link: StoreLink,
    host: Rc<dyn Host>,
    history: SharedHistory,
    start: Checkpoint,
    /// Whether anything has asked for a write. A run that is refused before that stores nothing.
    has_begun: Cell<bool>,
    has_written: Cell<bool>,
    /// How long the log must be to satisfy every waiter.
    wanted_length: Cell<usize>,
    is_write_wanted: Flag,
    /// Each is set when the next write ends.
    waiters: RefCell<Vec<Rc<Flag>>>,
    /// After one failure the log's length is unknown, so nothing more is written.
    failure: OnceCell<Error>,
}

impl StoreWriter {
    pub fn new(link: StoreLink, host: Rc<dyn Host>, history: SharedHistory) -> Self {
        let start = history.borrow().checkpoint();
        let (has_begun, has_written, wanted_length, is_write_wanted, waiters, failure) = Default::default();
        Self {
            link,
            host,
            history,
            start,
            has_begun,
            has_written,
            wanted_length,
            is_write_wanted,
            waiters,
            failure,
        }
    }

    pub async fn lock(&self) -> Result<()> {
        let locked = within(&*self.host, STORE_TIMEOUT, self.link.store.lock(&self.link.id)).await;
        if !locked.ok_or_else(timed_out)?.map_err(|error| store_failure("lock", error))? {
            return Err(Error::new(Code::ContextBusy, "this conversation is running elsewhere"));
        }
        Ok(())
    }

    /// Asks for all that the history holds now to be stored. Gives the length that the log will then have.
    pub fn want_all(&self) -> Result<usize> {
        self.has_begun.set(true);
        let length = self.history.borrow_mut().record_head(&self.host)?;
        self.wanted_length.set(length);
        if self.history.borrow().stored_length() < length {
            self.is_write_wanted.set();
        }
        Ok(length)
    }

    /// Waits until all that the history holds now is stored.
    pub async fn flush(&self) -> Result<()> {
        let length = self.want_all()?;
        loop {
            if let Some(error) = self.failure.get() {
                return Err(error.clone());
            }
            if self.history.borrow().stored_length() >= length {
                return Ok(());
            }
            let is_written = Rc::<Flag>::default();
            self.waiters.borrow_mut().push(is_written.clone());
            self.is_write_wanted.set();
            is_written.wait().await;
        }
    }

    /// Does the writes that `flush` waits for. It runs beside the run's work, so an abort never cuts a write.
    pub async fn keep_writing(&self) -> Infallible {
        loop {
            self.is_write_wanted.wait().await;
            self.is_write_wanted.clear();
            let is_behind = self.history.borrow().stored_length() < self.wanted_length.get();
            if is_behind && self.failure.get().is_none() {
                let written = within(&*self.host, STORE_TIMEOUT, self.write()).await;
                if let Err(error) = written.unwrap_or_else(|| Err(timed_out())) {
                    self.failure.get_or_init(|| error);
                }
            }
            self.waiters.take().iter().for_each(|waiter| waiter.set());
        }
    }

    /// Stores the rest, or takes the history back to what is stored, and then releases the lock.
    pub async fn close(&self) -> Result<()> {
        let outcome = if self.has_begun.get() { self.flush().await } else { Ok(()) };
        if outcome.is_err() {
            self.history.borrow_mut().roll_back(self.start.clone());
        }
        // Even if the lock was never confirmed: an abort may have come while it was being taken.
        within(&*self.host, STORE_TIMEOUT, self.link.store.unlock(&self.link.id)).await;
        outcome
    }

    /// The whole branch as the store has it, without the contents of its files.
    pub async fn read_branch(&self) -> Result<History> {
        let mut reader = ExcerptReader::new(self.history.borrow().stored_length(), Extent::Text, None)?;
        while let Some(position) = reader.next_position() {
            let record = self.link.store.record(&self.link.id, position).await;
            reader.add(&record.map_err(|error| store_failure("load", error))?.ok_or_else(gone_on)?)?;
        }
        reader.finish()
    }

    async fn write(&self) -> Result<()> {
        let (position, records) =
            (self.history.borrow().stored_length(), self.history.borrow().unstored_records());
        let length = position + records.len();
        self.check_same_log(position).await?;
        let appended = self.link.store.append(&self.link.id, position, records).await;
        if !appended.map_err(|error| store_failure("append", error))? {
            return Err(gone_on());
        }
        self.history.borrow_mut().mark_stored(length);
        Ok(())
    }

    /// A store compares only lengths, and a log that was deleted and started again can be as long as ours was.
    async fn check_same_log(&self, length: usize) -> Result<()> {
        let StoreLink { store, id } = &self.link;
        let abilities = store.abilities();
        let can_check_again = !abilities.locks && (abilities.reads_last_record || length < SHORT_LOG);
        let is_due = !self.has_written.replace(true) || can_check_again;
        let Some(position) = length.checked_sub(1).filter(|_| is_due) else { return Ok(()) };
        match store.last_record(id, position).await.map_err(|error| store_failure("load", error))? {
            Some(record) if !self.history.borrow().has_record(position, &record) => Err(gone_on()),
            // A shorter log is for `append` to refuse, since a store's reads may lag behind its writes.
            _ => Ok(()),
        }
    }
}

impl StoreLink {
    pub async fn load(&self) -> Result<Vec<String>> {
        self.store.load(&self.id).await.map_err(|error| store_failure("load", error))
    }
}

fn store_failure(method: &str, error: Error) -> Error {
    error.with_code(Code::Store).with_retryable(false).prefixed(&format!("the store's {method} failed"))
}

fn gone_on() -> Error {
    Error::new(Code::ContextBusy, "this conversation has gone on elsewhere: open it again")
}

fn timed_out() -> Error {
    Error::new(Code::Store, format!("the store gave no answer for {STORE_TIMEOUT} ms"))
}
