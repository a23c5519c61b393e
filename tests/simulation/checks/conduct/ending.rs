//! A run that has ended holds nothing, and its status is true of its context and of its stored ending.

use agentfold::Code;
use serde_json::{Value, json};

use crate::checks::{Verdict, ensure, guardrails};
use crate::history::History;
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
    // What adds to blocked input is blocked with it.
    for text in episode.steered.iter().filter(|_| !guardrails::has_blocked(stage, episode.actor)) {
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

pub fn check_stored(stage: &Stage, episode: &Episode, history: &History) -> Verdict {
    let written = history.run_since(episode.length_before);
    let end = written.iter().find(|record| record.is_main("run_end") || record.is_main("run_pause"));
    let Some(end) = end.filter(|_| episode.is_all_kept()) else { return Ok(()) };
    let ending = &end.ending;
    let status = if end.kind == "run_pause" { "paused" } else { ending["status"].as_str().unwrap_or("none") };
    if let Some(result) = &episode.result {
        ensure!(result["status"] == status, "the run gave {result}, but is stored as {status}");
        let is_same = |key| result[key] == ending[key];
        let agrees = status == "paused" || (is_same("blocked") && is_same("finishReason"));
        ensure!(agrees, "the run gave {result}, but its stored ending is {ending}");
        stage.count_if(status != "paused", Seen::StoredEnding);
        return Ok(());
    }
    let error = episode.run.error();
    if status == "failed" {
        ensure!(ending["code"] == error.code.to_string(), "the run failed with {}, not {ending}", error.code);
        stage.count(Seen::StoredFailure);
        return Ok(());
    }
    ensure!(is_after_end(&error.message, status), "the run is stored as {status}, but failed: {error}");
    stage.count(Seen::FailureAfterEnd);
    Ok(())
}

/// Whether the failure is of a hook that is awaited after a run has been stored as ended with `status`.
pub fn is_after_end(message: &str, status: &str) -> bool {
    message.starts_with("afterRun threw") || (message.starts_with("onUsage threw") && status == "aborted")
}

fn count(stage: &Stage, episode: &Episode) {
    stage.count(match (episode.status(), episode.failure()) {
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
