//! 2. No unsafe tool runs twice, and none runs without its approval.
//!
//! A call is known by the number that the model put in its arguments, and not by the id that the core keeps.

use std::rc::Rc;

use super::guardrails::RISKY;
use super::{Check, Verdict, ensure};
use crate::faulty::Tool;
use crate::marks::{number_after, request_of};
use crate::stage::{Actor, Stage};
use crate::tally::Seen;

#[derive(Default)]
pub struct Ledger {
    starts: Vec<Start>,
    /// Each pending id that was approved, with the input that was shown under it.
    approvals: Vec<(String, String)>,
    /// The calls that `beforeTool` denies.
    denied: Vec<usize>,
}

#[derive(Clone)]
struct Start {
    call: usize,
    input: String,
    call_id: String,
    actor: Actor,
    is_serial: bool,
    is_running: bool,
    /// Whether its conversation was restored since, which may let it run again.
    is_undone: bool,
}

/// A tool at work, until this is dropped.
pub struct Execution {
    pub call: usize,
    stage: Rc<Stage>,
    index: usize,
}

impl Ledger {
    pub fn approve(&mut self, pending_id: &str, input: &str) {
        if self.approvals.iter().all(|(id, _)| id != pending_id) {
            self.approvals.push((pending_id.to_owned(), input.to_owned()));
        }
    }

    pub fn restore(&mut self, conversation: usize) {
        for start in self.starts.iter_mut().filter(|start| start.actor.conversation == conversation) {
            start.is_undone = true;
        }
    }

    /// A fork knows of the starts in its JSON, and of no others. From then on, a call may run once in each.
    pub fn fork(&mut self, original: usize, fork: usize, json: &str) {
        let is_known =
            |start: &&Start| json.contains(&format!(r#""call_start","callId":"{}""#, start.call_id));
        let known = self.starts_in(original).filter(is_known);
        let inherit = |start: &Start| Start {
            actor: Actor { conversation: fork, ..start.actor },
            is_running: false,
            ..start.clone()
        };
        let inherited: Vec<_> = known.map(inherit).collect();
        self.starts.extend(inherited);
    }

    fn starts_in(&self, conversation: usize) -> impl Iterator<Item = &Start> {
        self.starts.iter().filter(move |start| start.actor.conversation == conversation)
    }

    pub fn is_at_work(&self, actor: Actor) -> bool {
        self.starts.iter().any(|start| start.actor == actor && start.is_running)
    }

    fn admit(&self, stage: &Stage, tool: Tool, new: &Start) -> Verdict {
        let call = new.call;
        ensure!(
            stage.exchanges.borrow()[request_of(call)].is_whole,
            "call {call} is from a reply that failed"
        );
        ensure!(!self.denied.contains(&call), "call {call} ran though a hook denied it");
        ensure!(!new.input.contains(RISKY), "{:?} ran though an earlier hook denies that", new.input);
        for earlier in
            self.starts_in(new.actor.conversation).filter(|start| start.call == call && !start.is_undone)
        {
            ensure!(tool.is_idempotent, "the unsafe call {call} ran twice");
            let is_same = earlier.call_id == new.call_id && earlier.input == new.input;
            ensure!(is_same, "call {call} ran again with another id or other arguments");
            stage.count(Seen::IdempotentRepeat);
        }
        let is_uncleared = !tool.lacks(stage.exchanges.borrow()[request_of(call)].marks).is_empty();
        if tool.approval.is_needed(call) || is_uncleared {
            let approvals = self.approvals.iter().filter(|(_, input)| *input == new.input).count();
            let earlier =
                self.starts_in(new.actor.conversation).filter(|start| start.input == new.input).count();
            let used = if tool.is_idempotent { 0 } else { earlier };
            ensure!(
                approvals > used,
                "{:?} ran with {approvals} approvals, of which {used} were used",
                new.input
            );
            stage.count(Seen::ApprovedCall);
        }
        for other in self.starts.iter().filter(|start| start.is_running && start.actor == new.actor) {
            let must_wait = request_of(other.call) == request_of(call) && (other.is_serial || new.is_serial);
            ensure!(!must_wait, "calls {} and {call} overlap, though one is serial", other.call);
        }
        Ok(())
    }
}

impl Execution {
    pub fn start(stage: &Rc<Stage>, tool: Tool, input: &str, call_id: &str) -> Self {
        let call = number_after("call ", input).expect(input);
        stage.note(|| format!("execute {call_id}: {input}"));
        stage.count(if tool.is_idempotent { Seen::IdempotentCall } else { Seen::UnsafeCall });
        stage.count_if(tool.is_serial, Seen::SerialCall);
        stage.count_if(!tool.scope.is_empty(), Seen::ScopedCall);
        let start = Start {
            call,
            input: input.to_owned(),
            call_id: call_id.to_owned(),
            actor: stage.actor.get(),
            is_serial: tool.is_serial,
            is_running: true,
            is_undone: false,
        };
        let mut ledger = stage.effects.borrow_mut();
        Check::Effects.judge(stage, ledger.admit(stage, tool, &start));
        ledger.starts.push(start);
        Self { call, stage: stage.clone(), index: ledger.starts.len() - 1 }
    }
}

impl Drop for Execution {
    fn drop(&mut self) {
        self.stage.effects.borrow_mut().starts[self.index].is_running = false;
    }
}

/// By the call's number, so that a hook which runs again after a crash says the same.
pub fn is_denied_by_hook(stage: &Stage, call: usize) -> bool {
    let is_denied = call % 7 == 3;
    if is_denied {
        stage.count(Seen::HookDenies);
        stage.effects.borrow_mut().denied.push(call);
    }
    is_denied
}

/// A run that was given a used pending id must be refused.
pub fn check_reuse(stage: &Stage, id: &str, was_refused: bool) {
    if !was_refused {
        stage.fail(Check::Effects, format!("the pending id {id} was taken a second time"));
    }
}
