//! The events that a run gave, as far as its entries tell. So a late reader needs no events to be kept for it.

use std::rc::Rc;

use super::{Branch, Child, Entry, EntryKind, History, Lane, Progress, ReplyInfo, Wait};
use crate::error::Error;
use crate::event::{Delta, Event, Outcome, RunResult, Status};
use crate::message::{Message, SharedMessage, ToolOutput};

impl History {
    /// The events of the run that wrote the entries from the position `start` up to `end`, but for its last. A child's
    /// events come together, where it began.
    pub fn replay(&self, start: usize, end: usize) -> Vec<Event> {
        let log = self.log.up_to(end.min(self.log.len()));
        let last = log.len().checked_sub(1).and_then(|position| log.get(position));
        Self { log, head: last, ..Self::default() }.replay_lane(&Lane::default(), start)
    }

    fn replay_lane(&self, lane: &Lane, start: usize) -> Vec<Event> {
        let branch = self.lane(lane);
        let entries: Vec<_> = branch.entries().take_while(|entry| entry.id.position >= start).collect();
        let mut replay = LaneReplay {
            history: self,
            start,
            progress: Progress::default(),
            has_begun: !lane.is_main(),
            is_in_step: false,
            events: Vec::new(),
        };
        let before = Branch::new(entries.last().and_then(|first| first.links.previous.clone()), lane.clone());
        before.unfinished_children().all.iter().for_each(|resumed| replay.add_child(resumed));
        entries.into_iter().rev().for_each(|entry| replay.add(entry));
        replay.events
    }
}

struct LaneReplay<'a> {
    history: &'a History,
    start: usize,
    progress: Progress,
    /// Results before the top run's start came with its input. A child's input has none.
    has_begun: bool,
    is_in_step: bool,
    events: Vec<Event>,
}

impl LaneReplay<'_> {
    fn add(&mut self, entry: &Rc<Entry>) {
        let branch = Branch::new(Some(entry.clone()), entry.lane.clone());
        self.progress.catch_up(&branch);
        match &entry.kind {
            EntryKind::RunStart(_) | EntryKind::RunResume(_) => self.has_begun = true,
            EntryKind::Message(reply, Some(info)) => self.add_reply(reply, info),
            EntryKind::Message(message, None) if self.progress.start.is_script && !entry.is_result() => {
                message.calls().iter().for_each(|call| self.events.push(Event::ToolCall(call.clone())));
            }
            EntryKind::Wait(wait) if wait.needs_approval => self.add_approval(wait, &branch),
            EntryKind::Fold(fold) => {
                self.events.push(Event::Fold { id: entry.id.to_string(), summary: fold.summary.clone() });
            }
            EntryKind::Child(child) => self.add_child(child),
            EntryKind::RunPause => self.end_run(Outcome::Ended(Status::Paused), &branch),
            EntryKind::RunEnd(Some(ending)) => self.end_run(ending.outcome, &branch),
            _ => entry.original().into_iter().for_each(|message| self.add_result(message, &branch)),
        }
    }

    fn add_reply(&mut self, message: &SharedMessage, info: &ReplyInfo) {
        let Some(reply) = message.assistant() else { return };
        self.events.push(Event::StepStart {
            step: self.progress.steps,
            model: info.model.clone(),
            scopes: message.scopes.clone(),
            provider_tool_scopes: Default::default(),
        });
        let hooks_count = message.sources.len().saturating_sub(info.provider.source_count);
        let (given, found) = message.sources.split_at_checked(hooks_count).unwrap_or_default();
        self.events.extend(Event::of_sources(given, None));
        if !reply.reasoning.is_empty() {
            self.events.push(Event::ReasoningDelta(Delta::plain(&reply.reasoning)));
        }
        info.provider.calls.iter().for_each(|call| self.events.push(Event::ProviderTool(call.clone())));
        if !reply.text.is_empty() {
            self.events.push(Event::TextDelta(Delta::plain(&reply.text)));
        }
        self.events.extend(Event::of_sources(found, None));
        self.events.extend(Event::of_reply(message));
        self.is_in_step = !info.is_partial;
        if reply.calls.is_empty() {
            self.end_step();
        }
    }

    fn add_approval(&mut self, wait: &Wait, branch: &Branch) {
        let open = branch.open_calls().into_iter().find(|open| open.call.id == wait.call_id);
        self.events.extend(open.and_then(|open| self.history.as_pending(&open)).map(Event::ApprovalRequest));
    }

    fn add_result(&mut self, message: &Message, branch: &Branch) {
        let Some(result) = message.result().filter(|_| self.has_begun) else { return };
        let Some(call) = branch.find_call(&result.call_id) else { return };
        self.events.extend(Event::of_sources(&message.sources, Some(&call.id)));
        let output = ToolOutput::from_result(result, self.progress.start.is_script);
        self.events.push(Event::ToolResult { call: call.clone(), output });
        if branch.open_calls().is_empty() {
            self.end_step();
        }
    }

    fn add_child(&mut self, child: &Child) {
        for event in self.history.replay_lane(&child.lane, self.start) {
            self.events.extend(child.wrap(event));
        }
    }

    fn end_step(&mut self) {
        if std::mem::take(&mut self.is_in_step) {
            self.events.extend(self.progress.step_end());
        }
    }

    fn end_run(&mut self, outcome: Outcome, branch: &Branch) {
        self.end_step();
        if outcome == Outcome::Ended(Status::Completed) && self.has_begun {
            self.events.extend(self.progress.start.block_events());
        }
        let event = match outcome {
            _ if branch.lane().is_main() => return,
            Outcome::Ended(status) => Event::Done(Box::new(self.read_result(status, branch))),
            Outcome::Failed(code) => Event::Error(Error::new(code, format!("it failed with {code}"))),
            Outcome::Interrupted => return,
        };
        self.events.push(event);
    }

    fn read_result(&self, status: Status, branch: &Branch) -> RunResult {
        let usage = self.history.spending(branch.lane(), self.progress.start_position).reported;
        let pending = self.history.pending_under(branch.clone()).into_iter().map(|(_, it)| it).collect();
        let mut result = RunResult { status, usage, pending, ..RunResult::default() };
        self.progress.fill_in(&mut result, branch.last_message());
        result
    }
}
