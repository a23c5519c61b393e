//! Turns what one attempt streams into events.

use std::cell::RefCell;
use std::rc::Rc;

use super::background::BackgroundRequest;
use super::config::AgentConfig;
use crate::event::{Delta, Event, Warning};
use crate::json::{Partial, Writer};
use crate::message::ProviderCall;
use crate::model::Model;
use crate::run::LaneRun;
use crate::wait::TextQueue;
use crate::wire::{DraftDelta, Listener, needs_wrapper};

/// The answer's text as the reader gets it, which is after any transform.
pub struct ShownText {
    run: LaneRun,
    /// With `partials`, follows the output.
    output: RefCell<Option<Partial>>,
    /// All of it so far, where that is needed.
    kept: Option<RefCell<String>>,
}

impl ShownText {
    pub fn new(run: &LaneRun, config: &AgentConfig, model: &Model, is_kept: bool) -> Rc<Self> {
        let schema = config.output.as_ref().filter(|_| config.has_partials);
        let output = schema.map(|schema| Partial::new(model.wraps_output() && needs_wrapper(schema.json())));
        Rc::new(Self { run: run.clone(), output: RefCell::new(output), kept: is_kept.then(RefCell::default) })
    }

    pub fn push(&self, text: &str) {
        if let Some(kept) = &self.kept {
            kept.borrow_mut().push_str(text);
        }
        self.run.emit(Event::TextDelta(to_delta(text, self.output.borrow_mut().as_mut())));
    }

    pub fn take(&self) -> String {
        self.kept.as_ref().map(RefCell::take).unwrap_or_default()
    }
}

/// The ids of a reply's calls. They are taken until this is dropped, in the poll in which the reply enters the history.
pub struct ReservedCallIds {
    run: LaneRun,
    ids: RefCell<Vec<String>>,
}

impl ReservedCallIds {
    pub fn new(run: &LaneRun) -> Rc<Self> {
        Rc::new(Self { run: run.clone(), ids: RefCell::default() })
    }

    fn reserve(&self, given: &str) -> String {
        let id = self.run.state().reserve_call_id(given);
        self.ids.borrow_mut().push(id.clone());
        id
    }
}

impl Drop for ReservedCallIds {
    fn drop(&mut self) {
        self.ids.get_mut().iter().for_each(|id| self.run.state().free_call_id(id));
    }
}

/// Where the model's text goes.
pub enum TextTarget {
    /// It is a summary, of which the reader is shown nothing.
    Nowhere,
    Reader(Rc<ShownText>),
    Transform(Rc<TextQueue>),
}

/// Listens to one attempt.
pub struct DeltaEmitter {
    run: LaneRun,
    model: String,
    target: TextTarget,
    has_partials: bool,
    ids: Rc<ReservedCallIds>,
    background: Option<Rc<BackgroundRequest>>,
    /// The calls that are streaming, by id.
    calls: Vec<(String, Partial)>,
}

impl DeltaEmitter {
    pub fn new(
        run: &LaneRun,
        model: &Model,
        target: TextTarget,
        has_partials: bool,
        ids: Rc<ReservedCallIds>,
        background: Option<Rc<BackgroundRequest>>,
    ) -> Self {
        Self {
            run: run.clone(),
            model: model.id().to_owned(),
            target,
            has_partials,
            ids,
            background,
            calls: Vec::new(),
        }
    }
}

impl Listener for DeltaEmitter {
    fn delta(&mut self, delta: DraftDelta) {
        match (&self.target, delta) {
            (TextTarget::Nowhere, _) => {}
            (TextTarget::Reader(shown), DraftDelta::Text(text)) => shown.push(text),
            (TextTarget::Transform(input), DraftDelta::Text(text)) => input.push(text.to_owned()),
            (_, DraftDelta::Reasoning(text)) => self.run.emit(Event::ReasoningDelta(Delta::plain(text))),
            (_, DraftDelta::Args { id, name, text }) => {
                let calls = if self.has_partials { self.calls.as_mut_slice() } else { &mut [] };
                let partial = calls.iter_mut().rfind(|(other, _)| other == id).map(|(_, partial)| partial);
                let delta = to_delta(text, partial);
                self.run.emit(Event::ToolArgsDelta { id: id.to_owned(), name: name.to_owned(), delta });
            }
        }
    }

    fn warning(&mut self, warning: Warning) {
        self.run.warn(warning, &self.model);
    }

    fn provider_call(&mut self, call: &ProviderCall) {
        if !matches!(self.target, TextTarget::Nowhere) {
            self.run.emit(Event::ProviderTool(call.clone()));
        }
    }

    fn response_id(&mut self, id: &str) {
        if let Some(request) = &self.background {
            request.record(id);
        }
    }

    fn transforms_text(&self) -> bool {
        matches!(self.target, TextTarget::Transform(_))
    }

    fn call_id(&mut self, given: &str) -> String {
        let id = self.ids.reserve(given);
        self.calls.push((id.clone(), Partial::default()));
        id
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
