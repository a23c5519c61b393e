//! Chat Completions: what we send, and the deviations that no recording shows.

use agentfold::Code;
use serde_json::{Value, json};

use crate::context::{answer, asking, user};
use crate::sim::{Ending, Response, Run, World, chunk, say, with};

fn play(response: Response) -> Run {
    let world = World::new();
    let model = world.provider(vec![response]).model_with(json!({ "apiKey": "sk-secret-key" }));
    world.run(json!({ "model": model, "maxSteps": 1, "retry": { "attempts": 1 } }), "Go")
}

fn sent(config: Value, options: Value, input: Value) -> (String, Value, Value) {
    let world = World::new();
    let provider = world.provider(vec![say("ok")]);
    world.run(with(json!({ "model": provider.model_with(config) }), options), input).result();
    let request = provider.requests().remove(0);
    (request.url, request.headers, request.body)
}

#[test]
fn a_stream_gives_the_same_events_wherever_it_is_split_and_however_lines_end() {
    let clean = String::from_utf8(say("日本語 😀 é").chunks.concat()).unwrap();
    let expected = play(say("日本語 😀 é")).events();
    for text in
        [clean.replace('\n', "\r\n"), clean.replace('\n', "\r"), format!("\u{feff}: hi\n\n{clean}"), clean]
    {
        for at in 0..text.len() {
            let (start, end) = text.as_bytes().split_at(at);
            let response =
                Response { status: 200, chunks: vec![start.into(), end.into()], ..Response::default() };
            assert_eq!(play(response).events(), expected, "split at {at}");
        }
    }
}

#[test]
fn a_surrogate_pair_that_two_events_share_is_one_character() {
    let event = |half| format!("data: {{\"choices\":[{{\"delta\":{{\"content\":\"{half}\"}}}}]}}\n\n");
    let run =
        play(Response::text(200, &[event("a\\ud83d"), event("\\ude00b"), "data: [DONE]".into()].concat()));
    assert_eq!([run.streamed("text_delta").into(), run.result()["text"].clone()], ["a😀b", "a😀b"]);
}

#[test]
fn a_stream_that_just_stops_is_a_failure() {
    for (chunks, ending) in [(0, Ending::Close), (2, Ending::Close), (2, Ending::Break)] {
        let run = play(say("half an answer").cut(chunks, ending));
        assert_eq!((run.error().code, run.error().retryable, run.messages().len()), (Code::Network, true, 1));
    }
}

#[test]
fn a_page_or_another_protocol_is_an_invalid_response() {
    for body in ["<!doctype html>\n<title>Sign in</title>", r#"{"content":[]}"#, "data: <b>\n\n"] {
        assert_eq!(play(Response::text(200, body)).error().code, Code::InvalidResponse, "{body}");
    }
}

#[test]
fn calls_are_told_apart_without_a_usable_index() {
    let fragment = |index: Value, id: &str, name: &str, args: &str| json!({ "tool_calls": [{ "index": index, "id": id, "function": { "name": name, "arguments": args } }] });
    for (index, ids) in
        [(json!(0), ["a", "b"]), (json!(null), ["a", "b"]), (json!(0), ["", ""]), (json!(0), ["a", "a"])]
    {
        let deltas = [
            fragment(index.clone(), ids[0], "one", r#"{"n":"#),
            fragment(index.clone(), "", "", "1}"),
            fragment(index.clone(), ids[1], "two", r#"{"n":2}"#),
        ];
        let calls = play(Response::deltas(deltas, "stop")).events_of("tool_call");
        let found: Vec<_> = calls.iter().map(|call| json!([call["name"], call["args"]["n"]])).collect();
        assert_eq!(found, [json!(["one", 1]), json!(["two", 2])]);
    }
}

#[test]
fn a_key_that_the_provider_echoes_is_redacted() {
    let message = "Incorrect API key provided: sk-secret-key.";
    let in_stream =
        Response::events([chunk(json!({ "content": "a" })), json!({ "error": { "message": message } })]);
    for response in [Response::error(401, message), Response::text(200, message), in_stream] {
        assert!(play(response).error().message.contains("provided: [redacted]."));
    }
}

#[test]
fn a_base_url_and_a_key_work_as_people_paste_them() {
    for base in ["https://a.test/v1/", " https://A.test:443/v1\n", "https://a.test/v1/chat/completions#x"] {
        let (url, headers, _) =
            sent(json!({ "baseURL": base, "apiKey": " key\r\n" }), json!({}), json!("Go"));
        assert_eq!(url, "https://a.test/v1/chat/completions");
        assert_eq!(headers, json!({ "content-type": "application/json", "authorization": "Bearer key" }));
    }
    let (url, headers, _) =
        sent(json!({ "baseURL": "http://me:p%40ss@a.test/v1?v=1" }), json!({}), json!("Go"));
    assert_eq!(
        [url.into(), headers["authorization"].clone()],
        ["http://a.test/v1/chat/completions?v=1", "Basic bWU6cEBzcw=="]
    );
}

#[test]
fn each_vendor_gets_the_form_that_it_accepts() {
    let history = json!([user("Go"), asking(&["toolu_long_id"]), answer("toolu_long_id", "x")]);
    let at = |host: &str| {
        let config = json!({ "baseURL": format!("https://{host}/v1"), "apiKey": "key" });
        sent(config, json!({ "maxTokens": 9 }), history.clone())
    };
    assert_eq!(at("api.openai.com").2["max_completion_tokens"], 9);
    assert_eq!(at("me.openai.azure.com").1["api-key"], "key");
    assert_eq!(at("api.deepseek.com").2["messages"][1]["reasoning_content"], "");
    let gemini = at("generativelanguage.googleapis.com").2;
    assert!(
        gemini["messages"][1]["tool_calls"][0]["extra_content"]
            .to_string()
            .contains("skip_thought_signature")
    );

    let mistral = at("api.mistral.ai").2;
    let id = &mistral["messages"][1]["tool_calls"][0]["id"];
    assert_eq!((&mistral["max_tokens"], id.as_str().unwrap().len()), (&json!(9), 9));
    assert_eq!(id, &mistral["messages"][2]["tool_call_id"]);
}

#[test]
fn a_results_files_follow_the_last_result_of_their_step() {
    let parts = json!([{ "type": "text", "text": "See" }, { "type": "file", "mediaType": "application/pdf", "data": "AAAA" }]);
    let with_file = json!({ "role": "tool", "toolCallId": "a", "content": parts });
    let (_, _, body) = sent(json!({}), json!({}), json!([asking(&["a", "b"]), with_file, answer("b", "x")]));
    let file = json!({ "filename": "file.pdf", "file_data": "data:application/pdf;base64,AAAA" });
    assert_eq!(body["messages"][1]["content"], "See");
    assert_eq!(body["messages"][3], json!({ "role": "user", "content": [{ "type": "file", "file": file }] }));
}
