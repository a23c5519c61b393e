//! Tells the reader of a request's tries, and records what they cost.

use std::rc::Rc;

use super::Agent;
use super::relay::{Relay, Shown};
use crate::error::Result;
use crate::event::Event;
use crate::history::EntryKind;
use crate::json::Partial;
use crate::model::{Model, Observer};
use crate::usage::Spend;
use crate::wire::{ChatRequest, Listener, Reply, needs_wrapper};

pub struct StepObserver<'a> {
    agent: &'a Agent,
    /// A summary is no step, so the reader is not shown its tries.
    is_silent: bool,
}

impl<'a> StepObserver<'a> {
    pub fn new(agent: &'a Agent) -> Self {
        Self { agent, is_silent: false }
    }

    pub fn silent(agent: &'a Agent) -> Self {
        Self { agent, is_silent: true }
    }
}

impl Observer for StepObserver<'_> {
    fn begin(&self, model: &Model, request: &ChatRequest) -> Box<dyn Listener> {
        let Agent { desk, settings, .. } = self.agent;
        desk.trace_request(model, request);
        let shown = if self.is_silent {
            Shown::Nothing
        } else if settings.partials {
            let is_wrapped =
                settings.output.as_ref().map(|it| model.wraps_output() && needs_wrapper(&it.json));
            Shown::Partials { output: is_wrapped.map(Partial::new) }
        } else {
            Shown::Deltas
        };
        Box::new(Relay::new(desk.clone(), shown))
    }

    fn end(&self, outcome: &Result<Reply>, reported: Option<Spend>) {
        self.agent.desk.trace_reply(outcome, reported);
    }

    fn waste(&self, spend: Spend) {
        self.agent.desk.record(EntryKind::Spend(Rc::new(spend)));
    }

    fn withdraw(&self, retry: &Event) {
        if !self.is_silent {
            self.agent.desk.emit(retry);
        }
    }
}
