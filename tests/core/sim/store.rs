//! A store whose writes can be made to fail, or to take the process down.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use agentfold::internals::history::SharedHistory;
use agentfold::internals::js::Thrown;
use serde_json::{Value, json};

use super::World;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Fault {
    CrashBefore,
    CrashAfter,
    Fail,
}

#[derive(Clone, Default)]
pub struct Store(Rc<State>);

#[derive(Default)]
struct State {
    records: RefCell<Vec<String>>,
    /// The bytes of each append.
    writes: RefCell<Vec<usize>>,
    /// With the number of the append that meets it.
    fault: Cell<Option<(usize, Fault)>>,
    has_crashed: Cell<bool>,
}

impl Store {
    /// A fresh context, as a new process would have.
    pub fn open(&self, world: &World) -> SharedHistory {
        let context = world.context();
        self.0.records.borrow().iter().for_each(|record| context.borrow_mut().load_record(record).unwrap());
        self.0.has_crashed.set(false);
        context
    }

    pub fn plan(&self, write: usize, fault: Fault) {
        self.0.fault.set(Some((write, fault)));
    }

    pub fn has_crashed(&self) -> bool {
        self.0.has_crashed.get()
    }

    pub fn writes(&self) -> Vec<usize> {
        self.0.writes.borrow().clone()
    }

    /// What a run is given as its `store`. A write takes a millisecond.
    pub fn link(&self, world: &World) -> Value {
        let (store, clock) = (self.clone(), world.clone());
        json!({ "append": world.function(move |write| store.clone().append(clock.clone(), write)) })
    }

    async fn append(self, world: World, write: Value) -> Result<Value, Thrown> {
        let number = self.0.writes.borrow().len();
        self.0.writes.borrow_mut().push(write["records"].to_string().len());
        let fault = self.0.fault.get().filter(|(at, _)| *at == number).map(|(_, fault)| fault);
        world.sleep(1).await;
        let is_in_place = write["position"] == self.0.records.borrow().len();
        if is_in_place && matches!(fault, None | Some(Fault::CrashAfter)) {
            let records = write["records"].as_array().unwrap().iter();
            self.0.records.borrow_mut().extend(records.map(|record| record.as_str().unwrap().to_owned()));
        }
        match fault {
            None => Ok(is_in_place.into()),
            Some(Fault::Fail) => Err(Thrown { message: "disk full".into(), ..Thrown::default() }),
            Some(_) => {
                self.0.has_crashed.set(true);
                std::future::pending().await
            }
        }
    }
}
