//! How far the latest run in a lane has come.

use std::rc::Rc;

use super::{Branch, Child, Entry, EntryKind, ReplyInfo, RunStart, StepOutput};
use crate::event::{Ending, Event, Outcome, RunResult};
use crate::json::NameIndex;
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
    /// With the labels that each resume has added.
    pub start: Rc<RunStart>,
    /// The position of the entry that holds `start`.
    pub start_position: usize,
    /// The position of the entry that ended the run, if one has.
    pub end_position: Option<usize>,
    pub ending: Option<Ending>,
    pub phase: Phase,
    pub steps: u64,
    /// Of the last reply, and of the tries that came before it.
    pub last_step_usage: Usage,
    pub last_reply: Option<(SharedMessage, Rc<ReplyInfo>)>,
    /// Of the tries since the last reply.
    next_step_usage: Usage,
    /// The entries before this position are counted.
    counted: usize,
}

impl Progress {
    /// Counts what `branch` has gained since the last call, so that a long run reads each entry once.
    pub fn catch_up(&mut self, branch: &Branch) {
        let mut new = Vec::new();
        for entry in branch.entries().take_while(|entry| entry.id.position >= self.counted) {
            new.push(entry);
            if matches!(entry.kind, EntryKind::RunStart(_)) {
                break;
            }
        }
        new.into_iter().rev().for_each(|entry| self.count(entry));
    }

    pub fn ending_with(&self, outcome: Outcome) -> Ending {
        let finish = self.last_reply.as_ref().map(|(_, info)| info.finish);
        Ending { outcome, finish, is_blocked: self.start.block.is_some() }
    }

    /// The event for the end of the last reply's step.
    pub fn step_end(&self) -> Option<Event> {
        let (_, info) = self.last_reply.as_ref()?;
        let (step, usage) = (self.steps, self.last_step_usage);
        Some(Event::StepEnd {
            step,
            model: info.model.clone(),
            usage,
            finish: info.finish,
            response: info.provider.response.clone(),
        })
    }

    /// Adds what the run's replies say to its result. `answer` stands before them, if it is a reply.
    pub fn fill_in(&self, result: &mut RunResult, answer: Option<&SharedMessage>) {
        let last_reply = self.last_reply.as_ref();
        let block = self.start.block.as_ref().map(|block| &block.answer);
        let reply = block.or_else(|| answer?.assistant()).or_else(|| last_reply?.0.assistant());
        result.text = reply.map(|reply| reply.text.clone()).unwrap_or_default();
        result.is_blocked = block.is_some();
        result.steps = self.steps;
        result.finish = last_reply.map(|(_, info)| info.finish);
    }

    fn count(&mut self, entry: &Entry) {
        if let Some(spend) = entry.spend() {
            self.next_step_usage.add(&spend.reported());
        }
        match &entry.kind {
            EntryKind::RunStart(start) => {
                let (start, start_position) = (start.clone(), entry.id.position);
                *self = Self { start, start_position, phase: Phase::Running, ..Self::default() };
            }
            EntryKind::RunResume(scopes) => {
                Rc::make_mut(&mut self.start).scopes.add(scopes);
                self.phase = Phase::Running;
            }
            EntryKind::RunPause => self.phase = Phase::Paused,
            EntryKind::RunEnd(ending) => {
                self.phase = Phase::Ended;
                self.ending = *ending;
                self.end_position = Some(entry.id.position);
            }
            EntryKind::Message(message, Some(info)) => {
                self.steps += 1;
                self.last_reply = Some((message.clone(), info.clone()));
                self.last_step_usage = std::mem::take(&mut self.next_step_usage);
            }
            _ => {}
        }
        self.counted = entry.id.position + 1;
    }
}

/// Sub-agents and workflow steps that have begun and have not finished, oldest first.
#[derive(Default)]
pub struct UnfinishedChildren {
    pub all: Vec<Rc<Child>>,
    /// A sub-agent's name here is its call's id, and a step's is its key.
    index: NameIndex,
}

impl UnfinishedChildren {
    pub fn get(&self, call_id_or_key: &str) -> Option<&Rc<Child>> {
        self.all.get(self.index.get(call_id_or_key)?)
    }
}

impl Branch {
    pub fn progress(&self) -> Progress {
        let mut progress = Progress::default();
        progress.catch_up(self);
        progress
    }

    /// The latest run's sub-agents whose calls are open, and its workflow steps that have no output.
    pub fn unfinished_children(&self) -> UnfinishedChildren {
        let (mut open_calls, mut finished_steps) = (NameIndex::default(), NameIndex::default());
        for open in self.open_calls() {
            open_calls.insert(&open.call.id, 0);
        }
        let mut children = UnfinishedChildren::default();
        for entry in self.run_entries() {
            match &entry.kind {
                EntryKind::StepOutput(output) => drop(finished_steps.insert(&output.key, 0)),
                EntryKind::Child(child) if child.key.is_empty() && !open_calls.contains(&child.id) => {}
                EntryKind::Child(child) if finished_steps.contains(&child.key) => {}
                EntryKind::Child(child) => children.all.push(child.clone()),
                _ => {}
            }
        }
        children.all.reverse();
        for (index, child) in children.all.iter().enumerate().rev() {
            let name = if child.key.is_empty() { &child.id } else { &child.key };
            children.index.insert(name, index);
        }
        children
    }

    /// What the steps of the latest run, a workflow's, have given. Newest first.
    pub fn step_outputs(&self) -> Vec<Rc<StepOutput>> {
        let mut outputs = Vec::new();
        for entry in self.run_entries() {
            if let EntryKind::StepOutput(output) = &entry.kind {
                outputs.push(output.clone());
            }
        }
        outputs
    }

    /// The lane's entries since the latest run's input.
    fn run_entries(&self) -> impl Iterator<Item = &Rc<Entry>> {
        let input_start = self.progress().start.input_start;
        self.entries().take_while(move |entry| entry.id.position >= input_start)
    }
}
