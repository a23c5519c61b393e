//! What a tool knows of one call, and what it tells the run beside its result.

use std::cell::RefCell;
use std::rc::Rc;

use crate::event::Event;
use crate::message::{JsonText, Source, ToolCall};
use crate::run::LaneRun;
use crate::scope::Scopes;

/// The information that a [`Tool`](super::Tool) receives about one call.
#[non_exhaustive]
pub struct ToolContext<'a> {
    /// It stays the same when an idempotent call is repeated after a crash.
    pub call_id: &'a str,
    /// The labels on what the model has seen, with the tool's own.
    pub scopes: &'a Scopes,
    pub(crate) reporter: Rc<CallReporter>,
}

impl ToolContext<'_> {
    /// Emits [`Event::ToolProgress`]. It is not stored, and the model does not see it.
    pub fn progress(&self, data: JsonText) {
        self.reporter.progress(data);
    }

    /// Emits [`Event::Source`], and keeps the source with the call's result.
    pub fn cite(&self, source: Source) {
        self.reporter.cite(source);
    }

    /// Adds a label to the call's result, whether that is a value or an error.
    pub fn label(&self, label: &str) {
        self.reporter.label(&[label.trim()].into_iter().collect());
    }
}

/// Takes what a tool says while it runs.
pub struct CallReporter {
    run: LaneRun,
    id: String,
    name: String,
    scopes: RefCell<Scopes>,
    sources: RefCell<Vec<Source>>,
}

impl CallReporter {
    pub fn new(run: &LaneRun, call: &ToolCall) -> Rc<Self> {
        let (scopes, sources) = Default::default();
        Rc::new(Self { run: run.clone(), id: call.id.clone(), name: call.name.clone(), scopes, sources })
    }

    pub fn progress(&self, data: JsonText) {
        self.run.emit(Event::ToolProgress { id: self.id.clone(), name: self.name.clone(), data });
    }

    pub fn cite(&self, source: Source) {
        self.sources.borrow_mut().push(source.clone());
        self.run.emit(Event::Source { source, call_id: Some(self.id.clone()) });
    }

    pub fn label(&self, labels: &Scopes) {
        self.scopes.borrow_mut().add(labels);
        // Checked now, so that no later progress gets out. A failure is the whole run's, which its next flush meets.
        self.run.state().check_labels(labels).ok();
    }

    /// The labels and the sources for the call's result.
    pub fn take(&self) -> (Scopes, Vec<Source>) {
        (self.scopes.take(), self.sources.take())
    }
}
