//! A reply's sources, its files and the provider's names for it. The replies are synthetic, unless a test reads a
//! recording.

use serde_json::{Value, json};

use crate::hand_off::{objects, refusal};
use crate::outside_data::folder;
use crate::profiles::over;
use crate::recordings::Recording;
use crate::replies::{next_request, play, recorded};
use crate::sim::{Ending, Response, Run, Store, World, messages, say};

const PNG: &str = "iVBORw0KGgoAAAAN";

fn recording(path: &str) -> Option<Response> {
    Some(Recording::read(&folder("wire/recordings")?.join(path), "").response)
}

/// Those of the events, which must be those of the message too.
fn sources(run: &Run) -> Vec<Value> {
    let sources: Vec<_> = run.events_of("source").iter().map(|event| event["source"].clone()).collect();
    assert_eq!(run.events_of("message")[0]["message"]["sources"], json!(sources));
    sources
}

/// A reply that is only an image.
fn drawing(protocol: &str) -> Response {
    let part =
        json!({ "inlineData": { "mimeType": "image/png", "data": PNG }, "thoughtSignature": "signed" });
    let item = json!({ "type": "image_generation_call", "id": "ig_1", "status": "completed", "action": "generate", "result": PNG });
    let image =
        json!({ "type": "image_url", "image_url": { "url": format!("data:image/png;base64,{PNG}") } });
    let body = match protocol {
        "gemini" => json!({ "candidates": [{ "content": { "parts": [part] }, "finishReason": "STOP" }] }),
        "openai-responses" => json!({ "id": "resp_1", "status": "completed", "output": [item] }),
        _ => json!({ "choices": [{ "message": { "content": "", "images": [image] } }] }),
    };
    Response::json(200, body)
}

#[test]
fn recorded_sources_come_once_each_and_stay_on_the_message() {
    let Some(perplexity) = recording("openai-chat/perplexity-no-done-stream") else { return };
    for (protocol, reply, count, first_url) in [
        ("openai-compat", Some(perplexity), 8, "https://www.youtube.com/watch?v=gJEC9-B37KI"),
        ("openai-compat", recorded("openrouter-search"), 5, "https://github.com/pydantic/pydantic-ai"),
        (
            "openai-responses",
            recording("openai-responses/web-search-stream"),
            1,
            "https://www.britannica.com/",
        ),
        ("anthropic", recording("anthropic-messages/web-search-stream"), 10, "https://www.share-talk.com/"),
        ("gemini", recorded("gemini-search"), 3, "https://www.google.com/search"),
    ] {
        let found = sources(&play(over(protocol), json!({}), reply.unwrap()).0);
        assert_eq!(found.len(), count, "{first_url}");
        assert!(found[0]["url"].as_str().unwrap().starts_with(first_url), "{}", found[0]);
        assert!(found[0]["title"].is_string() && found[0]["id"].is_null(), "{}", found[0]);
    }
    let (run, _) = play(over("openai-responses"), json!({}), recorded("responses-file-search").unwrap());
    assert_eq!(sources(&run), [json!({ "title": "ai.pdf", "id": "file-Ebzhf8H4DPGPr9pUhr7n7v" })]);
}

#[test]
fn a_source_gathers_the_passages_that_are_cited_from_it() {
    let cite = |text| json!({ "type": "char_location", "document_title": "Terms", "cited_text": text });
    let block =
        json!({ "type": "text", "text": "Yes", "citations": [cite("One."), cite("Two."), cite("One.")] });
    let reply = Response::json(200, json!({ "content": [block], "stop_reason": "end_turn" }));
    let (run, _) = play(over("anthropic"), json!({}), reply);
    assert_eq!(sources(&run), [json!({ "title": "Terms", "text": "One.\n\nTwo." })]);
}

#[test]
fn claudes_fetched_pages_search_results_and_written_files_are_sources() {
    let result = |kind: &str, content| json!({ "type": format!("{kind}_tool_result"), "tool_use_id": kind, "content": content });
    let citations = json!([
        { "document_title": "Page", "cited_text": "One." },
        { "source": "https://b.test", "title": "Hit", "cited_text": "Two." },
    ]);
    let content = json!([
        result("web_fetch", json!({ "url": "https://a.test", "content": { "type": "document", "title": "Page" } })),
        result("bash_code_execution", json!({ "content": [{ "file_id": "file_1" }] })),
        { "type": "text", "text": "Yes", "citations": citations },
    ]);
    let (run, _) = play(over("anthropic"), json!({}), Response::json(200, json!({ "content": content })));
    let expected = json!([
        { "url": "https://a.test", "title": "Page", "text": "One." },
        { "id": "file_1" },
        { "url": "https://b.test", "title": "Hit", "text": "Two." },
    ]);
    assert_eq!(json!(sources(&run)), expected);
}

#[test]
fn a_failed_attempt_gives_no_source_and_a_hooks_sources_come_first() {
    let citing = |url: &str| {
        let annotations = json!([{ "url_citation": { "url": url } }]);
        Response::deltas([json!({ "content": "Yes", "annotations": annotations })], "stop")
    };
    let world = World::new();
    let provider =
        world.provider(vec![citing("https://void.test").cut(1, Ending::Break), citing("https://kept.test")]);
    let hooks = json!({ "beforeStep": world.hook(|_| json!({ "sources": [{ "id": "note" }] })) });
    let run = world.run(json!({ "model": provider.model(), "hooks": hooks }), "Go");
    assert_eq!(sources(&run), [json!({ "id": "note" }), json!({ "url": "https://kept.test" })]);
}

#[test]
fn an_image_is_an_event_and_is_kept_once() {
    let image = json!({ "type": "image", "mediaType": "image/png", "data": PNG });
    for protocol in ["gemini", "openai-responses", "openai-compat"] {
        let (run, _) = play(over(protocol), json!({}), drawing(protocol));
        assert_eq!(run.events_of("file"), [json!({ "type": "file", "file": image })]);
        let message = &run.messages()[1];
        assert_eq!(message["files"], json!([image]));
        assert_eq!(message.to_string().matches(PNG).count(), 1, "{protocol}");
    }
    let Some(generated) = recorded("responses-image-generation") else { return };
    let (run, _) = play(over("openai-responses"), json!({}), generated);
    assert_eq!(run.events_of("file").len(), 1);
    assert_eq!(run.events_of("file")[0]["file"]["mediaType"], "image/webp");
}

#[test]
fn an_image_goes_back_to_its_maker_as_it_came() {
    let part =
        json!({ "inlineData": { "mimeType": "image/png", "data": PNG }, "thoughtSignature": "signed" });
    let contents = &next_request(over("gemini"), drawing("gemini"))["contents"];
    assert_eq!(contents[1], json!({ "role": "model", "parts": [part] }));
    assert_eq!(contents[2]["parts"], json!([{ "text": "More" }]));

    let input = &next_request(over("openai-responses"), drawing("openai-responses"))["input"];
    assert_eq!(input[1], json!({ "type": "image_generation_call", "status": "completed", "result": PNG }));
    assert_eq!(input[2]["content"], "More");
}

/// The requests of a second model, after Gemini has drawn.
fn requests_after_drawing(config: Value, responses: Vec<Response>) -> (Run, Vec<Value>) {
    let world = World::new();
    let drawn = world
        .run(json!({ "model": world.provider(vec![drawing("gemini")]).model_with(over("gemini")) }), "Go");
    let provider = world.provider(responses);
    let run = world.start(json!({ "model": provider.model_with(config) }), "More", &drawn.context).finish();
    (run, provider.requests().into_iter().map(|request| request.body).collect())
}

#[test]
fn another_model_is_shown_the_image_as_the_users() {
    for protocol in ["openai-compat", "openai-responses", "anthropic"] {
        let (_, bodies) = requests_after_drawing(over(protocol), vec![refusal()]);
        let holds_image = |it: &&Value| it.get("role").is_some() && it.to_string().contains(PNG);
        let roles: Vec<_> =
            objects(&bodies[0]).into_iter().filter(holds_image).map(|it| &it["role"]).collect();
        assert_eq!(roles, ["user"], "{protocol}");
    }
}

#[test]
fn a_model_that_cannot_take_the_image_gets_a_note() {
    let blind = (json!({ "compat": { "media": [] } }), vec![say("Done")]);
    let refusing = (json!({}), vec![Response::error(400, "Could not process image"), say("Done")]);
    for (config, responses) in [blind, refusing] {
        let (run, bodies) = requests_after_drawing(config, responses);
        let last = bodies.last().unwrap().to_string();
        assert!(last.contains("[The attached file file.png") && !last.contains(PNG), "{last}");
        assert_eq!(run.events_of("warning")[0]["code"], "content_dropped");
        assert_eq!(run.messages()[1]["files"][0]["data"], PNG);
    }
}

#[test]
fn an_image_that_overflows_the_window_is_left_out() {
    let world = World::new();
    let provider = world.provider_with(|index, request| match index {
        0 => drawing("gemini"),
        _ if request.text.contains(PNG) => Response::error(400, "prompt is too long"),
        _ => drawing("gemini"),
    });
    let agent = json!({ "model": provider.model_with(over("gemini")), "fold": { "keepSteps": 9 } });
    let context = world.run(agent.clone(), "Go").context;
    assert_eq!(world.start(agent, "More", &context).finish().result()["status"], "completed");
    assert!(provider.requests().last().unwrap().text.contains("left out for lack of room"));
}

#[test]
fn all_of_it_is_stored_and_replayed() {
    let annotations = json!([{ "type": "url_citation", "url": "https://a.test" }]);
    let output = json!([
        { "type": "image_generation_call", "id": "ig_1", "result": "not base64...", "revised_prompt": "A cat" },
        { "type": "message", "content": [{ "text": "Here", "annotations": annotations }] },
    ]);
    let reply = Response::json(200, json!({ "id": "resp_1", "model": "big-1", "output": output }));
    let (world, store) = (World::new(), Store::default());
    let model =
        world.provider(vec![reply.header("x-request-id", "req_1")]).model_with(over("openai-responses"));
    let how = json!({ "input": "Go", "store": store.link(&world) });
    let run = world.begin(json!({ "model": model }), how, &store.open(&world)).finish();

    let reopened = store.open(&world);
    assert_eq!(messages(&reopened), run.messages());
    let replayed = reopened.borrow().replay(0, usize::MAX);
    let replayed: Vec<Value> =
        serde_json::from_str(&agentfold::internals::json::encode(replayed.as_slice())).unwrap();
    let kinds = ["provider_tool", "source", "file", "step_end"];
    let of_kinds = |events: Vec<Value>| -> Vec<_> {
        events.into_iter().filter(|event| kinds.iter().any(|kind| event["type"] == *kind)).collect()
    };
    assert_eq!(of_kinds(run.events()).len(), kinds.len());
    assert_eq!(of_kinds(replayed), of_kinds(run.events()));
}

#[test]
fn a_step_ends_with_the_providers_names_for_its_reply() {
    let Some(gemini) = recorded("gemini-search") else { return };
    for (protocol, reply, header, id, model) in [
        ("gemini", Some(gemini), "apim-request-id", "btnJaOrqE4", "gemini-2.5-pro"),
        (
            "anthropic",
            recorded("anthropic-code-execution"),
            "request-id",
            "msg_01LEsr",
            "claude-sonnet-4-5-20250929",
        ),
        (
            "openai-responses",
            recorded("responses-file-search"),
            "x-request-id",
            "resp_0459517",
            "gpt-5-mini-2025-08-07",
        ),
        (
            "openai-compat",
            recorded("openrouter-search"),
            "x-amzn-requestid",
            "gen-1786680756",
            "deepseek/deepseek-chat",
        ),
    ] {
        let (run, _) = play(over(protocol), json!({}), reply.unwrap().header(header, "req_1"));
        let response = &run.events_of("step_end")[0]["response"];
        assert!(response["id"].as_str().unwrap().starts_with(id), "{response}");
        assert_eq!([&response["model"], &response["requestId"]], [model, "req_1"]);
    }
}

#[test]
fn an_error_has_its_requests_id_and_never_the_key() {
    let in_stream = Response::events([json!({ "error": { "message": "Overloaded" } })]);
    for failure in [Response::error(500, "Down"), in_stream, say("Half a reply").cut(1, Ending::Break)] {
        let (run, _) = play(json!({}), json!({}), failure.header("x-request-id", "req_1"));
        assert_eq!(run.error().request_id.unwrap(), "req_1");
    }
    let key = "sk-0123456789abcdefghijklmn";
    let (run, _) = play(json!({ "apiKey": key }), json!({}), refusal().header("x-request-id", key));
    assert_eq!(run.error().request_id.unwrap(), "[redacted]");
}
