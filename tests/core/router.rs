//! Retry by meaning, fallback, roles and budgets.

use agentfold::Code;
use serde_json::{Value, json};

use crate::sim::{EPOCH, Ending, Provider, Response, Run, World, calls, say, with};

fn ask(responses: Vec<Response>, options: Value) -> (Run, Provider) {
    let world = World::new();
    let provider = world.provider(responses);
    (world.run(with(json!({ "model": provider.model() }), options), "Go"), provider)
}

fn times(provider: &Provider) -> Vec<u64> {
    provider.requests().iter().map(|request| request.time).collect()
}

fn coded(status: u16, code: &str) -> Response {
    Response::json(status, json!({ "error": { "message": "no", "code": code } }))
}

#[test]
fn what_may_pass_is_tried_again_and_leaves_nothing_in_the_context() {
    for failure in [
        Response::error(429, "slow down"),
        Response::error(529, "overloaded"),
        Response::text(502, "<html>Bad gateway</html>"),
        coded(400, "tool_use_failed"),
        Response::error(400, "try again").header("x-should-retry", "true"),
        say("not this one").cut(2, Ending::Close),
        say("not this one").cut(2, Ending::Break),
        say("not this one").cut(2, Ending::Hang),
    ] {
        let (run, _) = ask(vec![failure, say("ok")], json!({}));
        let types = run.event_types();
        assert_eq!(types[types.len() - 4..], ["retry", "text_delta", "message", "step_end"]);
        assert_eq!(run.messages()[1..], [json!({ "role": "assistant", "content": "ok" })]);
    }
}

#[test]
fn what_will_not_pass_goes_to_the_next_model_at_once() {
    for (failure, code) in [
        (Response::error(401, "who?"), "auth"),
        (coded(429, "insufficient_quota"), "quota"),
        (Response::error(400, "Your credit balance is too low"), "quota"),
        (Response::error(400, "bad"), "bad_request"),
        (Response::text(413, ""), "context_overflow"),
        (Response::text(307, "").header("location", "https://elsewhere.test"), "bad_request"),
        (Response::error(500, "broken").header("x-should-retry", "false"), "provider"),
    ] {
        let world = World::new();
        let (first, second) = (world.provider(vec![failure]), world.provider(vec![say("ok")]));
        let run =
            world.run(json!({ "model": [first.model(), second.model_with(json!({ "id": "spare" }))] }), "Go");
        assert_eq!(run.events_of("retry")[0]["error"]["code"], code);
        assert_eq!((&run.events_of("step_end")[0]["model"], world.now()), (&json!("spare"), 0));
    }
}

#[test]
fn waits_double_with_jitter_up_to_the_longest() {
    let retry = json!({ "attempts": 6, "initialMs": 1000, "maxMs": 4000 });
    let (run, provider) = ask(vec![Response::error(500, "no"); 6], json!({ "retry": retry }));
    let waits: Vec<_> = times(&provider).windows(2).map(|pair| pair[1] - pair[0]).collect();
    for (wait, full) in waits.iter().zip([1000, 2000, 4000, 4000, 4000]) {
        assert!((full * 3 / 4..=full).contains(wait), "{waits:?}");
    }
    assert_ne!(waits[2], waits[3]);
    assert_eq!(
        run.events_of("retry").iter().map(|it| it["delayMs"].as_u64().unwrap()).collect::<Vec<_>>(),
        waits
    );
    assert_eq!((run.error().code, run.error().status), (Code::Provider, Some(500)));
}

#[test]
fn the_servers_delay_is_kept_in_each_of_its_forms() {
    let limited = || Response::error(429, "slow down");
    let in_body = json!({ "error": { "message": "quota", "details": [{ "retryDelay": "12.5s" }] } });
    for (failure, wait) in [
        (limited().header("retry-after", "20"), 20_000),
        (limited().header("retry-after", "1").header("retry-after-ms", "250.5"), 250),
        (limited().header("retry-after", "1").header("retry-after-ms", "0"), 1_000),
        (limited().header("retry-after", &format!("date {}", EPOCH + 7_000)), 7_000),
        (Response::json(429, in_body), 12_500),
    ] {
        assert_eq!(times(&ask(vec![failure, say("ok")], json!({})).1), [0, wait]);
    }
}

#[test]
fn no_try_starts_outside_the_window() {
    let failure = Response::error(429, "slow down").header("retry-after", "4");
    let (run, provider) = ask(vec![failure; 9], json!({ "retry": { "attempts": 9, "windowMs": 10_000 } }));
    assert_eq!((times(&provider), run.error().code), (vec![0, 4_000, 8_000], Code::RateLimited));
}

#[test]
fn when_all_fail_the_error_tells_what_each_said() {
    let world = World::new();
    let model = |id, status, text| {
        world.provider(vec![Response::error(status, text)]).model_with(json!({ "id": id }))
    };
    let run = world.run(json!({ "model": [model("a", 401, "bad key"), model("b", 400, "bad tool")] }), "Go");
    let expected =
        "every model failed:\n- a: HTTP 401: bad key (auth)\n- b: HTTP 400: bad tool (bad_request)";
    assert_eq!((run.error().code, run.error().to_string()), (Code::BadRequest, expected.into()));
}

#[test]
fn an_abort_ends_a_wait_at_once() {
    let world = World::new();
    let provider = world.provider(vec![Response::error(429, "wait").header("retry-after", "30")]);
    let mut run = world.start(json!({ "model": provider.model() }), "Go", &world.context());
    run.until_event("retry");
    run.abort();
    assert_eq!((&run.finish().result()["status"], world.now()), (&json!("aborted"), 0));
}

#[test]
fn a_step_goes_to_the_role_that_fits_it() {
    let world = World::new();
    let model = |id| world.provider_with(|_, _| say("ok")).model_with(json!({ "id": id }));
    let agent = json!({ "model": model("plain"), "roles": { "tools": model("handy") } });
    let used =
        |changes| world.run(with(agent.clone(), changes), "Go").events_of("step_start")[0]["model"].clone();
    assert_eq!(used(json!({})), "plain");
    assert_eq!(used(json!({ "tools": [world.tool("look")] })), "handy");
    assert_eq!(used(json!({ "tools": [world.tool("look")], "toolChoice": "none" })), "plain");
}

fn loop_under(budget: Value, response: Response) -> Run {
    let world = World::new();
    let model = world.provider_with(move |_, _| response.clone());
    let model = model.model_with(json!({ "price": { "input": 3, "output": 15, "cacheRead": 0.3 } }));
    world.run(json!({ "model": model, "tools": [world.tool("look")], "budget": budget }), "Go")
}

#[test]
fn a_budget_stops_the_run_before_the_request_after_the_one_that_spent_it() {
    for (budget, steps) in
        [(json!({ "tokens": 30 }), 2), (json!({ "tokens": 31 }), 3), (json!({ "cost": 0.0002 }), 2)]
    {
        let run = loop_under(budget, calls(&[("", "look", "{}")]));
        assert_eq!(
            [&run.result()["status"], &run.result()["steps"]],
            [&json!("budget_exceeded"), &json!(steps)]
        );
        assert_eq!(run.results().len(), steps);
    }
}

#[test]
fn cached_tokens_cost_their_own_price() {
    let usage = json!({ "prompt_tokens": 1000, "completion_tokens": 10, "prompt_tokens_details": { "cached_tokens": 900 } });
    let reply =
        Response::json(200, json!({ "choices": [{ "message": { "content": "ok" } }], "usage": usage }));
    assert_eq!(loop_under(json!({}), reply).result()["usage"]["cost"].as_f64(), Some(0.00072));
}

#[test]
fn a_provider_that_reports_no_usage_is_held_to_an_estimate() {
    let call = json!({ "function": { "name": "look", "arguments": "{}" } });
    let reply = Response::json(200, json!({ "choices": [{ "message": { "tool_calls": [call] } }] }));
    let result = loop_under(json!({ "tokens": 50 }), reply).result();
    assert_eq!([&result["status"], &result["usage"]["input"]], [&json!("budget_exceeded"), &json!(0)]);
}

#[test]
fn a_failed_try_that_reported_usage_counts() {
    let mut failure = say("lost").cut(2, Ending::Close);
    failure.chunks.push(br#"data: {"error":{"message":"overloaded"}}"#.into());
    let (run, _) = ask(vec![failure, say("ok")], json!({}));
    assert_eq!([&run.result()["usage"]["input"], &run.events_of("step_end")[0]["usage"]["input"]], [20, 20]);
}

#[test]
fn a_cost_budget_needs_a_price_even_on_a_model_that_a_hook_brings() {
    let world = World::new();
    let provider = world.provider(vec![]);
    let agent = json!({ "model": provider.model(), "budget": { "cost": 1 } });
    let priced = provider.model_with(json!({ "price": { "input": 1, "output": 1 } }));
    let unpriced = provider.model();
    let hooks = json!({ "beforeStep": world.hook(move |_| json!({ "model": unpriced })) });
    for agent in [agent.clone(), with(agent, json!({ "model": priced, "hooks": hooks }))] {
        assert_eq!(world.run(agent, "Go").error().to_string(), "budget.cost needs a price for sim");
    }
}
