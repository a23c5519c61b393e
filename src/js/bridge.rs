//! The way to the caller's functions.
//!
//! A tool or a model is read once and shared by many runs, but each call must go through the driver of the run that
//! makes it. So the run that is being polled is the current one, as a task is in an async runtime.

use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use serde::Deserialize;

use crate::error::{Code, Error, Result};
use crate::host::{HttpRequest, Millis, ResponseSink};
use crate::json::Document;
use crate::message::read_response_name;
use crate::wait;

thread_local! {
    static CURRENT: RefCell<Option<Rc<dyn Bridge>>> = const { RefCell::new(None) };
}

/// Work in JavaScript. Dropping it aborts the signal that the function was given.
pub type Task<T> = LocalBoxFuture<'static, std::result::Result<T, Thrown>>;

/// Takes one JSON value of a series, and returns whether it wants more.
pub type OnValue = Rc<dyn Fn(&[u8]) -> bool>;

/// The caller's functions that a request goes through.
#[derive(Clone, Copy, Default)]
pub struct Senders {
    pub fetch: Option<Callback>,
    pub transport: Option<Callback>,
}

/// One run's way to JavaScript. No method may run the caller's code before it returns.
pub trait Bridge {
    /// The function's input and its result are JSON. `on_value` takes what it sends before that result.
    fn call(&self, function: Callback, input: &str, on_value: Option<OnValue>) -> Task<String>;

    /// Calls a function that gives a series of JSON values.
    fn stream(&self, function: Callback, input: &str, on_value: OnValue) -> Task<()>;

    /// As [`Host::fetch`](crate::Host::fetch), through those of `senders` that there are.
    fn fetch(&self, senders: Senders, request: HttpRequest, sink: Rc<dyn ResponseSink>) -> Task<()>;

    /// Calls one of the package's own functions, which gives the JSON of a definition at once.
    fn describe(&self, function: Callback) -> Result<String>;
}

/// Makes `bridge` the current one while `action` runs.
pub fn with_bridge<T>(bridge: Rc<dyn Bridge>, action: impl FnOnce() -> T) -> T {
    let outer = CURRENT.replace(Some(bridge));
    let output = action();
    CURRENT.set(outer);
    output
}

fn current() -> Result<Rc<dyn Bridge>> {
    CURRENT
        .with_borrow(Clone::clone)
        .ok_or_else(|| Error::new(Code::Internal, "JavaScript was needed outside a run"))
}

fn start<T: 'static>(begin: impl FnOnce(&dyn Bridge) -> Task<T>) -> Task<T> {
    match current() {
        Ok(bridge) => begin(&*bridge),
        Err(error) => std::future::ready(Err(Thrown::with_message(error.message()))).boxed_local(),
    }
}

/// A JavaScript function, by its place in a table.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename = "a function")]
pub struct Callback {
    #[serde(rename = "$function")]
    pub index: u64,
    /// The key of the shared definition whose table it is in. Without one, it is in the run's own table.
    #[serde(rename = "$of")]
    pub table: Option<u64>,
}

impl Callback {
    pub(super) fn call(self, input: &str) -> Task<String> {
        self.call_and_listen(input, None)
    }

    pub(super) fn call_and_listen(self, input: &str, on_value: Option<OnValue>) -> Task<String> {
        start(|bridge| bridge.call(self, input, on_value))
    }

    /// As `call`, with its outcome passed through `read`.
    pub(super) fn ask<T: 'static>(
        self,
        input: &str,
        read: impl Fn(std::result::Result<String, Thrown>) -> T + 'static,
    ) -> LocalBoxFuture<'static, T> {
        wait::map(self.call(input), read).boxed_local()
    }

    /// As `call`, with a throw as a `HookFailed` error that says "`name` threw".
    pub(super) fn call_hook(
        self,
        name: &'static str,
        input: &str,
    ) -> LocalBoxFuture<'static, Result<String>> {
        self.ask(input, |reply| reply.map_err(|thrown| thrown.into_hook_error(name)))
    }

    pub(super) fn stream(self, input: &str, on_value: OnValue) -> Task<()> {
        start(|bridge| bridge.stream(self, input, on_value))
    }

    pub(super) fn describe(self) -> Result<String> {
        current()?.describe(self)
    }
}

pub(super) fn fetch(
    senders: Senders,
    request: HttpRequest,
    sink: Rc<dyn ResponseSink>,
) -> LocalBoxFuture<'static, Result<()>> {
    let transfer = start(|bridge| bridge.fetch(senders, request, sink));
    wait::map(transfer, |outcome| outcome.map_err(Thrown::into_network_error)).boxed_local()
}

/// What the caller's code, or the network, threw.
#[derive(Debug, Clone, Default)]
pub struct Thrown {
    pub message: String,
    /// Its index in the run's table.
    pub value: Option<u64>,
    /// Every string that can be reached from the value, if it came of a request and could be read.
    pub contents: Option<String>,
    /// These four are how an adapter says what kind of failure it met.
    pub code: String,
    pub status: Option<u64>,
    pub retryable: Option<bool>,
    pub retry_after: Option<Millis>,
    /// The model that failed, if the value is an `AgentError` that names one.
    pub model: Option<String>,
    pub request_id: Option<String>,
}

impl Thrown {
    pub fn with_message(message: &str) -> Self {
        Self { message: message.to_owned(), ..Self::default() }
    }

    /// Anything can be thrown, so a field of the wrong kind is passed over, where serde would refuse it.
    pub(super) fn parse(json: &str) -> Self {
        let document = Document::trusted(json);
        let thrown = document.root();
        let text = |key| thrown.get(key).is_set().then(|| thrown.get(key).text().into_owned());
        Self {
            message: text("message").unwrap_or_default(),
            value: thrown.get("value").count(),
            contents: text("contents"),
            code: text("code").unwrap_or_default(),
            status: thrown.get("status").count(),
            retryable: thrown.get("retryable").is_set().then(|| thrown.get("retryable").is_true()),
            retry_after: thrown.get("retryAfterMs").decimal().and_then(|delay| delay.scaled(0)),
            model: text("model"),
            request_id: read_response_name(thrown.get("requestId")),
        }
    }

    pub(super) fn into_error(self, code: Code) -> Error {
        let error = Error::new(code, self.message);
        match self.value {
            Some(index) => {
                error.with_cause(ThrownValue { index, contents: self.contents.unwrap_or_default() })
            }
            None => error,
        }
    }

    pub(super) fn into_hook_error(self, name: &str) -> Error {
        self.into_error(Code::HookFailed).prefixed(&format!("{name} threw"))
    }

    fn into_network_error(self) -> Error {
        // A caller's `fetch` may know better, as a replay that has no such request does. So may a transport.
        let known =
            Code::of_model(&self.code).or(Code::named(&self.code).filter(|&it| it == Code::InvalidConfig));
        let (code, retryable) = (known.unwrap_or(Code::Network), self.retryable);
        // What could not be read cannot be searched for keys, so it is not kept.
        let error = Self { value: self.value.filter(|_| self.contents.is_some()), ..self }.into_error(code);
        let is_retryable = retryable.unwrap_or(error.is_retryable());
        error.with_retryable(is_retryable)
    }
}

/// An error's `cause`. It prints as all that a logger could get out of the value.
#[derive(thiserror::Error)]
#[error("{contents}")]
pub(super) struct ThrownValue {
    pub index: u64,
    contents: String,
}

impl fmt::Debug for ThrownValue {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.contents)
    }
}
