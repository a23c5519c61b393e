//! The part of a run that one agent or workflow does. It reads and writes one lane of the history.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use futures::future::LocalBoxFuture;

use super::meter::LaneHooks;
use super::start::Decisions;
use super::state::{RunState, Tracing, run_timed_out};
use super::stateless::StoreNeed;
use crate::error::Result;
use crate::event::{Event, Outcome, Pending, Trace, Warning};
use crate::history::{
    Branch, Child, EntryId, EntryKind, History, Lane, OpenCall, Phase, Progress, ReplyInfo, RunStart,
    ScriptLog,
};
use crate::host::{Host, Millis};
use crate::json::fingerprint;
use crate::message::{Assistant, Message, Role, SharedMessage, ToolCall};
use crate::scope::Scopes;
use crate::usage::{Budget, Spending, Usage};
use crate::wait::within;

#[derive(Clone)]
pub struct LaneRun(Rc<Inner>);

struct Inner {
    state: Rc<RunState>,
    lane: Lane,
    /// The parent, with the entry by which it opened this lane.
    parent: Option<(LaneRun, Rc<Child>)>,
    /// Both only spare reading the history again. The branch only grows while a run holds it.
    progress: RefCell<Progress>,
    spending: Cell<Spending>,
    /// Holds beside the budget that the run started with.
    later_budget: Cell<Budget>,
    /// The fingerprints of the warnings that were given.
    warned: RefCell<Vec<u64>>,
    usage_hooks: LaneHooks,
}

impl LaneRun {
    pub(super) fn top(state: &Rc<RunState>) -> Self {
        Self::new(state, Lane::default(), None)
    }

    pub fn of_child(&self, child: &Rc<Child>) -> Self {
        Self::new(&self.0.state, child.lane.clone(), Some((self.clone(), child.clone())))
    }

    fn new(state: &Rc<RunState>, lane: Lane, parent: Option<(Self, Rc<Child>)>) -> Self {
        let progress = state.history().lane(&lane).progress();
        let spending = Cell::new(state.history().spending(&lane, progress.start_position));
        Self(Rc::new(Inner {
            state: state.clone(),
            lane,
            parent,
            progress: RefCell::new(progress),
            spending,
            later_budget: Cell::default(),
            warned: RefCell::default(),
            usage_hooks: LaneHooks::default(),
        }))
    }

    pub fn state(&self) -> &RunState {
        &self.0.state
    }

    pub fn host(&self) -> &Rc<dyn Host> {
        self.0.state.host()
    }

    pub fn lane(&self) -> &Lane {
        &self.0.lane
    }

    pub fn is_top(&self) -> bool {
        self.0.parent.is_none()
    }

    /// This one, and those above it.
    pub(super) fn ancestry(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |run| run.0.parent.as_ref().map(|(parent, _)| parent))
    }

    pub fn branch(&self) -> Branch {
        self.state().history().lane(self.lane())
    }

    pub fn progress(&self) -> Progress {
        let mut progress = self.0.progress.borrow_mut();
        progress.catch_up(&self.branch());
        progress.clone()
    }

    /// The labels that the run was given, beside those on its messages.
    pub fn run_scopes(&self) -> Scopes {
        self.progress().start.scopes.clone()
    }

    /// The labels on all that was written here or below.
    pub fn all_scopes(&self) -> Scopes {
        self.state().history().all_scopes(self.lane())
    }

    /// Of the latest run, with its children.
    pub fn usage(&self) -> Usage {
        self.0.spending.get().reported
    }

    /// Whether this run, or one that it is part of, has spent its budget.
    pub fn is_over_budget(&self) -> bool {
        self.ancestry().any(|run| {
            let spent = run.0.spending.get().with_estimates;
            run.progress().start.budget.is_spent(&spent) || run.0.later_budget.get().is_spent(&spent)
        })
    }

    /// From now on the run may spend no more than `budget`, whatever it started with.
    pub fn limit_spending(&self, budget: Budget) {
        self.0.later_budget.set(budget.beyond(&self.0.spending.get().with_estimates));
    }

    pub fn has_cost_budget(&self) -> bool {
        self.ancestry()
            .any(|run| run.progress().start.budget.cost.or(run.0.later_budget.get().cost).is_some())
    }

    pub(super) fn usage_hooks(&self) -> &LaneHooks {
        &self.0.usage_hooks
    }

    pub fn open_calls(&self) -> Vec<OpenCall> {
        self.state().history().open_calls(&self.branch())
    }

    /// For a lane that is a script's.
    pub fn script_log(&self) -> ScriptLog {
        ScriptLog::read(&self.state().history(), self.lane(), self.progress().start_position)
    }

    /// What waits here or below.
    pub fn pending(&self) -> Vec<Pending> {
        let waiting = self.state().history().pending_under(self.branch());
        waiting.into_iter().map(|(_, pending)| pending).collect()
    }

    pub fn record(&self, kind: EntryKind) {
        let id = self.next_id();
        self.record_as(id, kind);
    }

    /// For an entry that names its own id. Nothing may be awaited between this and `record_as`.
    pub fn next_id(&self) -> EntryId {
        self.state().history().next_id(self.host())
    }

    pub fn record_as(&self, id: EntryId, kind: EntryKind) {
        if let EntryKind::RunStart(_) = kind {
            self.0.spending.take();
        }
        if let Some(spend) = kind.spend() {
            for run in self.ancestry() {
                let mut spending = run.0.spending.get();
                spending.add(spend);
                run.0.spending.set(spending);
            }
        }
        self.write(&mut |history| history.push_as(id, self.lane(), kind.clone(), self.host()));
    }

    pub fn record_reply(&self, reply: Message, info: ReplyInfo) {
        let message = SharedMessage::new(reply);
        self.record(EntryKind::Message(message.clone(), Some(Rc::new(info))));
        self.emit_all(Event::of_reply(&message));
    }

    /// For calls that no model made: a script's, or a workflow step's.
    pub fn record_calls(&self, calls: Vec<ToolCall>, scopes: Scopes) {
        calls.iter().for_each(|call| self.emit(Event::ToolCall(call.clone())));
        let role = Role::Assistant(Assistant { calls, ..Assistant::default() });
        self.record(EntryKind::Message(SharedMessage::new(Message::labelled(role, scopes)), None));
    }

    pub fn record_end(&self, outcome: Outcome) {
        self.record(EntryKind::RunEnd(Some(self.progress().ending_with(outcome))));
    }

    /// Puts on record the labels of what a child has read and has not stored. Its parent is told of a failure, which
    /// may quote that.
    pub fn record_labels_for_parent(&self, scopes: &Scopes) {
        if !self.is_top() && scopes.beyond(&self.run_scopes()).is_some() {
            self.record(EntryKind::RunResume(scopes.clone()));
        }
    }

    /// Gives each open call the result that is true of it.
    pub(super) fn close_calls(&self) {
        self.write(&mut |history| history.close_calls(self.lane(), self.host()));
    }

    /// What the history refuses is a fault in the core, and fails the whole run.
    fn write(&self, change: &mut dyn FnMut(&mut History) -> Result<()>) {
        if let Err(error) = self.state().write(change) {
            self.state().fail(error);
        }
    }

    /// Records messages, with `scopes` added to their own.
    pub fn add(&self, messages: Vec<Message>, scopes: &Scopes) -> Result<()> {
        self.append(messages, scopes, false)
    }

    fn append(&self, mut messages: Vec<Message>, scopes: &Scopes, is_new_input: bool) -> Result<()> {
        messages.iter_mut().for_each(|message| message.scopes.add(scopes));
        self.state().write(&mut |history| {
            history.append(self.lane(), std::mem::take(&mut messages), is_new_input, self.host())
        })
    }

    /// Records a run's input and its start, with nothing awaited between, so that they are stored as one.
    pub fn record_start(&self, input: Vec<Message>, start: RunStart) -> Result<()> {
        let input_start = self.state().history().next_position();
        if start.block.is_some() && self.is_top() {
            // It is new input all the same.
            self.write(&mut |history| history.end_run(self.host()));
        }
        self.append(input, &start.scopes, true)?;
        // Calls that came as input were not this run's model's, so they are not run.
        self.close_calls();
        // A workflow's input is hidden if a step blocks it, so what is visible is not settled at its start.
        let has_view = self.is_top() && start.input.is_none() && self.branch().needs_view();
        let view = has_view.then(|| Rc::new(self.branch().view()));
        self.record(EntryKind::RunStart(Rc::new(RunStart { input_start, view, ..start })));
        Ok(())
    }

    /// A run that was paused or cut by a crash goes on as it had started. After one that ended, another starts on the
    /// same input, as `fresh` says. A child starts afresh only if the top did.
    pub fn record_resume(&self, fresh: RunStart, decisions: Decisions) {
        let Progress { phase, start, end_position, steps, .. } = self.progress();
        let top_start = self.ancestry().last().map(|top| top.progress().start_position);
        if phase == Phase::Ended && (self.is_top() || end_position < top_start) {
            let mut scopes = start.scopes.clone();
            scopes.add(&fresh.scopes);
            self.close_calls();
            self.record(EntryKind::RunStart(Rc::new(RunStart {
                scopes,
                input_start: start.input_start,
                sources: if steps == 0 && start.block.is_none() { start.sources.clone() } else { Vec::new() },
                ..fresh
            })));
        } else {
            self.record(EntryKind::RunResume(fresh.scopes));
        }
        for (lane, decision) in decisions {
            self.write(&mut |history| {
                history.push(&lane, EntryKind::Decision(decision.clone()), self.host())
            });
        }
    }

    /// Waits until all that was recorded is stored. Call it before anything that has an effect outside.
    pub fn flush(&self) -> impl Future<Output = Result<()>> {
        self.state().flush()
    }

    /// Only the top run is steered.
    pub fn is_steered(&self) -> bool {
        self.is_top() && self.state().is_steered()
    }

    /// Makes messages of what was steered before a pause, and of what has been steered since.
    pub fn add_steering(&self) -> Result<()> {
        let earlier = self.branch().steering().into_iter().map(|message| Message::clone(&message));
        let new = if self.is_top() { self.state().take_steering() } else { Vec::new() };
        self.add(earlier.chain(new).collect(), &self.run_scopes())
    }

    pub fn emit(&self, event: Event) {
        match &self.0.parent {
            Some((parent, child)) => child.wrap(event).into_iter().for_each(|it| parent.emit(it)),
            None => self.state().emit(event),
        }
    }

    pub fn emit_all(&self, events: Vec<Event>) {
        events.into_iter().for_each(|event| self.emit(event));
    }

    /// Emits the warning, unless an earlier step has.
    pub fn warn(&self, warning: Warning, model: &str) {
        let key = fingerprint(fingerprint(0, model.as_bytes()), warning.message.as_bytes());
        if !self.0.warned.borrow().contains(&key) {
            self.0.warned.borrow_mut().push(key);
            self.emit(Event::Warning { warning, model: model.to_owned() });
        }
    }

    /// `make` is told whether the tracer wants messages too.
    pub fn trace(&self, make: impl FnOnce(bool) -> Trace) {
        let tracing = self.state().tracing();
        if tracing != Tracing::Off {
            self.emit(Event::Trace(Box::new(make(tracing == Tracing::Content))));
        }
    }

    /// In a run whose history its client keeps, fails the whole run if `find` finds anything that needs a store.
    pub fn refuse_store_needs(&self, find: &dyn Fn() -> Result<Vec<StoreNeed>>) -> Result<()> {
        if self.state().is_stateless()
            && let Some(need) = find()?.first()
        {
            self.state().fail(need.to_error());
            return Err(need.to_error());
        }
        Ok(())
    }

    /// `None` on an abort. Only the top listens for that, since dropping its work drops every child's.
    pub(super) async fn unless_aborted<T>(
        &self,
        timeout: Millis,
        work: LocalBoxFuture<'_, Result<T>>,
    ) -> Result<Option<T>> {
        if self.is_top() {
            return self.state().unless_aborted(timeout, work).await;
        }
        within(&**self.host(), timeout, work).await.ok_or_else(|| run_timed_out(timeout))?.map(Some)
    }
}
