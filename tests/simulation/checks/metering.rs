//! 7. Each `onUsage` function is told once of each request that reported usage, and a throw stops further requests.
//!
//! A report is known by its tokens, which no two replies share.

use serde_json::Value;

use super::{Check, Verdict, ensure};
use crate::generate::Program;
use crate::schedule::Episode;
use crate::stage::{Exchange, Stage};
use crate::tally::Seen;

#[derive(Default)]
pub struct Ledger {
    calls: Vec<Call>,
}

struct Call {
    hook: usize,
    request: usize,
    id: String,
    /// If it threw, how many requests had started by then.
    threw_after: Option<usize>,
}

/// The `onUsage` function with the number `hook` has dealt with `report`.
pub fn note_call(stage: &Stage, hook: usize, report: &Value, throws: bool) {
    stage.note(|| format!("onUsage {hook} {} {report}", if throws { "throws at" } else { "takes" }));
    Check::Metering.judge(stage, admit(stage, hook, report, throws));
}

fn admit(stage: &Stage, hook: usize, report: &Value, throws: bool) -> Verdict {
    let (exchanges, calls) = (stage.exchanges.borrow(), &mut stage.metering.borrow_mut().calls);
    let usage = report["usage"]["input"].as_u64().zip(report["usage"]["output"].as_u64());
    let request = exchanges.iter().position(|exchange| exchange.has_sent_usage && exchange.usage == usage);
    let request = request.ok_or_else(|| format!("no provider has sent the usage in {report}"))?;
    let exchange = &exchanges[request];
    ensure!(report["model"] == format!("model{}", exchange.model), "{report} names the wrong model");
    ensure!(exchange.actor == stage.actor.get(), "{report} is of another run");
    let is_above =
        exchange.agent.is_none_or(|agent| stage.agents.borrow()[agent].usage_hooks.contains(&hook));
    ensure!(is_above, "onUsage {hook} is told of request {request}, by an agent that is not under it");

    let id = report["id"].as_str().unwrap().to_owned();
    for earlier in calls.iter() {
        ensure!((earlier.hook, earlier.request) != (hook, request), "request {request} is reported twice");
        let is_consistent = (earlier.id == id) == (earlier.request == request);
        ensure!(
            is_consistent,
            "request {request} has the id {id}, and {} has {}",
            earlier.request,
            earlier.id
        );
    }
    calls.push(Call { hook, request, id, threw_after: throws.then_some(exchanges.len()) });
    Ok(())
}

/// After a run that was not cut off by a crash.
pub fn check_run(stage: &Stage, program: &Program, episode: &Episode) {
    if let Some((hook, request)) = find_lost_call(stage, program, episode) {
        stage.fail(Check::Metering, format!("onUsage {hook} was never told of request {request}"));
    }
    Check::Metering.judge(stage, check_throws(stage, program, episode));
}

/// Only here may a call be lost.
pub fn check_crashed_run(stage: &Stage, program: &Program, episode: &Episode) {
    stage.count_if(find_lost_call(stage, program, episode).is_some(), Seen::UsageLostInCrash);
    Check::Metering.judge(stage, check_throws(stage, program, episode));
}

/// A hook's number, and a request that it should have been told of.
fn find_lost_call(stage: &Stage, program: &Program, episode: &Episode) -> Option<(usize, usize)> {
    let (exchanges, agents, ledger) =
        (stage.exchanges.borrow(), stage.agents.borrow(), stage.metering.borrow());
    let is_due = |(_, exchange): &(_, &Exchange)| exchange.actor == episode.actor && exchange.has_sent_usage;
    for (request, exchange) in exchanges.iter().enumerate().filter(is_due) {
        // A request for a summary does not tell whose it is.
        let agent = exchange.agent.map(|number| &agents[number]);
        let hooks = agent.map_or(&program.usage_hooks, |agent| &agent.usage_hooks);
        for (index, &hook) in hooks.iter().enumerate() {
            if !ledger.calls.iter().any(|call| (call.hook, call.request) == (hook, request)) {
                return Some((hook, request));
            }
            let is_childs = agent.is_some_and(|agent| !agent.is_top);
            stage.count(Seen::UsageReported);
            stage.count_if(!exchange.is_whole, Seen::UsageOfFailure);
            stage.count_if(exchange.is_whole && !exchange.has_sent_all, Seen::UsageOfCutReply);
            stage.count_if(agent.is_none(), Seen::UsageOfSummary);
            stage.count_if(is_childs, Seen::UsageOfChild);
            stage.count_if(is_childs && hooks[..index].contains(&hook), Seen::SharedUsageHook);
        }
    }
    None
}

fn check_throws(stage: &Stage, program: &Program, episode: &Episode) -> Verdict {
    let exchanges = stage.exchanges.borrow();
    for call in stage.metering.borrow().calls.iter() {
        let reported = &exchanges[call.request];
        let Some(started) = call.threw_after.filter(|_| reported.actor == episode.actor) else { continue };
        let fails_top = program.usage_hooks.contains(&call.hook);
        stage.count(if fails_top { Seen::UsageHookThrows } else { Seen::ChildsUsageHookThrows });
        ensure!(
            !fails_top || episode.result.is_none(),
            "onUsage {} threw, but the run did not fail",
            call.hook
        );
        // The agent that made the request must wait for the hook. Others stop once it has thrown.
        for (request, later) in exchanges.iter().enumerate().skip(call.request + 1) {
            let is_stopped = is_same_lane(stage, reported, later) || (fails_top && request >= started);
            ensure!(
                later.actor != episode.actor || !is_stopped,
                "request {request} started, though onUsage threw at request {}",
                call.request
            );
        }
    }
    Ok(())
}

/// `false` where the requests do not tell.
fn is_same_lane(stage: &Stage, one: &Exchange, other: &Exchange) -> bool {
    let is_top = one.agent.is_some_and(|agent| stage.agents.borrow()[agent].is_top);
    let overlaps_itself = one.agent.is_some_and(|agent| stage.agents.borrow()[agent].overlaps_itself);
    let has_same_parent = one.parent_call.is_some() && one.parent_call == other.parent_call;
    one.agent == other.agent && (is_top || (has_same_parent && !overlaps_itself))
}
