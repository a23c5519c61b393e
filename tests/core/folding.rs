//! Long runs stay within the window, and lose nothing.

use agentfold::Code;
use agentfold::internals::history::{History, SharedHistory};
use agentfold::internals::json;
use serde_json::{Value, json};

use crate::context::{add, user};
use crate::interruptions::assert_calls_are_answered;
use crate::sim::{Provider, Response, World, calls, messages, say, with};
use crate::tree::share;

pub fn unfold(context: &SharedHistory, id: &Value) -> Vec<Value> {
    let originals = context.borrow().unfold(id.as_str().unwrap()).unwrap();
    serde_json::from_str(&json::encode(originals.as_slice())).unwrap()
}

/// Calls `look` at every step, and reports a token for every four bytes that it is sent.
fn looker(world: &World) -> Provider {
    world.provider_with(|index, request| {
        let call = json!({ "id": format!("c{index}"), "function": { "name": "look", "arguments": "{}" } });
        let usage = json!({ "prompt_tokens": request.text.len() / 4, "completion_tokens": 10 });
        Response::json(200, json!({ "choices": [{ "message": { "tool_calls": [call] } }], "usage": usage }))
    })
}

fn large_tool(world: &World) -> Value {
    let execute =
        world.hook(|input| json!({ "value": format!("{} {}", input["callId"], "data ".repeat(400)) }));
    with(world.tool("look"), json!({ "execute": execute }))
}

fn old_conversation(world: &World, text: &str) -> SharedHistory {
    let context = world.context();
    add(world, &context, json!([user(text), { "role": "assistant", "content": "Noted" }])).unwrap();
    context
}

#[test]
fn two_hundred_steps_stay_near_the_threshold_and_every_result_stays_in_the_tree() {
    let world = World::new();
    let (provider, summarizer) = (looker(&world), world.provider_with(|_, _| say("So far so good")));
    let options =
        json!({ "roles": { "summary": summarizer.model() }, "fold": { "atTokens": 8_000 }, "maxSteps": 200 });
    let input = json!([{ "role": "system", "content": "Rules" }, user("The task")]);
    let run =
        world.run(with(options, json!({ "model": provider.model(), "tools": [large_tool(&world)] })), input);

    for request in provider.requests() {
        assert!(request.text.len() / 4 < 8_100);
        assert_eq!(
            [&request.body["messages"][0]["content"], &request.body["messages"][1]["content"]],
            ["Rules", "The task"]
        );
        assert_calls_are_answered(&request.body);
    }
    let folds = run.events_of("fold");
    assert!((10..20).contains(&folds.len()), "{} folds", folds.len());
    assert!(summarizer.requests()[1].text.contains("So far so good"));

    let reloaded = share(History::from_json(&run.context.borrow().to_json()).unwrap());
    let all = [unfold(&reloaded, &folds.last().unwrap()["id"]), messages(&reloaded)].concat();
    let ids: Vec<_> = all.iter().filter_map(|message| message["toolCallId"].as_str()).collect();
    assert_eq!(ids, (0..200).map(|index| format!("c{index}")).collect::<Vec<_>>());
}

#[test]
fn cjk_text_is_not_undercounted() {
    for (text, folds) in [("語".repeat(1_000), 1), ("a".repeat(1_000), 0)] {
        let world = World::new();
        let fold = json!({ "atTokens": 1_000, "keepSteps": 0, "summarize": world.hook(|_| json!("Short")) });
        let agent = json!({ "model": world.provider(vec![say("ok")]).model(), "fold": fold });
        assert_eq!(
            world.start(agent, "Go", &old_conversation(&world, &text)).finish().events_of("fold").len(),
            folds
        );
    }
}

#[test]
fn an_overflow_folds_and_tries_the_step_once_more() {
    let overflow = || Response::error(400, "prompt is too long");
    for (second, code) in [(say("ok"), None), (overflow(), Some(Code::ContextOverflow))] {
        let world = World::new();
        let provider = world.provider(vec![overflow(), second]);
        let agent = json!({ "model": provider.model(), "fold": { "keepSteps": 0, "summarize": world.hook(|_| json!("Short")) } });
        let run = world.start(agent, "Go", &old_conversation(&world, "Long")).finish();
        assert_eq!(run.failure().map(|error| error.code), code);
        assert_eq!(
            provider.body(1)["messages"],
            json!([user("Summary of earlier messages:\nShort"), user("Go")])
        );
    }
}

#[test]
fn what_is_too_long_for_the_summary_model_goes_in_pieces() {
    let world = World::new();
    let provider = world.provider_with(|_, request| {
        if request.text.len() > 9_000 { Response::error(400, "prompt is too long") } else { say("ok") }
    });
    let context = old_conversation(&world, &"xyz".repeat(10_000));
    let run = world
        .start(json!({ "model": provider.model(), "fold": { "keepSteps": 0 } }), "Go", &context)
        .finish();
    let accepted = provider.requests().into_iter().filter(|request| request.text.len() <= 9_000);
    assert_eq!(
        (accepted.map(|it| it.text.matches('z').count()).sum::<usize>(), &run.result()["text"]),
        (10_000, &json!("ok"))
    );
}

#[test]
fn a_summary_that_fails_or_is_not_cleared_leaves_the_history_untouched() {
    for (clearance, response, code) in [
        (json!(["pii"]), Response::error(401, "who?"), Code::Auth),
        (json!(["pii"]), say(""), Code::InvalidResponse),
        (json!([]), say("leaked"), Code::ScopeViolation),
    ] {
        let (world, context) = (World::new(), World::new().context());
        let secret = json!({ "role": "user", "content": "x".repeat(900), "scopes": ["pii"] });
        add(&world, &context, json!([secret])).unwrap();
        let summary = world.provider(vec![response]).model_with(json!({ "allowScopes": clearance }));
        let model = world.provider(vec![]).model_with(json!({ "allowScopes": ["pii"] }));
        let agent = json!({ "model": model, "roles": { "summary": summary }, "fold": { "atTokens": 100, "keepSteps": 0 } });
        let run = world.start(agent, "Go", &context).finish();
        assert_eq!((run.error().code, run.messages()), (code, vec![secret, user("Go")]));
    }
}

#[test]
fn the_model_sees_the_start_of_a_large_result_and_can_read_the_rest_in_pieces() {
    let world = World::new();
    let text = "😀".repeat(50);
    let provider = world.provider(vec![
        calls(&[("a", "look", &json!({ "say": text }).to_string())]),
        calls(&[("b", "unfold", r#"{"id":"a","offset":13}"#), ("c", "unfold", r#"{"id":"elsewhere"}"#)]),
        say("ok"),
    ]);
    let fold = json!({ "maxResultChars": 20, "unfoldTool": true });
    let run =
        world.run(json!({ "model": provider.model(), "tools": [world.tool("look")], "fold": fold }), "Go");
    let piece = "😀".repeat(20);
    assert_eq!(run.results()[0], format!("{piece}\n[30 more characters were cut; unfold \"a\" to read all]"));
    assert_eq!(run.results()[1], format!("{piece}\n[More follows from offset 33.]"));
    assert!(run.results()[2].starts_with("No summary or shortened result"));
    assert_eq!(unfold(&run.context, &json!("a"))[0]["content"], text);
}
