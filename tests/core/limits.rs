//! Concurrency and requests a minute.

use serde_json::{Value, json};

use crate::sim::{Ending, Provider, Response, Run, World, calls, say};

fn start(world: &World, model: &Value, name: impl ToString) -> Run {
    let agent = json!({ "model": model, "tools": [world.tool("wait")], "retry": { "attempts": 1 } });
    let mut run = world.start(agent, name.to_string(), &world.context());
    run.poll();
    run
}

fn order(provider: &Provider) -> Vec<Value> {
    provider.requests().iter().map(|request| request.body["messages"][0]["content"].clone()).collect()
}

#[test]
fn runs_share_a_models_slots_first_come_first_served() {
    let world = World::new();
    let provider = world.provider_with(|index, _| say("ok").paced(10 + index as u64 % 7));
    let model = provider.model_with(json!({ "limits": { "concurrency": 3 } }));
    let mut runs: Vec<_> = (0..40).map(|index| start(&world, &model, index)).collect();
    // Polled last to first, so that the order cannot come from the test.
    runs.reverse();
    world.finish_all(&mut runs);
    assert_eq!(provider.most_connections(), 3);
    assert_eq!(order(&provider), (0..40).map(|index| json!(index.to_string())).collect::<Vec<_>>());
}

#[test]
fn no_minute_holds_more_requests_than_allowed() {
    let world = World::new();
    let provider = world.provider_with(|_, _| say("ok"));
    let model = provider.model_with(json!({ "limits": { "requestsPerMinute": 2 } }));
    let mut runs: Vec<_> = (0..5).map(|index| start(&world, &model, index)).collect();
    world.finish_all(&mut runs);
    let times: Vec<_> = provider.requests().iter().map(|request| request.time).collect();
    assert_eq!(times, [0, 0, 60_000, 60_000, 120_000]);
}

#[test]
fn a_slot_is_not_held_while_tools_run() {
    let world = World::new();
    let provider = world.provider(vec![calls(&[("a", "wait", r#"{"ms":9000}"#)]), say("ok"), say("ok")]);
    let model = provider.model_with(json!({ "limits": { "concurrency": 1 } }));
    let _busy_with_a_tool = start(&world, &model, "slow");
    start(&world, &model, "quick").finish();
    assert_eq!(world.now(), 0);
}

#[test]
fn a_slot_comes_back_after_an_abort_or_an_error() {
    let world = World::new();
    let provider =
        world.provider(vec![say("a b").cut(1, Ending::Hang), Response::error(500, "no"), say("ok")]);
    let model = provider.model_with(json!({ "limits": { "concurrency": 1 } }));
    let mut runs = ["holder", "waiter", "failing", "last"].map(|name| start(&world, &model, name));
    runs[0].abort();
    runs[1].abort();
    world.finish_all(&mut runs);
    assert_eq!(order(&provider), ["holder", "failing", "last"]);
    assert!(world.now() < 100);
}

#[test]
fn a_long_request_keeps_its_slot_but_one_that_the_runtime_dropped_loses_it() {
    for (world, is_polled, earliest, latest) in [
        (World::new(), true, 240_000, 241_000),
        (World::new(), false, 30_000, 31_000),
        (World::without_isolation(), false, 32_000, 33_000),
    ] {
        let provider = world.provider(vec![say("ok").paced(60_000), say("ok")]);
        let model = provider.model_with(json!({ "limits": { "concurrency": 1 } }));
        let mut runs = ["holder", "waiter"].map(|name| start(&world, &model, name));
        world.finish_all(&mut runs[usize::from(!is_polled)..]);
        assert!((earliest..latest).contains(&provider.requests()[1].time));
    }
}

#[test]
fn a_blocked_thread_costs_no_run_its_slot_or_its_place() {
    // The first reply takes four times its pace, and so ends either within the block or after it.
    for (block, pace) in [(8_000, 100), (40_000, 100), (40_000, 20_000)] {
        let world = World::without_isolation();
        let provider =
            world.provider_with(move |index, _| say("ok").paced(if index == 0 { pace } else { 1 }));
        let model = provider.model_with(json!({ "limits": { "concurrency": 1 } }));
        let mut runs: Vec<_> = (0..10).map(|index| start(&world, &model, index)).collect();
        world.block_until(block);
        runs.push(start(&world, &model, 10));
        runs.reverse();
        world.finish_all(&mut runs);
        assert_eq!(provider.most_connections(), 1);
        assert_eq!(order(&provider), (0..11).map(|index| json!(index.to_string())).collect::<Vec<_>>());
    }
}

#[test]
fn a_waiter_that_nobody_polls_does_not_hold_up_the_queue() {
    for world in [World::new(), World::without_isolation()] {
        let provider = world.provider_with(|_, _| say("ok").paced(10));
        let model = provider.model_with(json!({ "limits": { "concurrency": 1 } }));
        let [holder, _forgotten, last] =
            ["holder", "forgotten", "last"].map(|name| start(&world, &model, name));
        world.finish_all(&mut [holder, last]);
        assert_eq!(order(&provider), ["holder", "last"]);
        // At worst a lease of 2 s and its extension, each noticed at a look that comes 2 s later.
        assert!(world.now() <= 8_000);
    }
}

#[test]
fn a_model_keeps_its_count_for_the_minute_however_many_others_come_and_go() {
    let world = World::new();
    let provider = world.provider_with(|_, _| say("ok"));
    let model = provider.model_with(json!({ "limits": { "requestsPerMinute": 1 } }));
    start(&world, &model, "first").finish();
    for _ in 0..40 {
        let other = world.repeater(say("ok")).model_with(json!({ "limits": { "concurrency": 1 } }));
        start(&world, &other, "other").finish();
    }
    start(&world, &model, "second").finish();
    assert_eq!(provider.requests()[1].time, 60_000);
}
