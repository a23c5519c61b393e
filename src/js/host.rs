//! The host, over a run's JavaScript driver. The driver only notes what is asked of it, and does it once
//! the Wasm stack is empty.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use std::task::Poll;

use futures::{FutureExt, StreamExt};
use js_sys::{JsString, Promise};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use super::batch::Batch;
use super::platform::Platform;
use crate::error::{Code, Handle, Result};
use crate::event::Event;
use crate::host::{
    Chunks, Environment, Headers, Host, HttpRequest, HttpResponse, Millis, Passage, Shortcut, Task, Thrown,
};
use crate::json::schema::Patterns;
use crate::json::{self, Document, Pieces, Raw};

/// In UTF-16 units. Wasm memory never shrinks, so what is far beyond every limit is not even copied in.
const LONGEST_REPLY: u32 = 64 << 20;

#[wasm_bindgen]
extern "C" {
    pub type Driver;

    /// Resolves with JSON, or rejects with the JSON of what was thrown.
    #[wasm_bindgen(method)]
    fn call(this: &Driver, task: u32, function: u32, input: &str) -> Promise;

    /// Resolves with a `Response`, whose body then arrives through `feed`.
    #[wasm_bindgen(method)]
    fn fetch(this: &Driver, task: u32, request: &str, body: Bytes) -> Promise;

    #[wasm_bindgen(method)]
    fn stream(this: &Driver, task: u32, function: u32, input: &str);

    /// Cancels the task unless it has ended, and forgets it.
    #[wasm_bindgen(method)]
    fn release(this: &Driver, task: u32);

    #[wasm_bindgen(method, js_name = wakeAt)]
    fn wake_at(this: &Driver, time: f64);

    /// js-sys has one too, which takes three calls to write at an offset.
    #[wasm_bindgen(js_name = Uint8Array)]
    type Bytes;

    #[wasm_bindgen(constructor, js_class = "Uint8Array")]
    fn new(length: usize) -> Bytes;

    #[wasm_bindgen(method, js_class = "Uint8Array")]
    fn set(this: &Bytes, bytes: &[u8], offset: usize);
}

/// `None` is the end of a stream.
type Delivery = Option<std::result::Result<Vec<u8>, Thrown>>;

#[derive(Default)]
pub struct JsHost {
    link: Rc<Link>,
    now: Cell<Millis>,
    /// When the driver's one timer is due.
    alarm: Cell<Option<Millis>>,
    events: RefCell<Batch>,
}

/// The part of the host that its tasks share.
#[derive(Default)]
struct Link {
    /// Set during a poll.
    driver: RefCell<Option<Driver>>,
    last_task: Cell<u32>,
    /// What has come for the streams, by task.
    inbox: RefCell<VecDeque<(u32, Delivery)>>,
    /// Those of the responses, by task.
    shortcuts: RefCell<Vec<(u32, Rc<Shortcut>)>>,
}

/// Releases its task when dropped.
struct TaskGuard {
    id: u32,
    link: Rc<Link>,
}

impl JsHost {
    pub fn enter(&self, driver: Driver, now: f64) {
        let now = now as Millis;
        self.now.set(now);
        self.alarm.set(self.alarm.get().filter(|&alarm| alarm > now));
        self.link.driver.replace(Some(driver));
    }

    /// Gives the poll's events, as a [`Batch`] writes them.
    pub fn leave(&self) -> String {
        self.link.driver.take();
        self.events.borrow_mut().take()
    }

    /// Gives the events, maybe none, of a chunk that a shortcut took. Any other chunk waits for a poll.
    pub fn feed(&self, task: u32, chunk: Vec<u8>, now: f64) -> Option<String> {
        let now = now as Millis;
        // Chunks that are always ready would keep the timer from firing.
        let is_due = self.alarm.get().is_some_and(|alarm| alarm <= now);
        let passage = match self.link.shortcuts.borrow().iter().find(|(other, _)| *other == task) {
            Some((_, shortcut)) if !is_due => shortcut.pass(chunk, now),
            _ => Passage::ThroughBody(chunk),
        };
        match passage {
            Passage::Taken => Some(self.events.borrow_mut().take()),
            Passage::ThroughBody(chunk) => {
                self.deliver(task, Some(Ok(chunk)));
                None
            }
        }
    }

    pub fn deliver(&self, task: u32, delivery: Delivery) {
        self.link.inbox.borrow_mut().push_back((task, delivery));
    }

    pub fn emit_last(&self, outcome: &Result<String>) {
        match outcome {
            Ok(result) => self.emit(&Event::Done(&Raw(result))),
            Err(error) => self.emit(&Event::Error(error)),
        }
    }

    fn start<T>(&self, request: impl FnOnce(&Driver, u32) -> T) -> (TaskGuard, Option<T>) {
        let id = self.link.last_task.get() + 1;
        self.link.last_task.set(id);
        let started = self.link.driver.borrow().as_ref().map(|driver| request(driver, id));
        (TaskGuard { id, link: self.link.clone() }, started)
    }
}

impl Environment for JsHost {
    fn date(&self) -> Millis {
        Platform.date()
    }

    fn random(&self) -> u64 {
        Platform.random()
    }
}

impl Patterns for JsHost {
    fn matches(&self, pattern: &str, text: &str) -> Option<bool> {
        Platform.matches(pattern, text)
    }
}

impl Host for JsHost {
    fn now(&self) -> Millis {
        self.now.get()
    }

    /// A later time leaves the timer as it is, so a stream does not reset it for every chunk.
    fn wake_at(&self, time: Millis) {
        if time < self.alarm.get().unwrap_or(Millis::MAX)
            && let Some(driver) = &*self.link.driver.borrow()
        {
            self.alarm.set(Some(time));
            driver.wake_at(time as f64);
        }
    }

    fn fetch(&self, request: HttpRequest) -> Task<HttpResponse> {
        let HttpRequest { method, url, headers, body, fetch } = &request;
        let head = json::object(|out| {
            out.field("method", method).field("url", url).field("fetch", fetch.map(|it| u64::from(it.0)));
            out.key("headers")
                .object(|out| headers.iter().for_each(|(name, value)| out.key(name).value(value)));
        });
        let (task, promise) = self.start(|driver, id| JsFuture::from(driver.fetch(id, &head, join(body))));
        let respond = async move {
            let response: web_sys::Response = settled(promise).await?.unchecked_into();
            let response = gloo_net::http::Response::from(response);
            let shortcut = Rc::<Shortcut>::default();
            task.link.shortcuts.borrow_mut().push((task.id, shortcut.clone()));
            Ok(HttpResponse {
                status: response.status(),
                headers: Box::new(response),
                body: task.into_chunks(),
                shortcut,
            })
        };
        respond.boxed_local()
    }

    fn call(&self, function: Handle, input: &str) -> Task<String> {
        let (task, promise) = self.start(|driver, id| JsFuture::from(driver.call(id, function.0, input)));
        let reply = async move {
            let _cancels_when_dropped = task;
            let reply: JsString = settled(promise).await?.unchecked_into();
            if reply.length() > LONGEST_REPLY {
                Err(too_long())
            } else {
                Ok(reply.as_string().unwrap_or_default())
            }
        };
        reply.boxed_local()
    }

    fn stream(&self, function: Handle, input: &str) -> Chunks {
        self.start(|driver, id| driver.stream(id, function.0, input)).0.into_chunks()
    }

    fn emit(&self, event: &Event) {
        self.events.borrow_mut().push(event);
    }
}

impl Headers for gloo_net::http::Response {
    fn get(&self, name: &str) -> Option<String> {
        self.headers().get(name)
    }

    fn date(&self, name: &str) -> Option<Millis> {
        Some(js_sys::Date::parse(&self.get(name)?)).filter(|date| date.is_finite()).map(|date| date as Millis)
    }
}

impl TaskGuard {
    fn into_chunks(self) -> Chunks {
        futures::stream::poll_fn(move |_| self.next_delivery()).boxed_local()
    }

    fn next_delivery(&self) -> Poll<Delivery> {
        let mut inbox = self.link.inbox.borrow_mut();
        let position = inbox.iter().position(|(task, _)| *task == self.id);
        position.and_then(|position| inbox.remove(position)).map_or(Poll::Pending, |(_, it)| Poll::Ready(it))
    }
}

impl Drop for TaskGuard {
    fn drop(&mut self) {
        self.link.inbox.borrow_mut().retain(|(task, _)| *task != self.id);
        self.link.shortcuts.borrow_mut().retain(|(task, _)| *task != self.id);
        if let Some(driver) = &*self.link.driver.borrow() {
            driver.release(self.id);
        }
    }
}

async fn settled(promise: Option<JsFuture>) -> std::result::Result<JsValue, Thrown> {
    let settlement = promise.ok_or_else(Thrown::default)?.await;
    settlement.map_err(|thrown| read_thrown(&thrown.as_string().unwrap_or_default()))
}

fn too_long() -> Thrown {
    let message = format!("The function ran, but what it gave is over {} MB.", LONGEST_REPLY >> 20);
    Thrown { message, code: Code::LimitExceeded.to_string(), ..Thrown::default() }
}

pub fn read_thrown(json: &str) -> Thrown {
    let document = Document::trusted(json);
    let thrown = document.root();
    Thrown {
        message: thrown.get("message").text().into_owned(),
        value: thrown.get("value").count().map(|index| Handle(index as u32)),
        contents: thrown.get("contents").is_set().then(|| thrown.get("contents").text().into_owned()),
        code: thrown.get("code").text().into_owned(),
        status: thrown.get("status").count(),
        retryable: thrown.get("retryable").is_set().then(|| thrown.get("retryable").is_true()),
        retry_after: thrown.get("retryAfterMs").decimal().and_then(|delay| delay.scaled(0)),
    }
}

fn join(pieces: &Pieces) -> Bytes {
    let body = Bytes::new(pieces.length());
    let mut written = 0;
    pieces.write(&mut |block| {
        body.set(block, written);
        written += block.len();
    });
    body
}
