//! The host traits, over a world.

use std::cell::RefCell;

use agentfold::error::Handle;
use agentfold::event::Event;
use agentfold::host::{Chunks, Environment, Host, HttpRequest, HttpResponse, Millis, Task};
use agentfold::json;
use agentfold::json::schema::Patterns;
use futures::{FutureExt, StreamExt, stream};
use serde_json::Value;

use super::{Callable, Function, World};

/// 2026-01-01, so that dates and the clock cannot be mistaken for each other.
pub const EPOCH: Millis = 1_767_225_600_000;

pub struct SimHost {
    pub world: World,
    pub events: RefCell<Vec<Value>>,
}

/// ECMAScript's regular expressions, in Rust.
pub struct Regress;

impl Patterns for Regress {
    fn matches(&self, pattern: &str, text: &str) -> Option<bool> {
        let regex =
            regress::Regex::with_flags(pattern, "u").or_else(|_| regress::Regex::new(pattern)).ok()?;
        Some(regex.find(text).is_some())
    }
}

impl Patterns for SimHost {
    fn matches(&self, pattern: &str, text: &str) -> Option<bool> {
        Regress.matches(pattern, text)
    }
}

impl Environment for World {
    fn date(&self) -> Millis {
        EPOCH + self.now()
    }

    fn random(&self) -> u64 {
        self.0.random.borrow_mut().u64(..)
    }
}

impl Environment for SimHost {
    fn date(&self) -> Millis {
        self.world.date()
    }

    fn random(&self) -> u64 {
        self.world.random()
    }
}

impl SimHost {
    fn function(&self, handle: Handle) -> Function {
        match &self.world.0.callables.borrow()[handle.0 as usize] {
            Callable::Function(function) => function.clone(),
            Callable::Fetch(_) => panic!("a fetch was called as a function"),
        }
    }
}

impl Host for SimHost {
    fn now(&self) -> Millis {
        self.world.now()
    }

    fn wake_at(&self, time: Millis) {
        self.world.wake_at(time);
    }

    fn fetch(&self, request: HttpRequest) -> Task<HttpResponse> {
        match &self.world.0.callables.borrow()[request.fetch.unwrap().0 as usize] {
            Callable::Fetch(provider) => provider.clone().respond(request).boxed_local(),
            Callable::Function(_) => panic!("a function was called as a fetch"),
        }
    }

    fn call(&self, function: Handle, input: &str) -> Task<String> {
        let reply = self.function(function)(serde_json::from_str(input).unwrap());
        async move { Ok(reply.await?.to_string()) }.boxed_local()
    }

    /// The function returns its chunks as an array.
    fn stream(&self, function: Handle, input: &str) -> Chunks {
        let reply = self.function(function)(serde_json::from_str(input).unwrap());
        let chunks = reply.map(|reply| match reply {
            Ok(chunks) => {
                chunks.as_array().unwrap().iter().map(|it| Ok(it.to_string().into_bytes())).collect()
            }
            Err(thrown) => vec![Err(thrown)],
        });
        chunks.map(stream::iter).flatten_stream().boxed_local()
    }

    fn emit(&self, event: &Event) {
        self.events.borrow_mut().push(serde_json::from_str(&json::encode(event)).unwrap());
    }
}
