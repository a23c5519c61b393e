//! Turns what a model streams into events, and records what its tries cost.

use std::rc::Rc;

use super::Agent;
use crate::context::{Body, fresh_call_id};
use crate::error::Result;
use crate::event::{Delta, Event};
use crate::json::{Partial, Writer};
use crate::model::{Model, Observer};
use crate::usage::Spend;
use crate::wire::{ChatRequest, Listener, Reply, needs_wrapper};

pub struct StepObserver<'a> {
    agent: &'a Agent,
    /// The calls that are streaming, which are not in the tree yet.
    calls: Vec<(String, Partial)>,
    /// Follows the text, if that is the output and the reader wants it as it grows.
    output: Option<Partial>,
    /// Those of the latest delta.
    edits: Writer,
    /// A summary is no step, so the reader is not shown its tries.
    is_silent: bool,
}

impl<'a> StepObserver<'a> {
    pub fn new(agent: &'a Agent) -> Self {
        Self { agent, calls: Vec::new(), output: None, edits: Writer::default(), is_silent: false }
    }

    pub fn silent(agent: &'a Agent) -> Self {
        let mut observer = Self::new(agent);
        observer.is_silent = true;
        observer
    }

    fn release_calls(&mut self) {
        let calls = std::mem::take(&mut self.calls);
        let mut streaming = self.agent.desk.session.streaming_calls.borrow_mut();
        streaming.retain(|id| calls.iter().all(|(own, _)| own != id));
    }

    fn edits(&mut self, delta: Delta) -> Option<&str> {
        let (partial, text) = match delta {
            Delta::Text(text) => (self.output.as_mut()?, text),
            Delta::Args { id, text, .. } => {
                (&mut self.calls.iter_mut().find(|(other, _)| other == id)?.1, text)
            }
            Delta::Reasoning(_) => return None,
        };
        self.edits.clear();
        self.edits.array(|edits| partial.push(text, edits));
        Some(self.edits.text())
    }
}

impl Listener for StepObserver<'_> {
    fn delta(&mut self, delta: Delta) {
        if self.is_silent {
            return;
        }
        let agent = self.agent;
        let edits = if agent.settings.partials { self.edits(delta) } else { None };
        agent.desk.emit(&Event::Delta(delta, edits));
    }

    fn call_id(&mut self, given: &str) -> String {
        let session = &self.agent.desk.session;
        let is_taken = session.context.borrow().has_call(given)
            || session.streaming_calls.borrow().iter().any(|id| id == given);
        let id =
            if given.is_empty() || is_taken { fresh_call_id(session.host.random()) } else { given.into() };
        session.streaming_calls.borrow_mut().push(id.clone());
        self.calls.push((id.clone(), Partial::default()));
        id
    }
}

impl Observer for StepObserver<'_> {
    fn begin(&mut self, model: &Model, request: &ChatRequest) {
        self.agent.desk.trace_request(model, request);
        self.release_calls();
        let schema = self.agent.settings.output.as_ref().filter(|_| self.agent.settings.partials);
        self.output = schema.map(|schema| Partial::new(model.wraps_output() && needs_wrapper(&schema.json)));
    }

    fn end(&mut self, outcome: &Result<Reply>, reported: Option<Spend>) {
        self.agent.desk.trace_reply(outcome, reported);
    }

    fn waste(&mut self, spend: Spend) {
        self.agent.desk.record(Body::Spend(Rc::new(spend)));
    }

    fn withdraw(&mut self, retry: &Event) {
        if !self.is_silent {
            self.agent.desk.emit(retry);
        }
    }
}

impl Drop for StepObserver<'_> {
    fn drop(&mut self) {
        self.release_calls();
    }
}
