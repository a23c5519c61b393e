//! How far the latest run on a branch has come.

use std::rc::Rc;

use super::{Body, Branch, Child, Entry, StepOutput, Terms, Turn};
use crate::message::SharedMessage;
use crate::usage::Usage;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Phase {
    /// Or there never was a run.
    #[default]
    Ended,
    Running,
    Paused,
}

#[derive(Clone, Default)]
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
    /// Of the tries since the last reply.
    next_step_usage: Usage,
    /// The entries before this position are counted.
    end: usize,
}

impl Progress {
    /// Counts what `branch` has gained since the last call, so that a long run reads each entry once.
    pub fn catch_up(&mut self, branch: &Branch) {
        let mut new = Vec::new();
        for entry in branch.all_entries().take_while(|entry| entry.id.position >= self.end) {
            new.push(entry);
            if entry.starts_run_in(branch.lane()) {
                break;
            }
        }
        for entry in new.into_iter().rev() {
            if entry.lane == *branch.lane() {
                self.count_own(entry);
            }
            if let Some(spend) = entry.spend() {
                self.usage.add(&spend.reported());
                self.spent.add(&spend.usage);
            }
            self.end = entry.id.position + 1;
        }
    }

    fn count_own(&mut self, entry: &Entry) {
        if let Some(spend) = entry.spend() {
            self.next_step_usage.add(&spend.reported());
        }
        match &entry.body {
            Body::RunStart(terms) => {
                *self = Self { terms: Terms::clone(terms), phase: Phase::Running, ..Self::default() };
            }
            Body::RunResume(scopes) => {
                self.terms.scopes.add(scopes);
                self.phase = Phase::Running;
            }
            Body::RunPause => self.phase = Phase::Paused,
            Body::RunEnd => self.phase = Phase::Ended,
            Body::Message(message, Some(turn)) => {
                self.steps += 1;
                self.last_reply = Some((message.clone(), turn.clone()));
                self.last_step_usage = std::mem::take(&mut self.next_step_usage);
            }
            _ => {}
        }
    }
}

impl Branch {
    pub fn progress(&self) -> Progress {
        let mut progress = Progress::default();
        progress.catch_up(self);
        progress
    }

    /// The latest run's sub-agents whose calls are open, and its workflow steps that have no output.
    pub fn unfinished_children(&self) -> Vec<Rc<Child>> {
        let open = self.open_calls();
        let mut children = Vec::new();
        let mut finished = Vec::new();
        for entry in self.run_entries() {
            match &entry.body {
                Body::StepOutput(output) => finished.push(&output.key),
                Body::Child(child)
                    if child.key.is_empty() && open.iter().all(|it| it.call.id != child.id) => {}
                // From the back, since a step's output is seldom far from its start.
                Body::Child(child) if finished.iter().rev().any(|key| **key == child.key) => {}
                Body::Child(child) => children.push(child.clone()),
                _ => {}
            }
        }
        children.reverse();
        children
    }

    /// What the steps of the latest run, a workflow's, have given. Newest first.
    pub fn step_outputs(&self) -> Vec<Rc<StepOutput>> {
        let mut outputs = Vec::new();
        for entry in self.run_entries() {
            if let Body::StepOutput(output) = &entry.body {
                outputs.push(output.clone());
            }
        }
        outputs
    }

    /// Whether this child ended after the conversation's latest run began.
    pub fn has_ended_within_run(&self) -> bool {
        let (lane, main) = (self.lane(), Default::default());
        let mut in_run = self.lineage().take_while(|entry| !entry.starts_run_in(&main));
        !lane.is_main() && in_run.any(|entry| entry.lane == *lane && matches!(entry.body, Body::RunEnd))
    }

    /// The lane's entries since the latest run's input.
    fn run_entries(&self) -> impl Iterator<Item = &Entry> {
        let input_start = self.progress().terms.input_start;
        self.entries().take_while(move |entry| entry.id.position >= input_start)
    }
}
