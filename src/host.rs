//! What the core needs from outside.
//!
//! Dropping a task or a stream cancels it: the host aborts the request or signals the function. So an
//! abort or a time-out is nothing more than dropping a future.

use std::cell::Cell;
use std::rc::Rc;

use futures::future::LocalBoxFuture;
use futures::stream::LocalBoxStream;

use crate::error::{Code, Error, Handle};
use crate::event::Event;
use crate::json::Pieces;
use crate::json::schema::Patterns;

pub type Millis = u64;
pub type Task<T> = LocalBoxFuture<'static, Result<T, Thrown>>;
pub type Chunks = LocalBoxStream<'static, Result<Vec<u8>, Thrown>>;

/// What a context needs, even outside a run.
pub trait Environment {
    /// The time since 1970, for the record. It may jump.
    fn date(&self) -> Millis;

    fn random(&self) -> u64;
}

/// What one run needs. No method may run the caller's code before it returns.
pub trait Host: Environment + Patterns {
    /// A clock that never goes back, shared by all runs.
    fn now(&self) -> Millis;

    /// Polls the run at `time` or sooner. Each poll must ask anew.
    fn wake_at(&self, time: Millis);

    fn fetch(&self, request: HttpRequest) -> Task<HttpResponse>;

    /// Calls one of the caller's functions. Its input and its result are JSON.
    fn call(&self, function: Handle, input: &str) -> Task<String>;

    /// Calls a function that gives a series of JSON values, one to a chunk.
    fn stream(&self, function: Handle, input: &str) -> Chunks;

    /// Queues an event for the run's reader.
    fn emit(&self, event: &Event);
}

pub struct HttpRequest {
    pub method: &'static str,
    pub url: String,
    pub headers: Vec<(String, String)>,
    pub body: Pieces,
    /// The caller's own `fetch`.
    pub fetch: Option<Handle>,
}

pub struct HttpResponse {
    pub status: u16,
    pub headers: Box<dyn Headers>,
    pub body: Chunks,
    pub shortcut: Rc<Shortcut>,
}

pub trait Sink {
    /// Gives whether it wants more.
    fn take(&self, chunk: &[u8], now: Millis) -> bool;
}

/// A way for a body's chunks to reach their reader without a poll of the run, which a host is free to use.
///
/// A poll passes through every future of the run. Those are its largest functions, and a JIT compiler that finds
/// them hot spends more on them than a long reply takes to read.
#[derive(Default)]
pub struct Shortcut(Cell<Option<Rc<dyn Sink>>>);

impl Shortcut {
    pub fn open(&self, sink: Rc<dyn Sink>) {
        self.0.set(Some(sink));
    }

    pub fn close(&self) {
        self.0.take();
    }

    /// No earlier chunk may be waiting in the body.
    pub fn pass(&self, chunk: Vec<u8>, now: Millis) -> Passage {
        let Some(sink) = self.0.take() else { return Passage::ThroughBody(chunk) };
        if !sink.take(&chunk, now) {
            // The sink has its last chunk. An empty one wakes the future that waits on the body.
            return Passage::ThroughBody(Vec::new());
        }
        self.open(sink);
        Passage::Taken
    }
}

pub enum Passage {
    Taken,
    /// The body must yield this, in a poll of the run.
    ThroughBody(Vec<u8>),
}

pub trait Headers {
    fn get(&self, name: &str) -> Option<String>;

    /// The header's value as a time since 1970, if it is a date.
    fn date(&self, name: &str) -> Option<Millis>;
}

/// What the caller's code, or the network, threw.
#[derive(Debug, Clone, Default)]
pub struct Thrown {
    pub message: String,
    pub value: Option<Handle>,
    /// Every string that can be reached from the value, if the host could tell. They may quote a request.
    pub contents: Option<String>,
    /// These four are how an adapter says what kind of failure it met.
    pub code: String,
    pub status: Option<u64>,
    pub retryable: Option<bool>,
    pub retry_after: Option<Millis>,
}

impl Thrown {
    pub fn into_error(self, code: Code, place: &str) -> Error {
        let mut error = Error::new(code, self.message).prefixed(place);
        error.cause = self.value;
        error
    }
}
