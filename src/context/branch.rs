//! Reads the entries from the root to a tip: its labels, its open calls, and how far a run has come.

use std::rc::Rc;

use super::Lane;
use super::entry::{Body, CallStart, Child, Decision, Entry, StepOutput, Terms, Turn, Wait};
use crate::message::{SharedMessage, ToolCall};
use crate::scope::Scopes;
use crate::usage::Usage;

/// As one lane sees it.
#[derive(Clone)]
pub struct Branch {
    tip: Option<Rc<Entry>>,
    lane: Lane,
}

/// A call of the last reply that has no result yet.
#[derive(Clone)]
pub struct OpenCall {
    pub call: ToolCall,
    pub state: CallState,
    /// The labels of the reply that made the call, and of its tool.
    pub scopes: Scopes,
}

#[derive(Clone)]
pub enum CallState {
    /// For its turn.
    Waiting,
    Pending(Rc<Wait>),
    Decided(Rc<Wait>, Rc<Decision>),
    Started(Rc<CallStart>),
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Phase {
    /// Or there never was a run.
    #[default]
    Ended,
    Running,
    Paused,
}

/// The latest run on a branch.
#[derive(Default)]
pub struct Progress {
    pub terms: Terms,
    pub phase: Phase,
    pub steps: u64,
    pub usage: Usage,
    /// What counts against the budget, estimates included.
    pub spent: Usage,
    /// Of the last reply, and of the tries that came before it.
    pub last_step_usage: Usage,
    pub last_reply: Option<(SharedMessage, Rc<Turn>)>,
}

impl Branch {
    pub(super) fn new(tip: Option<Rc<Entry>>) -> Self {
        Self { tip, lane: Lane::default() }
    }

    pub fn in_lane(&self, lane: Lane) -> Self {
        Self { tip: self.tip.clone(), lane }
    }

    pub fn lane(&self) -> &Lane {
        &self.lane
    }

    /// The lane's entries with its children's, newest first.
    pub fn all_entries(&self) -> impl Iterator<Item = &Entry> {
        let since_opening = Entry::lineage(self.tip.as_deref()).take_while(|entry| !entry.opens(&self.lane));
        since_opening.filter(|entry| self.lane.is_main() || entry.lane.is_within(&self.lane))
    }

    /// The lane's own entries, newest first.
    pub(super) fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.all_entries().filter(|entry| entry.lane == self.lane)
    }

    pub fn last_message(&self) -> Option<&SharedMessage> {
        self.entries().find_map(Entry::message)
    }

    pub fn scopes(&self) -> Scopes {
        let mut scopes = Scopes::default();
        self.messages().iter().for_each(|message| scopes.add(&message.scopes));
        scopes
    }

    /// The labels on all that was written here, by children too.
    pub fn all_scopes(&self) -> Scopes {
        let mut scopes = Scopes::default();
        for entry in self.all_entries() {
            match &entry.body {
                Body::RunStart(terms) => scopes.add(&terms.scopes),
                _ => entry.shown().into_iter().for_each(|message| scopes.add(&message.scopes)),
            }
        }
        scopes
    }

    pub fn is_open(&self, call_id: &str) -> bool {
        self.open_calls().iter().any(|open| open.call.id == call_id)
    }

    pub fn usage(&self) -> Usage {
        let mut total = Usage::default();
        self.all_entries().filter_map(Entry::spend).for_each(|spend| total.add(&spend.reported()));
        total
    }

    /// In call order.
    pub fn open_calls(&self) -> Vec<OpenCall> {
        let is_after_reply =
            |entry: &&Entry| entry.message().is_none_or(|message| message.result().is_some());
        let later: Vec<_> = self.entries().take_while(is_after_reply).collect();
        let Some(Entry { body: Body::Message(reply, turn), .. }) = self.entries().nth(later.len()) else {
            return Vec::new();
        };
        let open = reply.calls().iter().enumerate().filter_map(|(index, call)| {
            let state = state_of(call, &later)?;
            let mut scopes = reply.scopes.clone();
            if let Some(of_tool) = turn.as_ref().and_then(|turn| turn.call_scopes.get(index)) {
                scopes.add(of_tool);
            }
            Some(OpenCall { call: call.clone(), state, scopes })
        });
        open.collect()
    }

    /// What was steered before a pause, and is no message yet.
    pub fn steering(&self) -> Vec<SharedMessage> {
        let since_reply =
            self.entries().take_while(|entry| entry.message().is_none_or(|it| it.result().is_some()));
        let queued = since_reply
            .filter_map(|entry| if let Body::Steering(it) = &entry.body { Some(it.clone()) } else { None });
        let mut messages: Vec<_> = queued.collect();
        messages.reverse();
        messages
    }

    /// The latest run's sub-agents whose calls are open, and its workflow steps that have no output.
    pub fn unfinished_children(&self) -> Vec<Rc<Child>> {
        let mut children = Vec::new();
        let mut finished = Vec::new();
        for entry in self.run_entries() {
            match &entry.body {
                Body::StepOutput(output) => finished.push(&output.key),
                Body::Child(child) if child.key.is_empty() && !self.is_open(&child.id) => {}
                Body::Child(child) if !finished.contains(&&child.key) => children.push(child.clone()),
                _ => {}
            }
        }
        children.reverse();
        children
    }

    /// Whether a child ended after the conversation's latest run began.
    pub fn has_ended_within_run(&self) -> bool {
        let is_start = |entry: &Entry| entry.lane.is_main() && matches!(entry.body, Body::RunStart(_));
        let mut in_run = Entry::lineage(self.tip.as_deref()).take_while(|entry| !is_start(entry));
        !self.lane.is_main()
            && in_run.any(|entry| entry.lane == self.lane && matches!(entry.body, Body::RunEnd))
    }

    pub fn step_output(&self, key: &str) -> Option<Rc<StepOutput>> {
        self.run_entries().find_map(|entry| match &entry.body {
            Body::StepOutput(output) if output.key == key => Some(output.clone()),
            _ => None,
        })
    }

    /// The lane's entries since the latest run's input.
    fn run_entries(&self) -> impl Iterator<Item = &Entry> {
        let input_start = self.progress().terms.input_start;
        self.entries().take_while(move |entry| entry.id.position >= input_start)
    }

    pub fn progress(&self) -> Progress {
        let mut progress = Progress::default();
        let (mut phase, mut added_scopes) = (None, Scopes::default());
        for entry in self.all_entries() {
            let is_own = entry.lane == self.lane;
            match &entry.body {
                _ if !is_own => {}
                Body::RunStart(terms) => {
                    let mut terms = Terms::clone(terms);
                    terms.scopes.add(&added_scopes);
                    return Progress { terms, phase: phase.unwrap_or(Phase::Running), ..progress };
                }
                Body::RunResume(scopes) => {
                    added_scopes.add(scopes);
                    phase = phase.or(Some(Phase::Running));
                }
                Body::RunPause => phase = phase.or(Some(Phase::Paused)),
                Body::RunEnd => phase = phase.or(Some(Phase::Ended)),
                Body::Message(message, Some(turn)) => {
                    progress.steps += 1;
                    progress.last_reply.get_or_insert_with(|| (message.clone(), turn.clone()));
                }
                _ => {}
            }
            if let Some(spend) = entry.spend() {
                progress.usage.add(&spend.reported());
                progress.spent.add(&spend.usage);
                if is_own && progress.steps == 1 {
                    progress.last_step_usage.add(&spend.reported());
                }
            }
        }
        progress
    }
}

/// `None` once the call has a result. `later` holds what followed the call, newest first.
fn state_of(call: &ToolCall, later: &[&Entry]) -> Option<CallState> {
    let mut decision = None;
    for entry in later {
        match &entry.body {
            Body::Message(message, _) | Body::Shortened { shown: message, .. }
                if message.result()?.call_id == call.id =>
            {
                return None;
            }
            Body::CallStart(start) if start.call_id == call.id => {
                return Some(CallState::Started(start.clone()));
            }
            Body::Decision(given) if given.call_id == call.id => decision = decision.or(Some(given.clone())),
            Body::Wait(wait) if wait.call_id == call.id => {
                return Some(
                    decision
                        .map_or(CallState::Pending(wait.clone()), |it| CallState::Decided(wait.clone(), it)),
                );
            }
            _ => {}
        }
    }
    Some(CallState::Waiting)
}
