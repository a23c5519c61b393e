//! Drives runs, as the JavaScript driver does.

use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use agentfold::agent::{self, Session, Settings};
use agentfold::error::{Error, Result};
use agentfold::history::SharedHistory;
use agentfold::json;
use futures::future::LocalBoxFuture;
use futures::{FutureExt, TryFutureExt};
use serde_json::{Value, json};

use super::World;
use super::host::SimHost;

pub struct Run {
    pub session: Rc<Session>,
    pub context: SharedHistory,
    host: Rc<SimHost>,
    future: LocalBoxFuture<'static, Result<String>>,
    outcome: Option<Result<String>>,
}

impl World {
    /// Runs an agent on a new context, to its end.
    pub fn run(&self, agent: Value, input: impl Into<Value>) -> Run {
        self.start(agent, input, &self.context()).finish()
    }

    pub fn start(&self, agent: Value, input: impl Into<Value>, context: &SharedHistory) -> Run {
        self.begin(agent, json!({ "input": input.into() }), context)
    }

    /// `how` is `{ input }` or `{ resume }`, and may have a `store`.
    pub fn begin(&self, agent: Value, how: Value, context: &SharedHistory) -> Run {
        self.begin_with(&options_of(agent), &how, context)
    }

    /// As `begin`, with the options as the core reads them.
    pub fn begin_with(&self, options: &str, how: &Value, context: &SharedHistory) -> Run {
        self.launch(context, |session| {
            Ok(agent::launch(session, options, &how.to_string())?.map_ok(json::encode).boxed_local())
        })
    }

    /// Stores what was written outside a run, as `AgentContext.save` does.
    pub fn save(&self, store: &Value, context: &SharedHistory) -> Run {
        self.launch(context, |session| {
            session.claim(json::Document::trusted(&store.to_string()).root())?;
            let session = session.clone();
            Ok(async move { session.save().await.map(|()| json::encode(true)) }.boxed_local())
        })
    }

    pub fn embed(&self, agent: Value, texts: &[String]) -> Run {
        let run = self.launch(&self.context(), |session| {
            Ok(agent::embed(session.clone(), Settings::parse(&options_of(agent))?, texts.to_vec())
                .map_ok(json::encode)
                .boxed_local())
        });
        run.finish()
    }

    fn launch(
        &self,
        context: &SharedHistory,
        begin: impl FnOnce(&Rc<Session>) -> Result<LocalBoxFuture<'static, Result<String>>>,
    ) -> Run {
        let host = Rc::new(SimHost { world: self.clone(), events: Default::default() });
        let session = Session::new(host.clone(), context.clone());
        let future = begin(&session).unwrap_or_else(|error| async { Err(error) }.boxed_local());
        Run { session, context: context.clone(), host, future, outcome: None }
    }

    pub fn finish_all(&self, runs: &mut [Run]) {
        while runs.iter_mut().map(Run::poll).filter(|&has_ended| !has_ended).count() > 0 {
            self.advance();
        }
    }
}

impl Run {
    /// Whether the run has ended.
    pub fn poll(&mut self) -> bool {
        if self.outcome.is_none()
            && let Poll::Ready(outcome) = self.future.poll_unpin(&mut Context::from_waker(Waker::noop()))
        {
            self.outcome = Some(outcome);
        }
        self.outcome.is_some()
    }

    /// Runs until `is_reached` holds after a poll, and tells whether it did before the end.
    pub fn until(&mut self, is_reached: impl Fn(&Self) -> bool) -> bool {
        while !self.poll() {
            if is_reached(self) {
                return true;
            }
            self.host.world.advance();
        }
        false
    }

    pub fn until_event(&mut self, kind: &str) {
        assert!(self.until(|run| !run.events_of(kind).is_empty()), "the run ended before {kind}");
    }

    pub fn finish(mut self) -> Self {
        self.until(|_| false);
        self
    }

    pub fn result(&self) -> Value {
        serde_json::from_str(self.outcome.as_ref().unwrap().as_ref().unwrap()).unwrap()
    }

    pub fn failure(&self) -> Option<Error> {
        self.outcome.clone().unwrap().err()
    }

    pub fn error(&self) -> Error {
        self.outcome.clone().unwrap().unwrap_err()
    }

    pub fn events(&self) -> Vec<Value> {
        self.host.events.borrow().clone()
    }

    /// The events since this was last called.
    pub fn take_events(&self) -> Vec<Value> {
        self.host.events.take()
    }

    pub fn event_types(&self) -> Vec<String> {
        self.events().iter().map(|event| event["type"].as_str().unwrap().to_owned()).collect()
    }

    pub fn events_of(&self, kind: &str) -> Vec<Value> {
        self.host.events.borrow().iter().filter(|event| event["type"] == kind).cloned().collect()
    }

    /// The contents of the events of one kind, joined.
    pub fn streamed(&self, kind: &str) -> String {
        self.events_of(kind).iter().map(|event| event["content"].as_str().unwrap()).collect()
    }

    pub fn messages(&self) -> Vec<Value> {
        messages(&self.context)
    }

    /// The text of each tool message.
    pub fn results(&self) -> Vec<String> {
        let results = self.messages().into_iter().filter(|message| message["role"] == "tool");
        results.map(|message| message["content"].as_str().unwrap().to_owned()).collect()
    }
}

fn options_of(agent: Value) -> String {
    if agent.get("workflow").is_some() { agent } else { json!({ "agent": agent }) }.to_string()
}

pub fn messages(context: &SharedHistory) -> Vec<Value> {
    serde_json::from_str(&json::encode(context.borrow().branch().messages().as_slice())).unwrap()
}
