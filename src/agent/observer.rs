//! Turns a request's attempts, and what they stream, into events, and records what the failed ones cost.

use std::rc::Rc;

use super::config::AgentConfig;
use crate::error::Result;
use crate::event::{Delta, Event, Trace, Warning};
use crate::history::EntryKind;
use crate::json::{Partial, Writer};
use crate::message::{Message, Role, SharedMessage};
use crate::model::{Model, Observer};
use crate::run::LaneRun;
use crate::usage::Spend;
use crate::wire::{ChatRequest, DraftDelta, Listener, Reply, needs_wrapper};

pub struct StepObserver<'a> {
    run: &'a LaneRun,
    /// `None` for a summary, which is no step, so the reader is shown nothing of it.
    config: Option<&'a AgentConfig>,
}

impl<'a> StepObserver<'a> {
    pub fn for_step(run: &'a LaneRun, config: &'a AgentConfig) -> Self {
        Self { run, config: Some(config) }
    }

    pub fn for_summary(run: &'a LaneRun) -> Self {
        Self { run, config: None }
    }
}

impl Observer for StepObserver<'_> {
    fn is_over_budget(&self) -> bool {
        self.run.is_over_budget()
    }

    fn begin(&self, model: &Model, request: &ChatRequest) -> Box<dyn Listener> {
        self.run.trace(|has_content| Trace::RequestStart {
            model: model.identity(),
            messages: has_content.then(|| request.messages.clone()),
        });
        let shown = match self.config {
            None => Shown::Nothing,
            Some(config) if config.has_partials => {
                let is_wrapped =
                    config.output.as_ref().map(|it| model.wraps_output() && needs_wrapper(it.json()));
                Shown::Partials { output: is_wrapped.map(Partial::new) }
            }
            Some(_) => Shown::Deltas,
        };
        Box::new(DeltaEmitter {
            run: self.run.clone(),
            model: model.id().to_owned(),
            shown,
            calls: Vec::new(),
        })
    }

    fn end(&self, outcome: &Result<Reply>, reported: Option<Spend>) {
        self.run.trace(|has_content| {
            let reply = outcome.as_ref().ok().filter(|_| has_content);
            Trace::RequestEnd {
                usage: reported.map(|spend| spend.usage),
                finish: outcome.as_ref().map(|reply| reply.finish).map_err(Clone::clone),
                message: reply
                    .map(|reply| SharedMessage::new(Message::new(Role::Assistant(reply.message.clone())))),
            }
        });
        if let (Err(_), Some(spend)) = (outcome, reported) {
            self.run.record(EntryKind::Spend(Rc::new(spend)));
        }
    }

    fn retry(&self, event: Event) {
        if self.config.is_some() {
            self.run.emit(event);
        }
    }
}

enum Shown {
    Nothing,
    Deltas,
    /// The deltas, with edits for the arguments of calls, and for the text if that is the output.
    Partials {
        output: Option<Partial>,
    },
}

/// Listens to one attempt.
struct DeltaEmitter {
    run: LaneRun,
    model: String,
    shown: Shown,
    /// The calls that are streaming, by id.
    calls: Vec<(String, Partial)>,
}

impl Listener for DeltaEmitter {
    fn delta(&mut self, delta: DraftDelta) {
        let partial = match (&mut self.shown, delta) {
            (Shown::Nothing, _) => return,
            (Shown::Partials { output }, DraftDelta::Text(_)) => output.as_mut(),
            (Shown::Partials { .. }, DraftDelta::Args { id, .. }) => {
                self.calls.iter_mut().rev().find(|(other, _)| other == id).map(|(_, partial)| partial)
            }
            _ => None,
        };
        self.run.emit(match delta {
            DraftDelta::Text(text) => Event::TextDelta(to_delta(text, partial)),
            DraftDelta::Reasoning(text) => Event::ReasoningDelta(to_delta(text, None)),
            DraftDelta::Args { id, name, text } => Event::ToolArgsDelta {
                id: id.to_owned(),
                name: name.to_owned(),
                delta: to_delta(text, partial),
            },
        });
    }

    fn warning(&mut self, warning: Warning) {
        self.run.warn(warning, &self.model);
    }

    fn call_id(&mut self, given: &str) -> String {
        let id = self.run.state().reserve_call_id(given);
        self.calls.push((id.clone(), Partial::default()));
        id
    }
}

impl Drop for DeltaEmitter {
    /// A reply with calls enters the history in the poll that ends its attempt, so no other can take the freed ids.
    fn drop(&mut self) {
        self.calls.iter().for_each(|(id, _)| self.run.state().free_call_id(id));
    }
}

fn to_delta(text: &str, partial: Option<&mut Partial>) -> Delta {
    let edits = partial.map(|partial| {
        let mut edits = Writer::with_capacity(text.len() + 32);
        edits.array(|edits| partial.push(text, edits));
        edits.finish()
    });
    Delta { text: text.to_owned(), edits }
}
