//! One conversation's log, with writes that fail, tear, hang, or land after their writer is gone.

use std::cell::{Cell, RefCell};
use std::future::pending;
use std::rc::Rc;

use serde_json::{Value, json};

use super::thrown;
use crate::sim::Returned;
use crate::stage::Stage;
use crate::tally::Seen;

const FAULTS: [Seen; 5] =
    [Seen::FailedWrite, Seen::StoredButFailed, Seen::TornWrite, Seen::TornRecord, Seen::HungWrite];

#[derive(Default)]
pub struct Store {
    pub has_lock: bool,
    pub log: RefCell<Vec<String>>,
    /// The start of a record after the log's last. The store's own recovery drops it.
    pub torn_record: RefCell<Option<String>>,
    /// The run that has the lock.
    holder: Cell<Option<usize>>,
    /// A write that got no answer, and lands just before the next.
    straggler: RefCell<Option<Write>>,
}

/// One run's way to the store, with what the store told it.
pub struct Link {
    pub store: Rc<Store>,
    /// The log's length after the last write that was confirmed.
    pub confirmed: Cell<Option<usize>>,
    /// Whether a write was refused, failed or is still unanswered.
    pub is_in_doubt: Cell<bool>,
    stage: Rc<Stage>,
    run: usize,
    in_flight: RefCell<Option<Write>>,
}

#[derive(Clone)]
struct Write {
    position: usize,
    records: Vec<String>,
}

impl Store {
    pub fn new(has_lock: bool) -> Rc<Self> {
        Rc::new(Self { has_lock, ..Self::default() })
    }

    /// Whether the write was in its place. Only its first `count` records are kept.
    fn apply(&self, write: &Write, count: usize) -> bool {
        let mut log = self.log.borrow_mut();
        let is_in_place = write.position == log.len();
        if is_in_place {
            log.extend_from_slice(&write.records[..count]);
            self.torn_record.take();
        }
        is_in_place
    }
}

impl Link {
    /// For the stage's current run.
    pub fn new(stage: &Rc<Stage>, store: &Rc<Store>) -> Rc<Self> {
        let (confirmed, is_in_doubt, in_flight) = Default::default();
        let run = stage.actor.get().run;
        Rc::new(Self { store: store.clone(), confirmed, is_in_doubt, stage: stage.clone(), run, in_flight })
    }

    /// What a run is given as its `store`.
    pub fn functions(self: &Rc<Self>) -> Value {
        let (writer, locker, reader) = (self.clone(), self.clone(), self.clone());
        let world = &self.stage.world;
        json!({
            "append": world.function(move |write| writer.clone().append(write)),
            "lock": self.store.has_lock.then(|| world.function(move |it| locker.clone().lock(it == true))),
            "lastRecord": world.function(move |position| reader.clone().record_at(position)),
            "locks": self.store.has_lock,
        })
    }

    pub fn holds_lock(&self) -> bool {
        self.store.holder.get() == Some(self.run)
    }

    /// The run is gone: its lock lapses, and a write that is on its way lands now, later or never.
    pub fn sever(&self) {
        self.unlock();
        let Some(write) = self.in_flight.take() else { return };
        match self.stage.index(3) {
            0 => drop(self.store.apply(&write, write.records.len())),
            1 => drop(self.store.straggler.replace(Some(write))),
            _ => {}
        }
    }

    async fn append(self: Rc<Self>, request: Value) -> Returned {
        let (stage, store) = (&self.stage, &self.store);
        let records = request["records"].as_array().unwrap().iter();
        let write = Write {
            position: request["position"].as_u64().unwrap() as usize,
            records: records.map(|record| record.as_str().unwrap().to_owned()).collect(),
        };
        stage.note(|| format!("append at {}:\n\t\t{}", write.position, write.records.join("\n\t\t")));
        self.is_in_doubt.set(true);
        self.in_flight.replace(Some(write));
        stage.world.sleep(stage.roll(0..=2)).await;

        if let Some(late) = store.straggler.take() {
            stage.count_if(store.apply(&late, late.records.len()), Seen::LateWrite);
        }
        let fault = stage.fault(stage.weather.store, &FAULTS);
        if fault == Some(Seen::HungWrite) {
            return pending().await;
        }
        let write = self.in_flight.take().unwrap();
        let count = match fault {
            None | Some(Seen::StoredButFailed) => write.records.len(),
            Some(Seen::FailedWrite) => 0,
            Some(_) => stage.index(write.records.len()),
        };
        let is_in_place = store.apply(&write, count);
        if is_in_place && fault == Some(Seen::TornRecord) {
            let record = &write.records[count];
            store.torn_record.replace(Some(record[..stage.index(record.len())].to_owned()));
        }
        if fault.is_some() {
            return Err(thrown("the disk failed"));
        }
        stage.count(if is_in_place { Seen::Write } else { Seen::PositionRefused });
        if is_in_place {
            self.confirmed.set(Some(write.position + count));
            self.is_in_doubt.set(false);
        }
        Ok(is_in_place.into())
    }

    async fn record_at(self: Rc<Self>, position: Value) -> Returned {
        self.stage.world.sleep(self.stage.roll(0..=1)).await;
        let log = self.store.log.borrow();
        Ok(json!(log.get(position.as_u64().unwrap() as usize)))
    }

    async fn lock(self: Rc<Self>, is_wanted: bool) -> Returned {
        let stage = &self.stage;
        if !is_wanted {
            self.unlock();
            return Ok(Value::Null);
        }
        if stage.happens(stage.weather.store / 2, Seen::FailedLock) {
            return Err(thrown("the lock failed"));
        }
        self.store.holder.set(self.store.holder.get().or(Some(self.run)));
        stage.count_if(!self.holds_lock(), Seen::LockRefused);
        stage.world.sleep(stage.roll(0..=1)).await;
        Ok(self.holds_lock().into())
    }

    fn unlock(&self) {
        if self.holds_lock() {
            self.store.holder.set(None);
        }
    }
}
