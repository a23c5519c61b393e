//! What is particular to Responses, Anthropic and Gemini, beyond the recordings. The replies here are synthetic.

use agentfold::Code;
use serde_json::{Value, json};

use crate::hand_off::{refusal, signed_step, step};
use crate::sim::{Response, Run, World, with};

fn sent(config: Value, options: Value) -> Value {
    step(&World::new(), &World::new().context(), config, options, refusal())
}

fn play(protocol: &str, responses: Vec<Response>) -> Run {
    let world = World::new();
    let model = world.provider(responses).model_with(json!({ "protocol": protocol }));
    world.run(json!({ "model": model, "maxSteps": 2, "retry": { "attempts": 1 } }), "Go")
}

#[test]
fn each_protocol_sends_its_vendors_address_and_no_more_headers_than_it_needs() {
    let anthropic = json!({ "anthropic-version": "2023-06-01", "anthropic-dangerous-direct-browser-access": "true", "x-api-key": "k" });
    let gemini = "https://generativelanguage.googleapis.com/v1beta/models/sim:streamGenerateContent?alt=sse";
    for (protocol, url, headers) in [
        ("openai-responses", "https://api.openai.com/v1/responses", json!({ "authorization": "Bearer k" })),
        ("anthropic", "https://api.anthropic.com/v1/messages", anthropic),
        ("gemini", gemini, json!({ "x-goog-api-key": "k" })),
    ] {
        let world = World::new();
        let provider = world.provider(vec![refusal()]);
        world.run(json!({ "model": provider.model_with(json!({ "protocol": protocol, "baseURL": null, "apiKey": "k" })) }), "Go");
        let request = provider.requests().remove(0);
        assert_eq!(
            (request.url, request.headers),
            (url.into(), with(headers, json!({ "content-type": "application/json" })))
        );
    }
}

#[test]
fn a_forced_choice_and_the_system_prompt_take_each_protocols_form() {
    let request = |protocol| {
        sent(json!({ "protocol": protocol }), json!({ "toolChoice": { "name": "look" }, "system": "Hi" }))
    };
    let (responses, anthropic, gemini) =
        (request("openai-responses"), request("anthropic"), request("gemini"));
    assert_eq!(responses["tool_choice"], json!({ "type": "function", "name": "look" }));
    assert_eq!(anthropic["tool_choice"], json!({ "type": "tool", "name": "look" }));
    assert_eq!(
        gemini["toolConfig"]["functionCallingConfig"],
        json!({ "mode": "ANY", "allowedFunctionNames": ["look"] })
    );
    let prompts = [
        &responses["instructions"],
        &anthropic["system"][0]["text"],
        &gemini["systemInstruction"]["parts"][0]["text"],
    ];
    assert_eq!(prompts, ["Hi"; 3]);
    assert_eq!([&responses["store"], &responses["tools"][0]["strict"]], [false, false]);
    assert_eq!(
        [&anthropic["cache_control"]["type"], &anthropic["system"][0]["cache_control"]["type"]],
        ["ephemeral"; 2]
    );
}

#[test]
fn reasoning_is_asked_for_as_each_generation_of_model_takes_it() {
    let request = |protocol, model| {
        sent(json!({ "protocol": protocol, "model": model }), json!({ "reasoning": "low" }))
    };
    for model in ["claude-sonnet-4-5-20250929", "claude-3-7-sonnet-latest", "claude-opus-4-20250514", "other"]
    {
        assert_eq!(
            request("anthropic", model)["thinking"],
            json!({ "type": "enabled", "budget_tokens": 2048 })
        );
    }
    for model in ["claude-opus-4-6", "claude-fable-5", "anthropic/claude-sonnet-5.5"] {
        let body = request("anthropic", model);
        assert_eq!([&body["thinking"]["type"], &body["output_config"]["effort"]], ["adaptive", "low"]);
    }
    assert_eq!(
        request("gemini", "gemini-2.5-pro")["generationConfig"]["thinkingConfig"]["thinkingBudget"],
        2048
    );
    assert_eq!(
        request("gemini", "gemini-3-pro")["generationConfig"]["thinkingConfig"]["thinkingLevel"],
        "low"
    );
    assert_eq!(
        request("openai-responses", "gpt-5")["reasoning"],
        json!({ "effort": "low", "summary": "auto" })
    );
}

#[test]
fn thinking_goes_back_only_while_all_before_it_is_unchanged() {
    let (world, context) = (World::new(), World::new().context());
    let signatures = |options: Value, response| {
        let options = with(json!({ "reasoning": "low" }), options);
        let request = step(&world, &context, json!({ "protocol": "anthropic" }), options, response);
        let sent = ["FIRST", "SECOND"].into_iter().filter(|it| request.to_string().contains(it));
        (sent.collect::<Vec<_>>(), request.get("thinking").is_some())
    };
    signatures(json!({}), signed_step("anthropic", "FIRST"));
    assert_eq!(signatures(json!({}), refusal()), (vec!["FIRST"], true));
    // A turn that shows no thinking may not ask for a budget either.
    assert_eq!(signatures(json!({ "tools": [world.tool("other")] }), refusal()), (vec![], false));
    assert_eq!(signatures(json!({ "system": "New" }), signed_step("anthropic", "SECOND")).0, [""; 0]);
    assert_eq!(signatures(json!({ "system": "New" }), refusal()).0, ["SECOND"]);
    assert_eq!(signatures(json!({}), refusal()).0, ["FIRST"]);
}

#[test]
fn a_turn_that_anthropic_paused_is_sent_back_to_go_on() {
    let reply = |text, reason| {
        Response::json(200, json!({ "content": [{ "type": "text", "text": text }], "stop_reason": reason }))
    };
    let result =
        play("anthropic", vec![reply("Searching", "pause_turn"), reply("Found", "end_turn")]).result();
    assert_eq!([&result["status"], &result["text"]], ["completed", "Found"]);
}

#[test]
fn a_call_that_anthropic_cut_before_its_arguments_is_not_taken_for_one_without_any() {
    let start = json!({ "type": "content_block_start", "index": 0, "content_block": { "type": "tool_use", "id": "a", "name": "wipe", "input": {} } });
    let end = json!({ "type": "message_delta", "delta": { "stop_reason": "max_tokens" } });
    assert_eq!(
        play("anthropic", vec![Response::events([start, end]), refusal()]).events_of("tool_call")[0]["args"],
        ""
    );
}

#[test]
fn responses_takes_text_and_arguments_from_a_finished_item_that_had_no_deltas() {
    let done =
        |index, item| json!({ "type": "response.output_item.done", "output_index": index, "item": item });
    let events = [
        done(0, json!({ "type": "message", "content": [{ "type": "output_text", "text": "Hi" }] })),
        done(
            1,
            json!({ "type": "function_call", "call_id": "a", "name": "look", "arguments": r#"{"n":1}"# }),
        ),
        json!({ "type": "response.completed", "response": { "status": "completed", "output": [] } }),
    ];
    let run = play("openai-responses", vec![Response::events(events), refusal()]);
    assert_eq!(
        (run.streamed("text_delta"), &run.events_of("tool_call")[0]["args"]),
        ("Hi".into(), &json!({ "n": 1 }))
    );
}

#[test]
fn failures_within_a_200_are_found_in_each_of_their_forms() {
    let text = json!({ "candidates": [{ "content": { "parts": [{ "text": "Hi" }] } }] });
    let bare = format!("data: {text}\r\n\r\n{:#}\n", json!({ "error": { "code": 503, "message": "busy" } }));
    let flat = json!({ "type": "error", "code": "rate_limit_exceeded", "message": "slow" });
    let failed = json!({ "type": "response.failed", "response": { "status": "failed", "error": { "message": "oops" } } });
    let malformed = json!({ "candidates": [{ "finishReason": "MALFORMED_FUNCTION_CALL" }] });
    for (protocol, response, code) in [
        ("gemini", Response::text(200, &bare), Code::Provider),
        ("gemini", Response::events([malformed]), Code::Provider),
        (
            "gemini",
            Response::json(200, json!([text, { "error": { "code": 429, "message": "slow" } }])),
            Code::RateLimited,
        ),
        ("openai-responses", Response::events([flat]), Code::RateLimited),
        ("openai-responses", Response::events([failed]), Code::Provider),
        ("openai-responses", Response::text(200, "data: [DONE]\n\n"), Code::Network),
        (
            "anthropic",
            Response::json(200, json!({ "content": [], "stop_reason": "schema_enforcement_failed" })),
            Code::Provider,
        ),
    ] {
        let error = play(protocol, vec![response]).error();
        assert_eq!((error.code, error.retryable), (code, true), "{error}");
    }
}

#[test]
fn responses_gets_its_searches_and_compactions_back_in_their_place_without_ids() {
    let search = json!({ "type": "web_search_call", "action": { "type": "search", "query": "Oslo" } });
    let compaction = json!({ "type": "compaction", "encrypted_content": "AAAA" });
    let [first, second] = [&search, &compaction].map(|item| with(item.clone(), json!({ "id": "stored" })));
    let text = json!({ "type": "message", "content": [{ "text": "Rain" }] });
    let reply = Response::json(200, json!({ "output": [first, second, text] }));

    let (world, context) = (World::new(), World::new().context());
    let config = json!({ "protocol": "openai-responses" });
    step(&world, &context, config.clone(), json!({}), reply);
    let input = &step(&world, &context, config, json!({}), refusal())["input"];
    assert_eq!([&input[1], &input[2], &input[3]["type"]], [&search, &compaction, &json!("message")]);
}
