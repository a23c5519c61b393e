//! A refusal that names its cause is answered with a reshaped request. Chat templates' refusals are tested on a recording,
//! in the package's tests. The wordings here are from public bug reports, and the servers are synthetic.

use agentfold::Code;
use serde_json::{Value, json};

use crate::context::{add, answer, asking, user};
use crate::hand_off::signed_step;
use crate::profiles::file;
use crate::sim::{Provider, Response, Run, World, calls, say, with};

const NO_IMAGES: &str = "image input is not supported - hint: you may need to provide the mmproj";

/// Refuses each request that holds `text`, and answers any other.
fn refusing(world: &World, text: &'static str, status: u16, message: &'static str) -> Provider {
    world.provider_with(move |_, request| {
        if request.text.contains(text) { Response::error(status, message) } else { say("ok") }
    })
}

fn images(data: &[&str]) -> Value {
    data.iter().map(|data| file("image/png", data)).collect()
}

fn warnings(run: &Run) -> Vec<String> {
    run.events_of("warning").iter().map(|event| event["code"].as_str().unwrap().to_owned()).collect()
}

fn last_request(provider: &Provider) -> String {
    provider.requests().pop().unwrap().text
}

#[test]
fn a_refused_setting_is_changed_at_once_and_stays_changed_for_that_model() {
    let output = json!({ "json": r#"{"type":"string"}"# });
    for (options, refused, message, then) in [
        (
            json!({ "temperature": 0 }),
            "temperature",
            "Unsupported parameter: 'temperature' is not supported with this model.",
            "",
        ),
        (
            json!({ "temperature": 0, "topP": 1 }),
            "top_p",
            "`temperature` and `top_p` cannot both be specified for this model.",
            "temperature",
        ),
        (json!({ "stopSequences": ["a"] }), "stop", "Argument not supported on this model: stop", ""),
        (
            json!({ "maxTokens": 9 }),
            "max_tokens",
            "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
            "max_completion_tokens",
        ),
        (json!({}), "stream_options", "Unrecognized request argument supplied: stream_options", ""),
        (
            json!({ "reasoning": "none" }),
            "none",
            "'reasoning_effort' does not support 'none' with this model. Supported values are: 'medium' and 'high'.",
            "medium",
        ),
        (
            json!({ "reasoning": "max" }),
            "\"max\"",
            "This model does not support effort level 'max'.",
            "xhigh",
        ),
        (
            json!({ "reasoning": "low" }),
            "reasoning_effort",
            "Model grok-x does not support parameter reasoningEffort.",
            "",
        ),
        (
            json!({ "output": output }),
            "json_schema",
            "This response_format type is unavailable now",
            "json_object",
        ),
    ] {
        let world = World::new();
        let provider = world.provider_with(move |_, request| {
            if request.text.contains(refused) { Response::error(400, message) } else { say("\"ok\"") }
        });
        let spare = world.provider(vec![]);
        let agent =
            with(json!({ "model": [provider.model(), spare.model()], "retry": { "attempts": 1 } }), options);
        let run = world.run(agent.clone(), "Go");
        assert_eq!(
            (&run.result()["status"], provider.requests().len()),
            (&json!("completed"), 2),
            "{message}"
        );
        assert!(
            warnings(&run).contains(&"request_reshaped".into()) && last_request(&provider).contains(then)
        );

        world.run(agent, "Again").result();
        assert_eq!(provider.requests().len(), 3, "{message}");
    }
}

#[test]
fn a_value_out_of_range_and_a_field_that_the_caller_set_are_not_changed() {
    for (config, message) in [
        (json!({}), "temperature must be between 0 and 2"),
        (json!({}), "Unsupported value: temperature cannot be greater than 1"),
        (json!({ "compat": { "temperature": true } }), "temperature is not supported"),
        (json!({ "body": { "temperature": 9 } }), "temperature is not supported"),
    ] {
        let world = World::new();
        let provider = refusing(&world, "temperature", 400, message);
        let temperature = config.get("body").is_none().then_some(9);
        let run =
            world.run(json!({ "model": provider.model_with(config), "temperature": temperature }), "Go");
        assert_eq!((run.error().code, provider.requests().len()), (Code::BadRequest, 1), "{message}");
    }
}

#[test]
fn what_was_learned_lapses_after_an_hour_and_is_not_another_models() {
    let world = World::new();
    let provider = refusing(&world, "seed", 400, "Unknown parameter: 'seed'");
    let requests_for = |config: Value| {
        let before = provider.requests().len();
        world.run(json!({ "model": provider.model_with(config), "seed": 1 }), "Go").result();
        provider.requests().len() - before
    };
    assert_eq!([json!({}), json!({}), json!({ "model": "other" })].map(requests_for), [2, 1, 2]);
    world.block_until(world.now() + 60 * 60 * 1000);
    assert_eq!(requests_for(json!({})), 2);
}

#[test]
fn a_change_that_did_not_cure_the_refusal_is_neither_kept_nor_remembered() {
    let world = World::new();
    let provider = refusing(&world, "BBBB", 400, "Unsupported image: temperature.png");
    let agent = json!({ "model": provider.model(), "temperature": 0 });
    world.run(agent.clone(), images(&["BBBB"])).result();
    assert!(last_request(&provider).contains("temperature"));
    world.run(agent, "Go").result();
    assert!(last_request(&provider).contains("temperature"));
}

#[test]
fn a_file_is_dropped_only_once_the_rest_of_the_chain_has_failed() {
    let world = World::new();
    let text_only = refusing(&world, "image_url", 500, NO_IMAGES);
    let vision = world.provider(vec![say("A cat"), Response::error(401, "no"), say("A dog")]);
    let agent = json!({ "model": [text_only.model(), vision.model_with(json!({ "id": "vision" }))] });
    let counts = || [text_only.requests().len(), vision.requests().len()];

    let run = world.run(agent.clone(), images(&["AAAA"]));
    assert_eq!((&run.result()["text"], counts(), warnings(&run).len()), (&json!("A cat"), [1, 1], 0));

    let run = world.run(agent.clone(), images(&["AAAA"]));
    assert_eq!((&run.result()["text"], counts()), (&json!("ok"), [3, 2]));
    assert!(
        warnings(&run).contains(&"content_dropped".into()) && last_request(&text_only).contains("file.png")
    );
    assert_eq!(run.messages()[0]["content"], images(&["AAAA"]));

    // Now that the first is known to read no images, it is asked last for them, and first for anything else.
    let run = world.run(agent.clone(), images(&["AAAA"]));
    assert_eq!((&run.events_of("step_start")[0]["model"], counts()), (&json!("vision"), [3, 3]));
    assert_eq!(world.run(agent, "Go").result()["text"], "ok");
}

#[test]
fn a_model_that_is_not_cleared_is_not_asked_in_the_place_of_one_that_drops_a_file() {
    let world = World::new();
    let (cleared, other) = (refusing(&world, "image_url", 500, NO_IMAGES), world.provider(vec![]));
    let chain = [cleared.model_with(json!({ "allowScopes": ["pii"] })), other.model()];
    let run = world.run(json!({ "model": chain, "scope": "pii" }), images(&["AAAA"]));
    assert_eq!((&run.result()["text"], other.requests().len()), (&json!("ok"), 0));
}

#[test]
fn a_bad_file_costs_its_own_conversation_that_file_and_no_other_anything() {
    for message in [
        "Could not process image",
        "This model does not support images larger than 2000 pixels",
        "This model does not support image URLs. Send base64 data.",
        "Image input is not a valid PNG",
    ] {
        for data in [["BBBB", "AAAA", "CCCC"], ["AAAA", "BBBB", "CCCC"], ["AAAA", "CCCC", "BBBB"]] {
            let world = World::new();
            let provider = refusing(&world, "BBBB", 400, message);
            let agent = json!({ "model": provider.model() });
            let run = world.run(agent.clone(), images(&data));
            assert_eq!(warnings(&run), ["content_dropped"]);

            let before = provider.requests().len();
            world.start(agent.clone(), images(&["DDDD"]), &run.context).finish().result();
            assert_eq!(provider.requests().len(), before + 1);
            assert!(["AAAA", "CCCC", "DDDD"].iter().all(|kept| last_request(&provider).contains(kept)));

            assert!(warnings(&world.run(agent, images(&["EEEE"]))).is_empty());
            assert!(last_request(&provider).contains("EEEE"));
        }
    }
}

/// The data of the images in a request, in order.
fn images_in(text: &str) -> Vec<String> {
    text.split("base64,").skip(1).map(|rest| rest[..4].to_owned()).collect()
}

fn turns(images_of_each: &[&[&str]]) -> Value {
    let turn = |data: &&[&str]| {
        [json!({ "role": "assistant", "content": "Hi" }), json!({ "role": "user", "content": images(data) })]
    };
    images_of_each.iter().flat_map(turn).collect()
}

#[test]
fn files_that_a_refusal_names_by_their_path_are_the_only_ones_dropped() {
    let world = World::new();
    let provider = world.provider_with(|_, request| {
        let parts = request.body["messages"][1]["content"].as_array().unwrap();
        match parts.iter().position(|part| part.to_string().contains("BAD")) {
            Some(index) => {
                Response::error(400, &format!("messages.1.content.{index}.image.source: too wide"))
            }
            None => say("ok"),
        }
    });
    let good = ["AAAA", "BBBB", "CCCC", "DDDD", "EEEE", "FFFF"];
    world
        .run(json!({ "model": provider.model() }), turns(&[&[&["BAD1", "BAD2"][..], &good].concat()]))
        .result();
    assert_eq!(
        (images_in(&last_request(&provider)), provider.requests().len()),
        (good.map(String::from).into(), 3)
    );
}

#[test]
fn several_bad_files_cost_either_the_old_files_or_the_new_ones() {
    let (good, bad) = (&["AAAA", "CCCC"][..], &["BAD1", "BAD2"][..]);
    for history in [turns(&[good, bad]), turns(&[bad, good])] {
        let world = World::new();
        let provider = refusing(&world, "BAD", 400, "Could not process image");
        world.run(json!({ "model": provider.model() }), history).result();
        assert_eq!(images_in(&last_request(&provider)), good);
    }
}

#[test]
fn of_too_many_files_the_oldest_are_dropped() {
    for (status, message) in
        [(400, "At most 2 image(s) may be provided in one request."), (413, "<h1>Too Large</h1>")]
    {
        let world = World::new();
        let provider = world.provider_with(move |_, request| match images_in(&request.text).len() {
            0..=2 => say("ok"),
            _ => Response::error(status, message),
        });
        world
            .run(json!({ "model": provider.model() }), turns(&[&["AAAA"], &["BBBB"], &["CCCC"], &["DDDD"]]))
            .result();
        assert_eq!(images_in(&last_request(&provider)), ["CCCC", "DDDD"]);
    }
}

#[test]
fn the_last_attempt_goes_without_any_file() {
    let world = World::new();
    let provider = world.provider_with(|_, request| match images_in(&request.text).first() {
        Some(data) => {
            Response::error(400, &format!("messages.1.content.{}: bad image", data.parse::<u8>().unwrap()))
        }
        None => say("ok"),
    });
    let data: Vec<_> = (0..30).map(|number| format!("{number:04}")).collect();
    let run = world.run(
        json!({ "model": provider.model() }),
        turns(&[&data.iter().map(String::as_str).collect::<Vec<_>>()]),
    );
    assert_eq!((&run.result()["text"], provider.requests().len()), (&json!("ok"), 13));
}

#[test]
fn a_server_error_that_mentions_a_file_is_retried_before_the_file_is_blamed() {
    let world = World::new();
    let provider = world.provider(vec![Response::error(500, "the image service is down"), say("ok")]);
    let run = world.run(json!({ "model": provider.model() }), images(&["AAAA"]));
    assert!(warnings(&run).is_empty() && last_request(&provider).contains("AAAA"));
}

#[test]
fn native_data_that_this_account_cannot_read_is_left_out_of_this_conversation_alone() {
    for (protocol, message) in [
        ("openai-responses", "The encrypted content gAAA...DQ== could not be verified."),
        ("anthropic", "messages.1.content.0: Invalid `signature` in `thinking` block"),
        ("gemini", "Corrupted thought signature."),
    ] {
        let world = World::new();
        let config = json!({ "protocol": protocol });
        let first = world.provider(vec![signed_step(protocol, "FOREIGN")]).model_with(config.clone());
        let second = world.provider_with(move |_, request| match request.text.contains("FOREIGN") {
            true => Response::error(400, message),
            false => signed_step(protocol, "OWN"),
        });
        let agent =
            |model, steps| json!({ "model": model, "maxSteps": steps, "tools": [world.tool("look")] });
        let context = world.run(agent(first, 1), "Go").context;

        let run = world.start(agent(second.model_with(config), 2), json!([]), &context).finish();
        assert_eq!((warnings(&run), second.requests().len()), (vec!["request_reshaped".to_owned()], 3));
        assert!(last_request(&second).contains("OWN"), "{protocol}");
        assert!(run.messages()[1].to_string().contains("FOREIGN"));
    }
}

#[test]
fn a_refused_schema_is_made_plain_without_changing_other_agents_requests() {
    let world = World::new();
    let provider = refusing(
        &world,
        r#""format":"odd""#,
        400,
        "Invalid schema for function 'look': 'odd' is not a valid format.",
    );
    let agent = |format: &str| {
        let schema =
            json!({ "type": "object", "properties": { "a": { "type": "string", "format": format } } });
        json!({ "model": provider.model(), "tools": [{ "name": "look", "parameters": { "json": schema.to_string() } }] })
    };
    assert_eq!(world.run(agent("odd"), "Go").result()["text"], "ok");
    world.run(agent("date"), "Go").result();
    assert!(last_request(&provider).contains(r#""format":"date""#));
}

#[test]
fn a_server_that_always_finds_fault_is_never_sent_the_same_request_twice() {
    let causes = [
        "roles must alternate",
        "single tool-calls",
        "call ids",
        "seed unknown",
        "stop unknown",
        "top_p unknown",
        "temperature unknown",
        "stream_options unknown",
        "bad image",
    ];
    let world = World::new();
    let provider = world.provider_with(move |index, _| Response::error(400, causes[index % causes.len()]));
    let input = json!([user("a"), { "role": "user", "content": images(&["AAAA"]) }, asking(&["a", "b"]), answer("a", "x"), answer("b", "x")]);
    let options =
        json!({ "model": provider.model(), "seed": 1, "stopSequences": ["a"], "topP": 1, "temperature": 0 });
    let run = world.run(options, input);
    let different: std::collections::HashSet<_> = provider.requests().into_iter().map(|it| it.text).collect();
    assert_eq!((run.error().code, provider.requests().len(), different.len()), (Code::BadRequest, 11, 11));
    assert_eq!(run.events_of("retry").len(), 10);
}

#[test]
fn a_refusal_that_spends_the_budget_is_not_followed_by_another_attempt() {
    let world = World::new();
    let usage = json!({ "usage": { "prompt_tokens": 50 } });
    let refusal = json!({ "error": { "code": 400, "message": "seed is not supported" } });
    let provider = world.provider(vec![Response::events([usage, refusal])]);
    let run = world.run(json!({ "model": provider.model(), "seed": 1, "budget": { "tokens": 10 } }), "Go");
    assert_eq!(run.result()["status"], "budget_exceeded");
}

/// Takes 40,000 characters. It calls `look` until it has seen `steps` results.
fn small_window(world: &World, steps: usize) -> Provider {
    world.provider_with(move |_, request| match request.text.matches("tool_call_id").count() {
        _ if request.text.len() > 40_000 => Response::error(400, "prompt is too long"),
        results if results < steps => calls(&[("", "look", "{}")]),
        _ => say("ok"),
    })
}

fn returning(world: &World, result: Value) -> Value {
    with(world.tool("look"), json!({ "execute": world.hook(move |_| json!({ "value": result })) }))
}

#[test]
fn a_result_that_overflows_the_window_is_shortened_for_the_model_and_kept_whole() {
    for length in [100_000, 5_000_000] {
        let world = World::new();
        let (provider, result) = (small_window(&world, 1), format!("start{}", "x".repeat(length)));
        let agent =
            json!({ "model": provider.model(), "tools": [returning(&world, json!(result))], "fold": {} });
        let run = world.run(agent.clone(), "Go");
        assert_eq!(
            (&run.result()["text"], warnings(&run)),
            (&json!("ok"), vec!["content_shortened".to_owned()])
        );
        assert!(last_request(&provider).contains("startxxx") && last_request(&provider).contains("were cut"));
        assert_eq!(run.results(), [result]);

        let before = provider.requests().len();
        assert_eq!(world.start(agent, "More", &run.context).finish().result()["text"], "ok");
        assert_eq!(provider.requests().len(), before + 1);
    }
}

#[test]
fn whatever_is_too_long_in_the_steps_that_a_fold_keeps_is_shortened() {
    let long = "x".repeat(100_000);
    let ids: Vec<_> = (0..60).map(|index| format!("c{index}")).collect();
    let many_results = ids.iter().map(|id| answer(id, &long[..2_000]));
    let long_call = json!({ "role": "assistant", "content": "", "toolCalls": [{ "id": "a", "name": "look", "args": { "text": long } }] });
    for history in [
        json!([user(&long)]),
        json!([{ "role": "user", "content": [file("application/pdf", &long)] }]),
        json!([{ "role": "assistant", "content": long }]),
        json!([long_call, answer("a", "x")]),
        std::iter::once(asking(&ids.iter().map(String::as_str).collect::<Vec<_>>()))
            .chain(many_results)
            .collect(),
    ] {
        let (world, context) = (World::new(), World::new().context());
        add(&world, &context, json!([{ "role": "assistant", "content": "Hello" }])).unwrap();
        add(&world, &context, history).unwrap();
        let agent = json!({ "model": small_window(&world, 0).model(), "fold": {} });
        assert_eq!(world.start(agent, "Well?", &context).finish().result()["text"], "ok");
    }
}

#[test]
fn what_a_providers_own_tool_brought_is_left_out_when_it_overflows() {
    let world = World::new();
    let text = json!({ "type": "message", "content": [{ "text": "ok" }] });
    let provider = world.provider_with(move |index, request| match index {
        0 => Response::json(
            200,
            json!({ "output": [{ "type": "mcp_call", "output": "x".repeat(100_000) }, text] }),
        ),
        _ if request.text.len() > 40_000 => Response::error(400, "prompt is too long"),
        _ => Response::json(200, json!({ "output": [text] })),
    });
    let agent =
        json!({ "model": provider.model_with(json!({ "protocol": "openai-responses" })), "fold": {} });
    let context = world.run(agent.clone(), "Go").context;
    assert_eq!(world.start(agent, "More", &context).finish().result()["text"], "ok");
}

#[test]
fn a_summary_that_is_cut_off_does_not_keep_a_result_from_being_shortened() {
    let world = World::new();
    let summarizer = world.provider(vec![Response::deltas([json!({ "content": "So" })], "length")]);
    let context = world.context();
    add(&world, &context, json!([user("Go"), asking(&["a"]), answer("a", &"x".repeat(100_000))])).unwrap();
    let agent = json!({ "model": small_window(&world, 0).model(), "roles": { "summary": summarizer.model() }, "fold": {} });
    assert_eq!(world.start(agent, "More", &context).finish().result()["text"], "ok");
}

#[test]
fn a_question_that_is_too_long_fails_its_own_run_and_not_the_next() {
    let world = World::new();
    let agent = json!({ "model": small_window(&world, 0).model(), "fold": {} });
    let run = world.run(agent.clone(), "x".repeat(100_000));
    assert_eq!(run.error().code, Code::ContextOverflow);
    assert_eq!(world.start(agent, "Never mind", &run.context).finish().result()["text"], "ok");
}

#[test]
fn the_model_can_unfold_a_result_that_was_shortened_to_fit() {
    let world = World::new();
    let provider = world.provider_with(|_, request| match request.text.matches("tool_call_id").count() {
        _ if request.text.len() > 50_000 => Response::error(400, "prompt is too long"),
        0 => calls(&[("big", "look", "{}")]),
        1 if request.text.contains(r#"unfold \"big\""#) => {
            calls(&[("", "unfold", r#"{"id":"big","offset":99990}"#)])
        }
        _ => say("ok"),
    });
    let look = returning(&world, json!(format!("{}end", "x".repeat(100_000))));
    let run = world
        .run(json!({ "model": provider.model(), "tools": [look], "fold": { "unfoldTool": true } }), "Go");
    assert!(run.results()[1].ends_with("xend\n"));
}
