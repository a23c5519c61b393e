//! The host and the bridge, over a world.

use std::rc::Rc;

use agentfold::internals::Environment;
use agentfold::internals::js::{Bridge, Callback, OnValue, Senders, Task};
use agentfold::internals::json::schema::Patterns;
use agentfold::{Code, Error, Host, HttpRequest, Millis, ResponseSink, Result, async_trait};
use futures::{FutureExt, TryFutureExt};
use serde_json::Value;

use super::{Callable, Function, Sender, World};

/// 2026-01-01, so that dates and the clock cannot be mistaken for each other.
pub const EPOCH: Millis = 1_767_225_600_000;

/// ECMAScript's regular expressions, in Rust.
pub struct Regress;

impl Patterns for Regress {
    fn matches(&self, pattern: &str, text: &str) -> Option<bool> {
        let regex =
            regress::Regex::with_flags(pattern, "u").or_else(|_| regress::Regex::new(pattern)).ok()?;
        Some(regex.find(text).is_some())
    }
}

impl Environment for World {
    fn date(&self) -> Millis {
        Host::date(self)
    }

    fn random(&self) -> u64 {
        Host::random(self)
    }
}

#[async_trait(?Send)]
impl Host for World {
    /// A model without a `fetch` of its own reaches the provider that was made last.
    async fn fetch(&self, request: HttpRequest, sink: Rc<dyn ResponseSink>) -> Result<()> {
        let last = self.0.callables.borrow().iter().rposition(|it| matches!(it, Callable::Fetch(_)));
        let function = Callback { index: last.expect("a provider") as u64, table: None };
        let outcome =
            Bridge::fetch(self, Senders { fetch: Some(function), transport: None }, request, sink).await;
        outcome.map_err(|thrown| Error::new(Code::Network, thrown.message))
    }

    async fn sleep_until(&self, time: Millis) {
        self.0.clock.sleep_until(time).await;
    }

    fn now(&self) -> Millis {
        self.0.clock.now()
    }

    fn date(&self) -> Millis {
        EPOCH + self.now()
    }

    fn random(&self) -> u64 {
        self.0.random.borrow_mut().u64(..)
    }

    fn matches(&self, pattern: &str, text: &str) -> Option<bool> {
        Regress.matches(pattern, text)
    }

    /// A test polls its runs one by one, so a wake-up from another run waits for the clock's next stop.
    fn isolates_runs(&self) -> bool {
        self.0.isolates_runs.get()
    }

    /// Dates are the host's to parse, so here they are written `date 1767225600000`.
    fn parse_date(&self, text: &str) -> Option<Millis> {
        text.strip_prefix("date ")?.parse().ok()
    }
}

impl World {
    fn function_at(&self, callback: Callback) -> Function {
        let index = callback.table.unwrap_or(callback.index);
        match &self.0.callables.borrow()[index as usize] {
            Callable::Function(function) => function.clone(),
            _ => panic!("a fetch or a sender was called as a plain function"),
        }
    }

    fn sender_at(&self, callback: Callback) -> Option<Sender> {
        match &self.0.callables.borrow()[callback.table.unwrap_or(callback.index) as usize] {
            Callable::Sender(sender) => Some(sender.clone()),
            _ => None,
        }
    }
}

impl Bridge for World {
    /// What the function returns under `$sent` is sent ahead of the rest.
    fn call(&self, function: Callback, input: &str, on_value: Option<OnValue>) -> Task<String> {
        if let Some(sender) = self.sender_at(function) {
            let reply = sender(serde_json::from_str(input).unwrap(), on_value.expect("a listener"));
            return reply.map_ok(|reply| reply.to_string()).boxed_local();
        }
        let reply = self.function_at(function)(serde_json::from_str(input).unwrap());
        let deliver = async move {
            let reply = reply.await?;
            for value in reply["$sent"].as_array().into_iter().flatten() {
                on_value.as_ref().expect("a listener")(value.to_string().as_bytes());
            }
            Ok(reply.to_string())
        };
        deliver.boxed_local()
    }

    /// The function returns its values as an array.
    fn stream(&self, function: Callback, input: &str, on_value: OnValue) -> Task<()> {
        if let Some(sender) = self.sender_at(function) {
            return sender(serde_json::from_str(input).unwrap(), on_value).map_ok(drop).boxed_local();
        }
        let reply = self.function_at(function)(serde_json::from_str(input).unwrap());
        let deliver = async move {
            for value in reply.await?.as_array().unwrap() {
                if !on_value(value.to_string().as_bytes()) {
                    break;
                }
            }
            Ok(())
        };
        deliver.boxed_local()
    }

    fn fetch(&self, senders: Senders, request: HttpRequest, sink: Rc<dyn ResponseSink>) -> Task<()> {
        match &self.0.callables.borrow()[senders.transport.or(senders.fetch).unwrap().index as usize] {
            Callable::Fetch(provider) => provider.clone().respond(request, sink).boxed_local(),
            _ => panic!("a function was called as a fetch"),
        }
    }

    /// A shared definition's key is the index of the function that describes it.
    fn describe(&self, function: Callback) -> Result<String> {
        let description = self.function_at(function)(Value::Null).now_or_never();
        Ok(description.expect("a description at once").unwrap().to_string())
    }
}
