//! A run that has ended holds nothing, and its status is true of its context.

use agentfold::Code;
use serde_json::{Value, json};

use crate::checks::{Verdict, ensure};
use crate::schedule::Episode;
use crate::stage::Stage;
use crate::tally::Seen;

pub fn check(stage: &Stage, episode: &Episode) -> Verdict {
    count(stage, episode);
    let context = episode.run.context.borrow();
    ensure!(context.ensure_idle().is_ok(), "the context is still busy");
    ensure!(!episode.link.as_ref().is_some_and(|link| link.holds_lock()), "the store's lock is still held");
    ensure!(!stage.effects.borrow().is_at_work(episode.actor), "a tool was not cancelled");
    if let Some(error) = episode.run.failure() {
        // The options are valid, but the function that gives a child's may throw.
        let is_refused = error.code == Code::InvalidConfig && !error.message.contains("it broke");
        ensure!(!is_refused && error.code != Code::Internal, "the run failed with {}: {error}", error.code);
    }
    if !episode.has_begun() || !episode.is_all_kept() {
        return Ok(());
    }

    ensure!(!context.is_interrupted(), "the run ended, but its context says that it was interrupted");
    for text in &episode.steered {
        ensure!(episode.after.contains(text), "steer took {text:?}, which is not in the history");
    }
    let Some(result) = &episode.result else { return Ok(()) };
    let waiting: Value = context.pending().into_iter().map(|(_, pending)| pending.id).collect();
    let listed: Value = result["pending"].as_array().unwrap().iter().map(|it| it["id"].clone()).collect();
    ensure!(listed == waiting, "the result lists {listed}, but the context {waiting}");
    let status = &result["status"];
    ensure!((status == "paused") == (waiting != json!([])), "the status is {status}, while {waiting} wait");
    Ok(())
}

fn count(stage: &Stage, episode: &Episode) {
    let status = episode.result.as_ref().and_then(|result| result["status"].as_str());
    stage.count(match (status, episode.failure()) {
        (Some("completed"), _) => Seen::Completed,
        (Some("paused"), _) => Seen::Paused,
        (Some("max_steps"), _) => Seen::MaxSteps,
        (Some("budget_exceeded"), _) => Seen::BudgetExceeded,
        (Some(_), _) => Seen::Aborted,
        (_, Some(Code::ScopeViolation)) => Seen::ScopeViolation,
        (_, Some(Code::ContextBusy)) => Seen::ContextBusy,
        _ if episode.run.error().message.contains("runMs") => Seen::RunTimedOut,
        _ => Seen::Failed,
    });
}
