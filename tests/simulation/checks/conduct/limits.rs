//! Concurrency, requests a minute, `maxSteps` and the budget, by the providers' own figures.

use std::collections::BTreeMap;

use agentfold::internals::count_tickets;

use crate::checks::{Verdict, ensure};
use crate::faulty::Server;
use crate::generate::{Budget, Program};
use crate::history::History;
use crate::schedule::Episode;
use crate::sim::EPOCH;
use crate::stage::{Exchange, Stage};
use crate::tally::Seen;

const MINUTE: u64 = 60_000;

pub fn check_server(stage: &Stage, server: &Server) -> Verdict {
    let (model, provider) = (server.model, &server.provider);
    let exchanges = stage.exchanges.borrow();
    let own: Vec<_> = exchanges.iter().filter(|exchange| exchange.model == model.number).collect();
    ensure!(provider.open_connections() == 0, "a connection to model{} is still open", model.number);
    if let Some(limit) = model.concurrency {
        let most = provider.most_connections();
        ensure!(most <= limit, "model{} had {most} requests at once, over its {limit}", model.number);
        let is_shared = own.iter().any(|exchange| exchange.actor.conversation != own[0].actor.conversation);
        stage.count_if(most == limit, Seen::SlotsFull);
        stage.count_if(most == limit && is_shared, Seen::SharedSlots);
    }
    if let Some(limit) = model.per_minute {
        for window in own.windows(limit + 1) {
            let span = window[limit].time - window[0].time;
            ensure!(span >= MINUTE, "model{} had over {limit} requests in {span} ms", model.number);
            stage.count_if(span == MINUTE, Seen::MinuteFull);
        }
    }
    ensure!(count_tickets() == 0, "a slot never came back");
    Ok(())
}

/// The count goes on across pauses and crashes, since neither writes a `run_start`.
pub fn check_steps(stage: &Stage, history: &History) -> Verdict {
    let mut steps = BTreeMap::new();
    for record in history.last_run() {
        if record.kind == "run_start" {
            steps.remove(record.lane);
        }
        let Some(request) = record.request() else { continue };
        let agent = stage.exchanges.borrow()[request].agent.ok_or("a summary passed for a step")?;
        let taken = steps.entry(record.lane).or_insert(0);
        *taken += 1;
        let limit = stage.agents.borrow()[agent].max_steps;
        // A merge can bring steps that another branch took. They count, but no limit can keep them out.
        let is_merged = !record.origin.is_empty();
        ensure!(is_merged || *taken <= limit, "agent {agent} took {taken} steps, over its {limit}");
    }
    Ok(())
}

/// No request starts, at any depth, once the replies before it have spent the budget.
pub fn check_budget(stage: &Stage, program: &Program, episode: &Episode, history: &History) -> Verdict {
    let Some(budget) = program.budget.filter(|_| episode.is_all_kept()) else { return Ok(()) };
    let (exchanges, records) = (stage.exchanges.borrow(), history.last_run());
    let (Budget::Tokens(limit) | Budget::Cost(limit)) = budget;
    let price = |exchange: &Exchange| match budget {
        Budget::Tokens(_) => exchange.tokens(),
        Budget::Cost(_) => exchange.tokens() * program.servers[exchange.model].model.price,
    };
    let is_exceeded = episode.result.as_ref().is_some_and(|result| result["status"] == "budget_exceeded");
    stage.count_if(is_exceeded && matches!(budget, Budget::Cost(_)), Seen::CostBudgetExceeded);
    // Within one millisecond, a child may start a request before its sibling's reply ends.
    let has_siblings = history.records.iter().filter(|record| record.kind == "child").count() > 1;
    for exchange in exchanges.iter().filter(|exchange| exchange.actor == episode.actor) {
        let end = EPOCH + exchange.time + u64::from(!has_siblings);
        let replies = records.iter().filter(|record| record.date < end).filter_map(|record| record.request());
        let spent: u64 = replies.map(|request| price(&exchanges[request])).sum();
        ensure!(spent < limit, "a request began at {} ms, with {spent} of {limit} spent", exchange.time);
    }
    Ok(())
}
