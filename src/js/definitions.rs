//! Agents, tools and registries that were read for an earlier run.
//!
//! JavaScript refers to one as `{"$shared": key}`, and gives its JSON when asked. So this is only a cache: it may
//! forget anything, needs no finalizer, and is empty in the instance that follows a trap.
//!
//! Each definition that is used goes on the list `recent`. When that is full it becomes `older`, and what only the old
//! `older` held is freed. The time from one such change to the next is a period.

use std::any::Any;
use std::cell::RefCell;
use std::rc::{Rc, Weak};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::bridge::Callback;
use crate::error::{Code, Result, invalid_config};
use crate::json::{Path, Positions};
use crate::read;

/// In bytes of JSON. Each list holds up to this much, plus one definition. An agent counts with all its tools.
const LIST_SIZE: u64 = 2 << 20;
/// What a definition is taken to need beside its JSON.
const OVERHEAD: u64 = 2 << 10;

thread_local! {
    static CACHE: RefCell<Cache> = RefCell::default();
}

#[derive(Default)]
struct Cache {
    /// It has a definition for as long as anything holds it: a run, an agent or a list.
    known: Vec<Known>,
    /// Of `known`, by key.
    indices: Positions,
    recent: Vec<Rc<dyn Any>>,
    older: Vec<Rc<dyn Any>>,
    recent_size: u64,
    period: u64,
    /// While a definition is being read, the size of those that it has referred to so far.
    parts_size: Option<u64>,
}

struct Known {
    key: u64,
    value: Weak<dyn Any>,
    /// With that of the definitions which it holds.
    size: u64,
    /// The last period in which it was used.
    period: Option<u64>,
}

/// `{"$shared": key}`.
#[derive(Deserialize)]
pub struct SharedRef {
    #[serde(rename = "$shared")]
    key: u64,
}

impl SharedRef {
    /// `build` makes the value from its JSON form, whose errors' paths start with `name`.
    pub fn get<Form: DeserializeOwned, T: Any>(
        &self,
        name: &str,
        build: fn(Form) -> Result<T>,
    ) -> Result<Rc<T>> {
        let read = |json: &str| {
            Ok(Rc::new(build(read::from_text(json, name, Code::InvalidConfig)?)?) as Rc<dyn Any>)
        };
        get(self.key, &read)?.downcast().map_err(|_| invalid_config("a definition is of another kind"))
    }
}

/// Reads JSON that is a reference, or else the definition itself.
pub fn read_shared<Form: DeserializeOwned, T: Any>(
    json: &str,
    name: &str,
    build: fn(Form) -> Result<T>,
) -> Result<Rc<T>> {
    let document = read::parse(json, 0, "the options", Code::InvalidConfig)?;
    match document.root().get("$shared").count() {
        Some(key) => SharedRef { key }.get(name, build),
        None => build(read::from_json(document.root(), &Path::Root(name), Code::InvalidConfig)?).map(Rc::new),
    }
}

fn get(key: u64, read: &dyn Fn(&str) -> Result<Rc<dyn Any>>) -> Result<Rc<dyn Any>> {
    let value = match CACHE.with_borrow_mut(|cache| cache.find(key)?.value.upgrade()) {
        Some(value) => value,
        None => {
            // A definition's table starts with the function that gives its JSON.
            let json = Callback { index: 0, table: Some(key) }.describe()?;
            let outer = CACHE.with_borrow_mut(|cache| cache.parts_size.replace(0));
            let value = read(&json);
            let parts = CACHE.with_borrow_mut(|cache| std::mem::replace(&mut cache.parts_size, outer));
            // The parts that it had read are gone with it, and no later read may come to sweep them up.
            let value = value.inspect_err(|_| CACHE.with_borrow_mut(Cache::forget_dropped));
            let (value, size) = (value?, json.len() as u64 + OVERHEAD + parts.unwrap_or_default());
            let known = Known { key, value: Rc::downgrade(&value), size, period: None };
            CACHE.with_borrow_mut(|cache| cache.insert(known));
            value
        }
    };
    CACHE.with_borrow_mut(|cache| cache.note_use(key, &value));
    Ok(value)
}

impl Cache {
    fn find(&mut self, key: u64) -> Option<&mut Known> {
        self.known.get_mut(self.indices.get(key)?)
    }

    fn insert(&mut self, known: Known) {
        self.indices.insert(known.key, self.known.len());
        self.known.push(known);
    }

    fn forget_dropped(&mut self) {
        self.indices = Positions::default();
        let held = std::mem::take(&mut self.known).into_iter().filter(|known| known.value.strong_count() > 0);
        held.for_each(|known| self.insert(known));
    }

    fn note_use(&mut self, key: u64, value: &Rc<dyn Any>) {
        let Some(&mut Known { size, period, .. }) = self.find(key) else { return };
        // The definition that is being read will hold this one, and answer for its size.
        if let Some(parts_size) = &mut self.parts_size {
            *parts_size += size;
            return;
        }
        if period == Some(self.period) {
            return;
        }
        if self.recent_size > LIST_SIZE {
            self.older = std::mem::take(&mut self.recent);
            self.forget_dropped();
            (self.recent_size, self.period) = (0, self.period + 1);
        }
        self.recent.push(value.clone());
        self.recent_size += size;
        let period = self.period;
        if let Some(known) = self.find(key) {
            known.period = Some(period);
        }
    }
}
