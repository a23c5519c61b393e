//! A job, as its driver holds it. The driver passes in what has come, and then calls `poll`.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::task::{Context, Wake, Waker};

use wasm_bindgen::prelude::*;

use super::context::CoreContext;
use super::driver::{Driver, JsHost, Table};
use crate::error::{Code, Result};
use crate::host::{Host, Millis};
use crate::js::bridge::Thrown;
use crate::js::job::Job;

/// In UTF-16 units. Wasm memory never shrinks, so what is far beyond every limit is not even copied in.
const LONGEST_REPLY: u32 = 64 << 20;

#[wasm_bindgen]
extern "C" {
    pub type Headers;

    #[wasm_bindgen(method)]
    fn get(this: &Headers, name: &str) -> Option<String>;

    /// A string that is still in JavaScript's memory.
    #[wasm_bindgen(typescript_type = "string")]
    pub type JsString;

    #[wasm_bindgen(method, getter)]
    fn length(this: &JsString) -> u32;
}

#[wasm_bindgen]
pub struct CoreRun {
    job: Job,
    host: Rc<JsHost>,
    is_woken: Arc<WakeFlag>,
}

thread_local! {
    /// The numbers of the runs that were woken since the last poll of any run.
    static WOKEN_RUNS: RefCell<Vec<u32>> = const { RefCell::new(Vec::new()) };
}

/// The job's waker. It only takes note, since each run is polled from its own driver.
struct WakeFlag {
    is_set: AtomicBool,
    /// 0 until `set_number` is called.
    run: AtomicU32,
}

impl Wake for WakeFlag {
    fn wake(self: Arc<Self>) {
        let run = self.run.load(Ordering::Relaxed);
        if !self.is_set.swap(true, Ordering::Relaxed) && run != 0 {
            WOKEN_RUNS.with_borrow_mut(|runs| runs.push(run));
        }
    }
}

#[wasm_bindgen]
impl CoreRun {
    pub fn start(context: &CoreContext, table: Table, options: &str, setup: &str) -> Result<Self> {
        Self::new(table, &|host| Job::run(host, context.history(), options, setup))
    }

    pub fn save(context: &CoreContext, table: Table, store: &str) -> Result<Self> {
        Self::new(table, &|host| Job::save(host, context.history(), store))
    }

    pub fn embed(table: Table, options: &str, texts: &str) -> Result<Self> {
        Self::new(table, &|host| Job::embed(host, options, texts))
    }

    #[wasm_bindgen(js_name = warmUp)]
    pub fn warm_up(table: Table, models: &str) -> Result<Self> {
        Self::new(table, &|host| Job::warm_up(host, models))
    }

    fn new(table: Table, make_job: &dyn Fn(Rc<dyn Host>) -> Result<Job>) -> Result<Self> {
        let host = Rc::new(JsHost::default());
        let job = host.with_table(table, || make_job(host.clone()))?;
        Ok(Self {
            job,
            host,
            is_woken: Arc::new(WakeFlag { is_set: AtomicBool::new(true), run: AtomicU32::new(0) }),
        })
    }

    /// Lets other runs wake this one, through `Driver::wake_run` with this number. It is never called in workerd.
    #[wasm_bindgen(js_name = setNumber)]
    pub fn set_number(&self, number: u32) {
        self.is_woken.run.store(number, Ordering::Relaxed);
        self.host.is_reachable.set(true);
    }

    /// Advances the job for as long as anything in it is woken, and gives all events since the last poll.
    pub fn poll(&mut self, driver: Driver, now: f64) -> String {
        self.host.timers.advance(now as Millis);
        let Self { job, host, is_woken } = self;
        let driver = host.with_driver(driver, || {
            while is_woken.is_set.swap(false, Ordering::Relaxed) {
                job.poll(&mut Context::from_waker(&Waker::from(is_woken.clone())));
            }
        });
        let own = is_woken.run.load(Ordering::Relaxed);
        for run in WOKEN_RUNS.take().into_iter().filter(|&run| run != own) {
            driver.iter().for_each(|driver| driver.wake_run(run));
        }
        job.take_events()
    }

    /// Whether a poll is due. Only another run, by freeing a model's slot, can cause that between polls.
    #[wasm_bindgen(js_name = isWoken)]
    pub fn is_woken(&self) -> bool {
        self.is_woken.is_set.load(Ordering::Relaxed)
    }

    /// Ends a task. A call's `reply` is JSON, and a stream's or a request's is empty.
    pub fn resolve(&self, task: u32, reply: &JsString) {
        let outcome = if reply.length() > LONGEST_REPLY {
            Err(too_long())
        } else {
            Ok(reply.as_string().unwrap_or_default())
        };
        self.host.settle(task, outcome);
    }

    pub fn reject(&self, task: u32, thrown: &str) {
        self.host.settle(task, Err(Thrown::parse(thrown)));
    }

    #[wasm_bindgen(js_name = receiveHead)]
    pub fn receive_head(&self, task: u32, status: u16, headers: &Headers) {
        self.host.receive_head(task, status, &|name| headers.get(name));
    }

    #[wasm_bindgen(js_name = receiveChunk)]
    pub fn receive_chunk(&self, task: u32, chunk: &[u8], now: f64) {
        self.host.timers.advance(now as Millis);
        self.host.receive_chunk(task, chunk);
    }

    pub fn abort(&self) {
        self.job.abort();
    }

    pub fn steer(&self, input: &str) -> Result<bool> {
        self.job.steer(input)
    }
}

fn too_long() -> Thrown {
    let message = format!("The function ran, but what it gave is over {} MB.", LONGEST_REPLY >> 20);
    Thrown { message, code: Code::LimitExceeded.to_string(), ..Thrown::default() }
}
