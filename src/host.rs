//! What the core needs from outside: HTTP, a clock and randomness.
//!
//! Dropping a future cancels its work. So an abort or a time-out is nothing more than a drop.

use std::rc::Rc;

use async_trait::async_trait;
use futures::future::LocalBoxFuture;

use crate::error::Result;
use crate::json::Pieces;
use crate::json::schema::Patterns;

/// A time or a duration, in milliseconds.
pub type Millis = u64;

/// One of the caller's functions, where a trait would have a single method.
pub type AsyncFn<Input, Output> = Rc<dyn Fn(Input) -> LocalBoxFuture<'static, Result<Output>>>;

/// The platform that an agent runs on. In a browser, use `WebHost`.
#[async_trait(?Send)]
pub trait Host {
    /// Sends the request, and passes the response to `sink`: first its head, then each chunk as it arrives.
    ///
    /// Return when the body ends, or when `sink` wants no more. Do not follow a redirect, which would carry the key
    /// to another address. Report a broken connection with [`Code::Network`](crate::Code::Network).
    async fn fetch(&self, request: HttpRequest, sink: Rc<dyn ResponseSink>) -> Result<()>;

    /// Returns once [`now`](Self::now) has reached `time`.
    async fn sleep_until(&self, time: Millis);

    /// A clock that never goes back. All runs of a thread must read the same one.
    fn now(&self) -> Millis;

    /// The time since 1970, which the history records. It may jump.
    fn date(&self) -> Millis;

    /// A random number for ids, which must be distinct and need not be secret.
    fn random(&self) -> u64;

    /// Whether a JSON Schema's `pattern` matches `text`. `None` if it is no ECMAScript regular expression.
    fn matches(&self, pattern: &str, text: &str) -> Option<bool>;

    /// Parses the date in a `Retry-After` header, as the time since 1970. By default such a header is ignored.
    fn parse_date(&self, _text: &str) -> Option<Millis> {
        None
    }

    /// Return `true` if a run is not polled when another run wakes it, as between two requests of a Cloudflare Worker.
    /// A run that waits for a model's slot then looks for it on a short timer.
    fn isolates_runs(&self) -> bool {
        false
    }
}

/// A request for a [`Host`] to send.
pub struct HttpRequest {
    /// `"POST"` or `"GET"`.
    pub method: &'static str,
    /// It may hold a key, so do not log it.
    pub url: String,
    /// Names in lower case, with their values.
    pub headers: Vec<(String, String)>,
    pub(crate) body: Pieces,
    /// The id of the reply that a transport is to pick up, where it would otherwise ask for a new one.
    pub(crate) resume_id: Option<String>,
}

impl HttpRequest {
    /// The body, which is JSON. It is empty for a GET.
    pub fn body(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.body.length());
        self.body.write(&mut |block| bytes.extend_from_slice(block));
        bytes
    }
}

/// Takes a response from a [`Host`].
///
/// A chunk is decoded, and its events are queued, within the call that passes it. Only a reader that waits for
/// those events is woken.
pub trait ResponseSink {
    /// Takes the status, and a function that gives a header's value by its name in lower case.
    fn head(&self, status: u16, header: &dyn Fn(&str) -> Option<String>);

    /// Takes the next piece of the body. Returns whether it wants more.
    fn chunk(&self, bytes: &[u8]) -> bool;
}

/// The part of a host that a history needs, in a run or outside one.
pub trait Environment {
    fn date(&self) -> Millis;

    fn random(&self) -> u64;
}

impl Environment for Rc<dyn Host> {
    fn date(&self) -> Millis {
        Host::date(&**self)
    }

    fn random(&self) -> u64 {
        Host::random(&**self)
    }
}

impl Patterns for Rc<dyn Host> {
    fn matches(&self, pattern: &str, text: &str) -> Option<bool> {
        Host::matches(&**self, pattern, text)
    }
}
