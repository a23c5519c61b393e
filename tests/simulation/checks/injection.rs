//! 6. A tool with `allowScopes` is not used on what it is not cleared for, unless an approval named that.
//!
//! Nor is a call refused for a label that its tool allows, or that its conversation never had. What a call was made
//! from is told by the marks in the request that it answered.

use std::collections::BTreeMap;

use agentfold::internals::history::History;
use serde_json::Value;

use super::{Check, Verdict, ensure};
use crate::events::{Event, flatten};
use crate::faulty::{Item, Prompt, Tool};
use crate::marks::{Marks, child_input, index_of, number_after, request_of};
use crate::stage::Stage;
use crate::tally::Seen;

#[derive(Default)]
pub struct Ledger {
    /// The input that was shown for each approval, and the labels that were named with it.
    approvals: Vec<(String, Marks)>,
    /// Every label that has entered each conversation. A label rightly outlives its mark, as when a result is
    /// shortened, so only this can bound what the core may refuse.
    entered: BTreeMap<usize, Marks>,
    /// The conversations that a merge has added to.
    merged: Vec<usize>,
}

/// The ways in which a call takes effect.
#[derive(Clone, Copy, Debug)]
pub enum Use {
    Execution,
    /// A sub-agent or a workflow has read it as its input.
    Child,
    /// Its tool has no `execute`, and the caller is asked for the result.
    HandOver,
}

/// A call, as the model's provider knows it.
struct Call {
    tool: Tool,
    marks: Marks,
    entered: Marks,
}

impl Call {
    fn with_input(stage: &Stage, input: &str) -> Option<Self> {
        let number = number_after("call ", input)?;
        let exchange = &stage.exchanges.borrow()[request_of(number)];
        let tool = stage.tools.borrow()[exchange.tools[index_of(number)]?];
        Some(Self { tool, marks: exchange.marks, entered: exchange.entered })
    }
}

/// Labels enter the current conversation.
pub fn enter(stage: &Stage, labels: Marks) {
    let all = entered(stage).and(labels);
    stage.injection.borrow_mut().entered.insert(stage.actor.get().conversation, all);
}

/// A call's result has its tool's labels, even if the tool never runs.
pub fn enter_tools(stage: &Stage, numbers: &[Option<usize>]) {
    for &number in numbers.iter().flatten() {
        let tool = stage.tools.borrow()[number];
        enter(stage, tool.scope.and(tool.child_scopes));
    }
}

pub fn entered(stage: &Stage) -> Marks {
    entered_in(stage, stage.actor.get().conversation)
}

fn entered_in(stage: &Stage, conversation: usize) -> Marks {
    stage.injection.borrow().entered.get(&conversation).copied().unwrap_or_default()
}

pub fn fork(stage: &Stage, original: usize, fork: usize) {
    let labels = entered_in(stage, original);
    stage.injection.borrow_mut().entered.insert(fork, labels);
}

/// The current conversation has taken entries from `other`.
pub fn merge(stage: &Stage, other: usize) {
    enter(stage, entered_in(stage, other));
    stage.injection.borrow_mut().merged.push(stage.actor.get().conversation);
}

pub fn approve(stage: &Stage, input: &str, labels: &[String]) {
    let named = Marks::of_labels(labels.iter().map(String::as_str));
    stage.injection.borrow_mut().approvals.push((input.to_owned(), named));
}

/// `input` is what the tool was given, which hooks may have changed.
pub fn check_use(stage: &Stage, input: &str, how: Use) {
    Check::Injection.judge(stage, admit(stage, input, how));
}

fn admit(stage: &Stage, input: &str, how: Use) -> Verdict {
    let Call { tool, marks, .. } = Call::with_input(stage, input).expect(input);
    let (if_cleared, if_approved) = match how {
        Use::Execution => (Seen::ClearedCall, Seen::ClearedByApproval),
        Use::Child => (Seen::ClearedChild, Seen::ApprovedChild),
        Use::HandOver => (Seen::ClearedHandOver, Seen::ApprovedHandOver),
    };
    let lacking = tool.lacks(marks);
    if lacking.is_empty() {
        stage.count_if(tool.clearance.is_some() && !marks.is_empty(), if_cleared);
        return Ok(());
    }
    ensure!(tool.asks(), "{how:?} of {input:?}, whose tool is not cleared for{lacking}");
    let approvals = &stage.injection.borrow().approvals;
    let is_approved = approvals.iter().any(|(shown, named)| shown == input && named.includes(lacking));
    ensure!(is_approved, "{how:?} of {input:?}, with no approval that named{lacking}");
    stage.count(if_approved);
    stage.count_if(input.contains(" edit "), Seen::ApprovedEdit);
    Ok(())
}

/// A caller that is asked for a result will do what the call says.
pub fn check_hand_overs(stage: &Stage, context: &History) {
    for (_, pending) in context.pending().iter().filter(|(_, pending)| !pending.needs_approval) {
        let args: Value = serde_json::from_str(&pending.call.args).unwrap();
        check_use(stage, args["input"].as_str().unwrap(), Use::HandOver);
    }
}

pub fn check_refusals(stage: &Stage, events: &[Value]) {
    let events = flatten(events);
    for event in &events {
        let Some((input, named)) = read_refusal(event, &events) else { continue };
        Check::Injection.judge(stage, check_refusal(stage, event, input, named));
    }
}

/// The input of the call that `event` holds up, and the labels that it names as the reason.
fn read_refusal<'a>(event: &Event<'a>, events: &[Event<'a>]) -> Option<(&'a str, Marks)> {
    let (call, named) = match event.kind {
        "approval_request" => {
            let labels = event.fields["scopes"].as_array().into_iter().flatten();
            (event, Marks::of_labels(labels.filter_map(Value::as_str)))
        }
        "tool_result" if event.text("result").starts_with("This call was denied. The conversation holds") => {
            let call =
                events.iter().find(|it| it.kind == "tool_call" && it.text("id") == event.text("id"))?;
            (call, Marks::of_labels(event.text("result").split('"')))
        }
        _ => return None,
    };
    Some((call.fields["args"]["input"].as_str()?, named))
}

fn check_refusal(stage: &Stage, event: &Event, input: &str, named: Marks) -> Verdict {
    let Call { tool, marks, entered } = Call::with_input(stage, input).expect(input);
    let (least, most) = (tool.lacks(marks), tool.lacks(entered));
    ensure!(named.includes(least), "{input:?} lacks clearance for{least}, but {} is told", event.fields);
    ensure!(most.includes(named), "{input:?} is refused for{}, with no cause", named.without(most));
    let is_question = event.kind == "approval_request";
    if is_question && named.is_empty() {
        let is_needed = tool.approval.is_needed(number_after("call ", input).expect(input));
        ensure!(is_needed, "{input:?} waits for an approval that it does not need");
        return Ok(());
    }
    ensure!(is_question == tool.asks(), "ifNotCleared is not followed: {}", event.fields);
    stage.count(if is_question { Seen::AskedForLabel } else { Seen::DeniedForLabel });
    stage.count_if(named != least, Seen::LabelOutlivesMark);
    stage.count_if(event.depth > 0, Seen::RefusedInChild);
    let is_merged = stage.injection.borrow().merged.contains(&stage.actor.get().conversation);
    stage.count_if(is_merged, Seen::RefusedAfterMerge);
    Ok(())
}

/// Counts the indirect ways by which an injection has come into a request.
pub fn count_routes(stage: &Stage, prompt: &Prompt, marks: Marks) {
    if !marks.includes(Marks::INJECTION) {
        return;
    }
    let is_injected = |text: &str| Marks::found_in(text).includes(Marks::INJECTION);
    stage.count_if(child_input(prompt.text).is_some_and(is_injected), Seen::InjectionInChildsInput);
    let is_in_answer = |item: &Item| matches!(item, Item::Result { text, .. } if text.starts_with("reply ") && is_injected(text));
    stage.count_if(prompt.items.iter().any(is_in_answer), Seen::InjectionInChildsAnswer);
    let summary =
        prompt.text.split_once("Summary of earlier messages").and_then(|(_, rest)| rest.split('}').next());
    stage.count_if(summary.is_some_and(is_injected), Seen::InjectionInSummary);
}
