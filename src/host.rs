//! What the core needs from outside.
//!
//! Dropping a task or a stream cancels it: the host aborts the request or signals the function. So an
//! abort or a time-out is nothing more than dropping a future.

use std::rc::Rc;

use futures::future::LocalBoxFuture;
use futures::stream::LocalBoxStream;

use crate::error::{Code, Error, Handle};
use crate::event::Event;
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
    /// To be joined by the host: Wasm memory never shrinks, so a whole history is not copied within it.
    pub body: Vec<Rc<str>>,
    /// The caller's own `fetch`.
    pub fetch: Option<Handle>,
}

pub struct HttpResponse {
    pub status: u16,
    pub headers: Box<dyn Headers>,
    pub body: Chunks,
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
