//! 8. Blocked input reaches no model, what `transformText` removes is seen nowhere, and `extraMessages` are not kept.

use std::fmt;

use serde_json::Value;

use super::{Check, Verdict, ensure};
use crate::marks::number_after;
use crate::schedule::Episode;
use crate::stage::{Actor, Stage};
use crate::tally::Seen;

/// Letters that a model writes only for an agent whose hooks remove them.
pub const SECRETS: [char; 2] = ['~', '^'];
/// The text of an extra message.
pub const ASIDE: &str = "by the way";
/// In arguments that one hook makes and an earlier one denies.
pub const RISKY: &str = " at a risk";

#[derive(Default)]
pub struct Ledger {
    blocks: Vec<Block>,
}

struct Block {
    actor: Actor,
    agent: usize,
    input: InputName,
}

/// What tells one input from all others: `go 3` from a user, or `call 120` from a parent.
#[derive(Clone, Copy)]
pub struct InputName {
    word: &'static str,
    number: usize,
}

impl InputName {
    fn is_in(self, text: &str) -> bool {
        text.match_indices(self.word).any(|(at, _)| number_after(self.word, &text[at..]) == Some(self.number))
    }
}

impl fmt::Display for InputName {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}{}", self.word, self.number)
    }
}

/// `None` for a workflow's step whose input is another step's output.
pub fn name_of_input(text: &str) -> Option<InputName> {
    ["go ", "call "].into_iter().find_map(|word| Some(InputName { word, number: number_after(word, text)? }))
}

/// By the input's number, so that a hook which runs again after a crash says the same.
pub fn is_blocked_by_hook(stage: &Stage, agent: usize, input: Option<InputName>) -> bool {
    let Some(input) = input.filter(|input| input.number % 3 == 1) else { return false };
    stage.count(if stage.agents.borrow()[agent].is_top { Seen::Blocked } else { Seen::ChildBlocked });
    stage.guardrails.borrow_mut().blocks.push(Block { actor: stage.actor.get(), agent, input });
    true
}

/// Whether a hook blocked this run's own input.
pub fn has_blocked(stage: &Stage, actor: Actor) -> bool {
    let is_top = |block: &Block| stage.agents.borrow()[block.agent].is_top;
    stage.guardrails.borrow().blocks.iter().any(|block| block.actor == actor && is_top(block))
}

/// For a hook that refuses what it has `seen`. An earlier one refuses the same, which must end the chain.
pub fn check_chain_end(stage: &Stage, is_later: bool, seen: &str) {
    if is_later {
        stage.fail(Check::Guardrails, format!("a hook was asked about what an earlier one refuses: {seen}"));
    }
}

/// `agent` is `None` for a summary.
pub fn check_request(stage: &Stage, agent: Option<usize>, body: &str) {
    Check::Guardrails.judge(stage, check_blocks(stage, agent, body));
    Check::Guardrails.judge(stage, check_removed("a request", body));
}

fn check_blocks(stage: &Stage, agent: Option<usize>, body: &str) -> Verdict {
    for block in &stage.guardrails.borrow().blocks {
        // A child's input is known to its parent, and to a workflow's other steps.
        if agent == Some(block.agent) || stage.agents.borrow()[block.agent].is_top {
            ensure!(!block.input.is_in(body), "the blocked input \"{}\" is sent: {body}", block.input);
            stage.count_if(
                block.actor.conversation == stage.actor.get().conversation,
                Seen::RequestAfterBlock,
            );
        }
    }
    Ok(())
}

pub fn check_events(stage: &Stage, events: &[Value]) {
    if stage.agents.borrow().iter().any(|agent| !agent.secrets.is_empty()) {
        Check::Guardrails.judge(stage, check_removed("an event", &serde_json::to_string(events).unwrap()));
    }
}

/// After a run that was not cut off by a crash.
pub fn check_run(stage: &Stage, episode: &Episode) {
    Check::Guardrails.judge(stage, check_outcome(stage, episode));
}

fn check_outcome(stage: &Stage, episode: &Episode) -> Verdict {
    check_removed("a record", &episode.after)?;
    ensure!(!episode.after.contains(ASIDE), "an extra message is kept: {}", episode.after);
    let outcome = episode.result.as_ref().map_or_else(|| episode.run.error().message, Value::to_string);
    check_removed("the outcome", &outcome)?;
    if !has_blocked(stage, episode.actor) {
        return Ok(());
    }
    let has_asked = stage.exchanges.borrow().iter().any(|exchange| exchange.actor == episode.actor);
    ensure!(!has_asked, "a blocked run made a request");
    for text in &episode.steered {
        ensure!(!episode.after.contains(text), "{text:?} adds to blocked input, but is in the history");
    }
    let Some(result) = episode.result.as_ref().filter(|result| result["status"] != "aborted") else {
        return Ok(());
    };
    let is_told = result["blocked"] == true && result["text"].as_str().unwrap().starts_with("blocked");
    ensure!(is_told && result["status"] == "completed", "a blocked run gave {result}");
    ensure!(result.get("output").is_none(), "a blocked run has an output: {result}");
    Ok(())
}

fn check_removed(place: &str, text: &str) -> Verdict {
    ensure!(
        !SECRETS.iter().any(|&secret| text.contains(secret)),
        "{place} has text that a hook removed: {text}"
    );
    Ok(())
}
