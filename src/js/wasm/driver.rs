//! The host and the bridge, over a run's JavaScript driver.
//!
//! The driver only notes what is asked of it, and does it once the Wasm stack is empty. It is lent for each poll and
//! never kept, so that JavaScript can collect a run that workerd has dropped.

use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::rc::Rc;
use std::task::{Poll, Waker};

use async_trait::async_trait;
use futures::FutureExt;
use slab::Slab;
use wasm_bindgen::prelude::*;

use super::timers::Timers;
use crate::error::{Code, Error, Result};
use crate::host::{Host, HttpRequest, Millis, ResponseSink};
use crate::js::bridge::{self, Bridge, Callback, OnValue, Senders, Task, Thrown, with_bridge};
use crate::json::{self, Pieces};
use crate::platform;
use crate::wait;

#[wasm_bindgen]
extern "C" {
    /// Holds the functions that options refer to. `table` is 0 for its own, or else a shared definition's key.
    pub type Table;

    #[wasm_bindgen(method, catch)]
    fn describe(this: &Table, table: f64, index: u32) -> std::result::Result<String, JsValue>;

    /// Each task ends with `CoreRun::resolve` or `CoreRun::reject`, unless it is released first.
    pub type Driver;

    #[wasm_bindgen(method)]
    fn table(this: &Driver) -> Table;

    #[wasm_bindgen(method)]
    fn call(this: &Driver, task: u32, table: f64, index: u32, input: &str);

    #[wasm_bindgen(method)]
    fn stream(this: &Driver, task: u32, table: f64, index: u32, input: &str);

    #[wasm_bindgen(method)]
    fn fetch(this: &Driver, task: u32, request: &str, body: Bytes);

    /// Cancels the task unless it has ended, and forgets it. Its number may be used again.
    #[wasm_bindgen(method)]
    fn release(this: &Driver, task: u32);

    #[wasm_bindgen(method, js_name = wakeAt)]
    fn wake_at(this: &Driver, time: f64);

    /// Has another run's driver poll that run, from its own loop.
    #[wasm_bindgen(method, js_name = wakeRun)]
    pub fn wake_run(this: &Driver, run: u32);

    #[wasm_bindgen(js_name = Uint8Array)]
    type Bytes;

    #[wasm_bindgen(constructor, js_class = "Uint8Array")]
    fn new(length: usize) -> Bytes;

    #[wasm_bindgen(method, js_class = "Uint8Array")]
    fn set(this: &Bytes, bytes: &[u8], offset: usize);
}

type Outcome = std::result::Result<String, Thrown>;

#[derive(Default)]
pub struct JsHost {
    pub timers: Timers,
    /// Whether the driver hears of it when another run wakes this one.
    pub is_reachable: Cell<bool>,
    tasks: Rc<Tasks>,
    /// Lent while options are read outside a poll.
    table: RefCell<Option<Table>>,
}

#[derive(Default)]
struct Tasks {
    /// Lent for a poll.
    driver: RefCell<Option<Driver>>,
    slots: RefCell<Slab<Slot>>,
}

struct Slot {
    receiver: Receiver,
    outcome: Option<Outcome>,
    waker: Option<Waker>,
}

#[derive(Clone)]
enum Receiver {
    None,
    Values(OnValue),
    Response(Rc<dyn ResponseSink>),
}

/// Releases its task when dropped.
struct TaskGuard {
    id: usize,
    tasks: Rc<Tasks>,
}

impl JsHost {
    pub fn with_table<T>(self: &Rc<Self>, table: Table, action: impl FnOnce() -> T) -> T {
        self.table.replace(Some(table));
        let output = with_bridge(self.clone(), action);
        self.table.take();
        output
    }

    /// Gives the driver back.
    pub fn with_driver(self: &Rc<Self>, driver: Driver, poll: impl FnOnce()) -> Option<Driver> {
        self.tasks.driver.replace(Some(driver));
        with_bridge(self.clone(), poll);
        let driver = self.tasks.driver.take()?;
        if let Some(time) = self.timers.take_new_alarm() {
            driver.wake_at(time as f64);
        }
        Some(driver)
    }

    /// Ends a task, and wakes the future that waits for it.
    pub fn settle(&self, task: u32, outcome: Outcome) {
        if let Some(slot) = self.tasks.slots.borrow_mut().get_mut(task as usize) {
            slot.outcome.get_or_insert(outcome);
            slot.waker.take().into_iter().for_each(Waker::wake);
        }
    }

    pub fn receive_head(&self, task: u32, status: u16, header: &dyn Fn(&str) -> Option<String>) {
        if let Receiver::Response(sink) = self.receiver(task) {
            sink.head(status, header);
        }
    }

    pub fn receive_chunk(&self, task: u32, chunk: &[u8]) {
        let wants_more = match self.receiver(task) {
            Receiver::Response(sink) => sink.chunk(chunk),
            Receiver::Values(on_value) => on_value(chunk),
            Receiver::None => true,
        };
        if !wants_more {
            self.settle(task, Ok(String::new()));
        }
    }

    fn receiver(&self, task: u32) -> Receiver {
        self.tasks.slots.borrow().get(task as usize).map_or(Receiver::None, |slot| slot.receiver.clone())
    }

    fn start(&self, receiver: Receiver, request: &dyn Fn(&Driver, u32)) -> Task<String> {
        let id = self.tasks.slots.borrow_mut().insert(Slot { receiver, outcome: None, waker: None });
        if let Some(driver) = &*self.tasks.driver.borrow() {
            request(driver, id as u32);
        }
        let guard = TaskGuard { id, tasks: self.tasks.clone() };
        poll_fn(move |task| guard.poll(task.waker())).boxed_local()
    }
}

impl TaskGuard {
    fn poll(&self, waker: &Waker) -> Poll<Outcome> {
        let mut slots = self.tasks.slots.borrow_mut();
        let Some(slot) = slots.get_mut(self.id) else { return Poll::Pending };
        slot.waker = Some(waker.clone());
        slot.outcome.take().map_or(Poll::Pending, Poll::Ready)
    }
}

impl Drop for TaskGuard {
    fn drop(&mut self) {
        let slot = self.tasks.slots.borrow_mut().try_remove(self.id);
        drop(slot);
        if let Some(driver) = &*self.tasks.driver.borrow() {
            driver.release(self.id as u32);
        }
    }
}

impl Bridge for JsHost {
    fn call(&self, function: Callback, input: &str, on_value: Option<OnValue>) -> Task<String> {
        self.start(on_value.map_or(Receiver::None, Receiver::Values), &|driver, task| {
            driver.call(task, table_of(function), function.index as u32, input)
        })
    }

    fn stream(&self, function: Callback, input: &str, on_value: OnValue) -> Task<()> {
        let request =
            |driver: &Driver, task| driver.stream(task, table_of(function), function.index as u32, input);
        without_reply(self.start(Receiver::Values(on_value), &request))
    }

    fn fetch(&self, senders: Senders, request: HttpRequest, sink: Rc<dyn ResponseSink>) -> Task<()> {
        let HttpRequest { method, url, headers, body, resume_id } = &request;
        let head = json::object(|out| {
            out.field("method", method).field("url", url).field("resumeId", resume_id);
            for (name, function) in [("fetch", senders.fetch), ("transport", senders.transport)] {
                if let Some(Callback { table, index }) = function {
                    out.key(name).value([table.unwrap_or_default(), index].as_slice());
                }
            }
            out.key("headers")
                .object(|out| headers.iter().for_each(|(name, value)| out.key(name).value(value)));
        });
        let request = |driver: &Driver, task| driver.fetch(task, &head, join(body));
        without_reply(self.start(Receiver::Response(sink), &request))
    }

    fn describe(&self, function: Callback) -> Result<String> {
        let describe = |table: &Table| table.describe(table_of(function), function.index as u32).ok();
        let json = match &*self.tasks.driver.borrow() {
            Some(driver) => describe(&driver.table()),
            None => self.table.borrow().as_ref().and_then(describe),
        };
        json.ok_or_else(|| {
            Error::new(Code::InvalidConfig, "an agent, a tool or a registry could not be described")
        })
    }
}

#[async_trait(?Send)]
impl Host for JsHost {
    async fn fetch(&self, request: HttpRequest, sink: Rc<dyn ResponseSink>) -> Result<()> {
        bridge::fetch(Senders::default(), request, sink).await
    }

    async fn sleep_until(&self, time: Millis) {
        self.timers.sleep_until(time).await;
    }

    fn now(&self) -> Millis {
        self.timers.now()
    }

    fn date(&self) -> Millis {
        platform::date()
    }

    fn random(&self) -> u64 {
        platform::random()
    }

    fn matches(&self, pattern: &str, text: &str) -> Option<bool> {
        platform::matches(pattern, text)
    }

    fn parse_date(&self, text: &str) -> Option<Millis> {
        platform::parse_date(text)
    }

    fn isolates_runs(&self) -> bool {
        !self.is_reachable.get()
    }
}

/// For work outside a run, which needs only dates, ids and patterns.
pub fn idle_host() -> Rc<dyn Host> {
    Rc::new(JsHost::default())
}

fn without_reply(task: Task<String>) -> Task<()> {
    wait::map(task, |outcome| outcome.map(drop)).boxed_local()
}

fn table_of(function: Callback) -> f64 {
    function.table.unwrap_or_default() as f64
}

/// The body is joined outside Wasm memory, which never shrinks.
fn join(pieces: &Pieces) -> Bytes {
    let body = Bytes::new(pieces.length());
    let mut written = 0;
    pieces.write(&mut |block| {
        body.set(block, written);
        written += block.len();
    });
    body
}
