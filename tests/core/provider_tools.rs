//! Tools that the provider runs: what is offered, what is reported, and which labels pass. The replies are synthetic,
//! unless a test reads a recording.

use agentfold::Code;
use serde_json::{Value, json};

use crate::children::as_tool;
use crate::hand_off::refusal;
use crate::profiles::over;
use crate::replies::{next_request, play, recorded};
use crate::sim::{Ending, Response, Run, World, calls, say, with};

const PROTOCOLS: [&str; 4] = ["openai-compat", "openai-responses", "anthropic", "gemini"];

fn offering(protocol: &str, tools: Value) -> Value {
    json!({ "protocol": protocol, "providerTools": tools, "allowScopes": ["web", "files", "pii"] })
}

/// Web search labels its replies `web`, and file search labels them `files`.
fn with_two_searches(protocol: &str) -> Value {
    let [web, files] = match protocol {
        "anthropic" => {
            [json!({ "type": "web_search_20250305", "name": "web_search" }), json!({ "type": "mcp_toolset" })]
        }
        "gemini" => [json!({ "googleSearch": {} }), json!({ "fileSearch": {} })],
        _ => [json!({ "type": "web_search_preview" }), json!({ "type": "file_search" })],
    };
    offering(
        protocol,
        json!([{ "definition": web, "scope": "web" }, { "definition": files, "scope": "files" }]),
    )
}

fn responses_reply(item: Value, text: &str) -> Response {
    let message = json!({ "type": "message", "content": [{ "type": "output_text", "text": text }] });
    Response::json(200, json!({ "status": "completed", "output": [item, message] }))
}

fn anthropic_reply(block: Value) -> Response {
    Response::json(
        200,
        json!({ "content": [block, { "type": "text", "text": "Found" }], "stop_reason": "end_turn" }),
    )
}

fn gemini_reply(candidate: Value, usage: Value) -> Response {
    let candidate =
        with(json!({ "content": { "parts": [{ "text": "Found" }] }, "finishReason": "STOP" }), candidate);
    Response::json(200, json!({ "candidates": [candidate], "usageMetadata": usage }))
}

fn activity(run: &Run) -> Vec<String> {
    let describe = |event: Value| {
        let args = if event["args"].is_null() { "" } else { " with args" };
        format!("{} {}{args}", event["name"].as_str().unwrap(), event["status"].as_str().unwrap())
    };
    run.events_of("provider_tool").into_iter().map(describe).collect()
}

#[test]
fn each_protocol_offers_them_after_the_agents_own_tools_or_alone() {
    let definition = json!({ "type": "web_search", "max_uses": 2 });
    for protocol in PROTOCOLS {
        let world = World::new();
        let provider = world.provider(vec![refusal(), refusal()]);
        let model = provider.model_with(offering(protocol, json!([{ "definition": definition }])));
        world.run(json!({ "model": model }), "Go");
        world.run(json!({ "model": model, "tools": [world.tool("look")] }), "Go");

        assert_eq!(provider.body(0)["tools"], json!([definition]), "{protocol}");
        let beside = &provider.body(1)["tools"];
        assert!(beside[0].to_string().contains("look"), "{protocol}");
        assert_eq!(beside[1], definition, "{protocol}");
    }
}

#[test]
fn a_tool_choice_of_none_forbids_them_too() {
    for protocol in PROTOCOLS {
        let (_, provider) = play(with_two_searches(protocol), json!({ "toolChoice": "none" }), refusal());
        let body = provider.body(0);
        match protocol {
            "gemini" => assert_eq!(body["tools"], Value::Null),
            "anthropic" => assert_eq!(body["tool_choice"], json!({ "type": "none" })),
            _ => assert_eq!(body["tool_choice"], "none"),
        }
    }
}

#[test]
fn gemini_is_told_when_its_own_tools_stand_beside_functions() {
    let vertex = "https://aiplatform.googleapis.com/v1/publishers/google";
    for (base_url, echoes_calls) in [("https://sim.test/v1", json!(true)), (vertex, Value::Null)] {
        let world = World::new();
        let provider = world.provider(vec![refusal()]);
        let model = provider.model_with(with(with_two_searches("gemini"), json!({ "baseURL": base_url })));
        world.run(json!({ "model": model, "tools": [world.tool("look")] }), "Go");
        let config = &provider.body(0)["toolConfig"];
        assert_eq!(config["functionCallingConfig"]["mode"], "VALIDATED");
        assert_eq!(config["includeServerSideToolInvocations"], echoes_calls);
    }
}

#[test]
fn a_summary_is_asked_for_without_them() {
    let world = World::new();
    let provider = world.provider(vec![say(&"Long ".repeat(50)), say("Summary"), say("Done")]);
    let model =
        provider.model_with(offering("openai-compat", json!([{ "definition": { "type": "search" } }])));
    let agent = json!({ "model": model, "fold": { "atTokens": 10, "keepSteps": 0 } });
    let first = world.run(agent.clone(), "Go");
    world.start(agent, "More", &first.context).finish();
    assert_eq!([0, 1, 2].map(|index| provider.body(index)["tools"].is_array()), [true, false, true]);
}

#[test]
fn a_definition_that_is_no_object_or_holds_its_own_clearance_is_refused() {
    let misplaced = json!({ "definition": { "type": "web_search", "allowScopes": [] } });
    for tool in [
        json!({ "definition": "web_search" }),
        json!({ "definition": {} }),
        misplaced,
        json!({ "type": "web_search" }),
    ] {
        let error = play(offering("anthropic", json!([tool])), json!({}), refusal()).0.error();
        assert_eq!(error.code, Code::InvalidConfig);
        assert!(error.message.contains("providerTools[0]"), "{error}");
    }
}

#[test]
fn one_that_is_not_cleared_is_left_out_with_a_warning() {
    let tools = json!([
        { "definition": { "type": "open" }, "allowScopes": [] },
        { "definition": { "type": "cleared" }, "allowScopes": ["pii"] },
        { "definition": { "type": "unrestricted" } },
    ]);
    let world = World::new();
    let provider = world.provider(vec![calls(&[("a", "look", "{}")]), say("Done")]);
    let look = with(world.tool("look"), json!({ "scope": "pii" }));
    let run = world.run(
        json!({ "model": provider.model_with(offering("openai-compat", tools)), "tools": [look] }),
        "Go",
    );

    let offered = |index| provider.body(index)["tools"].as_array().unwrap()[1..].to_vec();
    assert_eq!(offered(0).len(), 3);
    assert_eq!(offered(1), [json!({ "type": "cleared" }), json!({ "type": "unrestricted" })]);
    let message = r#"the provider's tool open was left out, since it has no "pii" in its allowScopes"#;
    let warning = json!({ "type": "warning", "code": "setting_dropped", "message": message, "model": "sim" });
    assert_eq!(run.events_of("warning"), [warning]);
}

#[test]
fn a_reply_gets_the_labels_of_the_tools_that_it_used_and_all_of_them_in_doubt() {
    let (none, web, files, both) = (Value::Null, json!(["web"]), json!(["files"]), json!(["web", "files"]));
    let item = |kind: &str| responses_reply(json!({ "type": kind, "id": "a" }), "Found");
    let block = |kind: &str, name: &str| anthropic_reply(json!({ "type": kind, "id": "a", "name": name }));
    let grounded = |metadata: Value| gemini_reply(json!({ "groundingMetadata": metadata }), json!({}));
    let retrieved = json!({ "groundingChunks": [{ "retrievedContext": { "title": "Plan" } }] });
    let counted = json!({ "promptTokenCount": 9, "toolUsePromptTokenCount": 5 });
    for (protocol, reply, labels) in [
        ("openai-responses", item("reasoning"), &none),
        ("openai-responses", item("web_search_call"), &web),
        ("openai-responses", item("file_search_call"), &files),
        ("openai-responses", item("code_interpreter_call"), &both),
        ("openai-responses", item("x_search_call"), &both),
        ("anthropic", block("redacted_thinking", ""), &none),
        ("anthropic", block("server_tool_use", "web_search"), &web),
        ("anthropic", block("mcp_tool_use", "web_search"), &files),
        ("gemini", grounded(json!({})), &none),
        ("gemini", grounded(json!({ "webSearchQueries": ["Oslo"] })), &web),
        ("gemini", grounded(retrieved), &files),
        ("gemini", gemini_reply(json!({}), counted.clone()), &both),
        (
            "gemini",
            gemini_reply(json!({ "groundingMetadata": { "webSearchQueries": ["Oslo"] } }), counted),
            &both,
        ),
        ("openai-compat", say("Found"), &both),
    ] {
        let body = String::from_utf8(reply.chunks.concat()).unwrap();
        let (run, _) = play(with_two_searches(protocol), json!({}), reply);
        assert_eq!(&run.events_of("message")[0]["message"]["scopes"], labels, "{body}");
    }
}

#[test]
fn what_a_search_found_reaches_no_model_or_tool_that_is_not_cleared_for_it() {
    let call = json!({ "type": "function_call", "call_id": "c", "name": "mail", "arguments": "{}" });
    let output = json!([{ "type": "file_search_call", "id": "a" }, call]);
    let world = World::new();
    let provider =
        world.provider(vec![Response::json(200, json!({ "status": "completed", "output": output }))]);
    let model =
        provider.model_with(with(with_two_searches("openai-responses"), json!({ "allowScopes": [] })));
    let mail = with(world.tool("mail"), json!({ "allowScopes": [] }));
    let run = world.run(json!({ "model": model, "tools": [mail] }), "Go");

    assert_eq!(run.error().code, Code::ScopeViolation);
    assert_eq!(provider.requests().len(), 1);
    assert!(run.results()[0].contains("files"), "{:?}", run.results());
    assert_eq!(world.trace(), Vec::<String>::new());
}

#[test]
fn the_labels_and_sources_of_an_invalid_reply_pass_to_its_repair() {
    let world = World::new();
    let searched = responses_reply(
        json!({ "type": "file_search_call", "id": "a", "results": [{ "file_id": "plan" }] }),
        "Secret",
    );
    let provider = world.provider(vec![searched, responses_reply(json!({ "type": "reasoning" }), "{}")]);
    let tools = json!([
        { "definition": { "type": "file_search" }, "scope": "files" },
        { "definition": { "type": "web_search" }, "allowScopes": [] },
    ]);
    let model = provider.model_with(offering("openai-responses", tools));
    let run = world.run(json!({ "model": model, "output": { "json": r#"{"type":"object"}"# } }), "Go");

    assert_eq!(provider.body(1)["tools"], json!([{ "type": "file_search" }]));
    assert_eq!(run.messages()[1]["scopes"], json!(["files"]));
    assert_eq!(run.messages()[1]["sources"], json!([{ "id": "plan" }]));
}

#[test]
fn a_sub_agents_result_has_the_labels_of_its_search() {
    let world = World::new();
    let searcher =
        world.provider(vec![responses_reply(json!({ "type": "web_search_call", "id": "a" }), "Found")]);
    let child = json!({ "model": searcher.model_with(with_two_searches("openai-responses")) });
    let parent = world.provider(vec![calls(&[("c", "child", r#"{"input":"Look"}"#)])]);
    let run = world.run(json!({ "model": parent.model(), "tools": [as_tool(&world, "child", child)] }), "Go");
    assert_eq!(run.error().code, Code::ScopeViolation);
    assert_eq!(run.messages()[2]["scopes"], json!(["web"]));
}

#[test]
fn a_partial_reply_gets_the_labels_of_all_that_were_offered() {
    let world = World::new();
    let start = json!({ "candidates": [{ "content": { "parts": [{ "text": "Half" }] } }] });
    let provider = world.provider(vec![Response::events([start]).cut(1, Ending::Hang)]);
    let agent = json!({ "model": provider.model_with(with_two_searches("gemini")), "keepPartial": true, "scope": "pii" });
    let mut run = world.start(agent, "Go", &world.context());
    run.until_event("text_delta");
    run.abort();
    assert_eq!(run.finish().messages()[1]["scopes"], json!(["pii", "web", "files"]));
}

#[test]
fn a_run_whose_client_keeps_the_history_refuses_a_tool_with_a_scope_before_any_request() {
    let world = World::new();
    let provider = world.provider(Vec::new());
    let agent = json!({ "model": provider.model_with(with_two_searches("anthropic")) });
    let run = world.begin(agent, json!({ "input": "Go", "stateless": true }), &world.context()).finish();
    assert!(run.error().message.contains("needs a store"), "{}", run.error());
}

#[test]
fn recorded_activity_is_reported_and_nothing_is_run() {
    let Some(code) = recorded("anthropic-code-execution") else { return };
    let (run, _) = play(with_two_searches("anthropic"), json!({}), code);
    let editor = ["running", "running with args", "completed with args"]
        .map(|it| format!("text_editor_code_execution {it}"));
    assert_eq!(activity(&run)[..3], editor);
    assert_eq!(activity(&run).last().unwrap(), "bash_code_execution completed with args");
    assert_eq!(run.events_of("provider_tool")[1]["args"]["command"], "create");
    assert_eq!(
        (run.events_of("tool_call").len(), run.events_of("provider_tool")[0].get("undeclared")),
        (0, None)
    );

    for (protocol, name, expected) in [
        (
            "openai-responses",
            "responses-file-search",
            &["file_search running", "file_search completed with args"][..],
        ),
        (
            "openai-responses",
            "responses-tool-search",
            &["tool_search running", "tool_search completed with args"],
        ),
        ("gemini", "gemini-search", &["google_search completed with args"]),
    ] {
        let (run, _) = play(over(protocol), json!({}), recorded(name).unwrap());
        assert_eq!(activity(&run), expected);
        assert_eq!(run.events_of("provider_tool")[0]["undeclared"], true);
    }
}

#[test]
fn a_call_that_failed_says_so() {
    let error = json!({ "type": "web_search_tool_result_error", "error_code": "unavailable" });
    let result = json!({ "type": "web_search_tool_result", "tool_use_id": "earlier", "content": error });
    let mcp = json!({ "type": "mcp_call", "id": "a", "name": "find", "arguments": "{\"sources\":1}", "error": "Down" });
    let code = json!({ "executableCode": { "language": "PYTHON", "code": "1/0" } });
    let parts = json!([code, { "codeExecutionResult": { "outcome": "OUTCOME_FAILED" } }, { "text": "No" }]);
    let ran_code = gemini_reply(json!({ "content": { "parts": parts } }), json!({}));
    for (protocol, reply, expected) in [
        ("anthropic", anthropic_reply(result), &["web_search failed"][..]),
        ("openai-responses", responses_reply(mcp, "No"), &["mcp.find failed with args"]),
        ("gemini", ran_code, &["code_execution running with args", "code_execution failed with args"]),
    ] {
        let (run, _) = play(over(protocol), json!({}), reply);
        assert_eq!(activity(&run), expected);
        let events = run.events_of("provider_tool");
        assert!(events.iter().all(|event| event["id"] == events[0]["id"] && event["id"] != ""));
    }
}

#[test]
fn claudes_container_goes_with_a_later_question() {
    let Some(code) = recorded("anthropic-code-execution") else { return };
    let body = next_request(with_two_searches("anthropic"), code);
    assert_eq!(body["container"], "container_011CU6pTr2hLT47seQ5Xs4yj");
}

/// Code that the server runs has called the tool `look`, and waits for its result.
fn waiting_code() -> Response {
    let caller = json!({ "type": "code_execution_20250825", "tool_id": "srvtoolu_1" });
    let content = json!([
        { "type": "server_tool_use", "id": "srvtoolu_1", "name": "code_execution", "input": {} },
        { "type": "tool_use", "id": "c", "name": "look", "input": {}, "caller": caller },
    ]);
    Response::json(200, json!({ "content": content, "container": { "id": "box" } }))
}

#[test]
fn waiting_code_gets_a_result_only_if_its_tool_is_cleared_for_it() {
    let tool =
        |name: &str, clearance: &[&str]| json!({ "definition": { "name": name }, "allowScopes": clearance });
    for (tools, goes_on) in [
        (json!([tool("code_execution", &["pii"]), tool("web_search", &[])]), true),
        (json!([tool("web_search", &["pii"])]), true),
        (json!([tool("code_execution", &[])]), false),
        (json!([tool("web_search", &[])]), false),
    ] {
        let world = World::new();
        let provider = world.provider(vec![waiting_code(), refusal()]);
        let look = with(world.tool("look"), json!({ "scope": "pii" }));
        let model = provider.model_with(offering("anthropic", tools.clone()));
        world.run(json!({ "model": model, "tools": [look] }), "Go");
        let sent = &provider.requests()[1].text;
        assert_eq!([sent.contains("box"), sent.contains("srvtoolu_1")], [goes_on; 2], "{tools}");
    }
}

#[test]
fn a_call_goes_back_to_claude_only_if_it_got_its_result() {
    let result = json!({ "type": "code_execution_tool_result", "tool_use_id": "srvtoolu_1", "content": {} });
    for (steps, is_whole) in [(1, false), (2, true)] {
        let world = World::new();
        let provider = world
            .provider([&[waiting_code(), anthropic_reply(result.clone())][..steps], &[refusal()]].concat());
        let model = provider.model_with(with_two_searches("anthropic"));
        let agent = json!({ "model": model, "tools": [world.tool("look")], "maxSteps": steps });
        let first = world.run(agent.clone(), "Go");
        world.start(agent, "More", &first.context).finish();
        assert_eq!(provider.requests()[steps].text.contains("srvtoolu_1"), is_whole);
    }
}

#[test]
fn a_container_that_makes_the_server_fail_is_given_up() {
    let world = World::new();
    let provider = world.provider_with(|index, request| match request.body["container"].as_str() {
        Some(_) => Response::error(500, "Internal server error"),
        None if index == 0 => Response::json(200, json!({ "content": [], "container": { "id": "box" } })),
        None => anthropic_reply(json!({})),
    });
    let agent =
        json!({ "model": provider.model_with(with_two_searches("anthropic")), "retry": { "attempts": 2 } });
    let context = world.run(agent.clone(), "Go").context;
    for _ in 0..2 {
        assert_eq!(world.start(agent.clone(), "More", &context).finish().result()["text"], "Found");
    }
    let has_container: Vec<_> = provider.requests().iter().map(|it| it.text.contains("box")).collect();
    assert_eq!(has_container, [false, true, true, false, false]);
}

#[test]
fn an_mcp_server_is_left_out_with_its_toolset() {
    let toolset = |name: &str, clearance: &[&str]| json!({ "definition": { "type": "mcp_toolset", "mcp_server_name": name }, "allowScopes": clearance });
    let body = json!({ "mcp_servers": [{ "name": "open" }, { "name": "own" }] });
    let config = with(
        offering("anthropic", json!([toolset("open", &[]), toolset("own", &["pii"])])),
        json!({ "body": body }),
    );
    for (scope, servers) in [("pii", json!([{ "name": "own" }])), ("web", Value::Null)] {
        let (_, provider) = play(config.clone(), json!({ "scope": scope }), refusal());
        assert_eq!(provider.body(0)["mcp_servers"], servers);
    }
}

#[test]
fn an_mcp_tools_credentials_are_in_no_error_and_no_reply() {
    let (token, key) = ("tok-0123456789abcdefghijklmn", "key-0123456789abcdefghijklmn");
    let definition = json!({ "type": "mcp", "authorization": token, "headers": { "X-Api-Key": key } });
    let config = offering("openai-responses", json!([{ "definition": definition }]));
    let quote = format!("Refused {token} and {key}");
    let failed = json!({ "type": "mcp_call", "id": "a", "name": "find", "error": quote });
    for reply in [Response::error(424, &quote), responses_reply(failed, "No")] {
        let (run, _) = play(config.clone(), json!({}), reply);
        let told = format!("{:?} {:?}", run.failure(), run.messages());
        assert!(told.contains("Refused [redacted] and [redacted]"), "{told}");
    }
}

#[test]
fn nor_is_the_token_of_claudes_mcp_server() {
    let token = "tok-0123456789abcdefghijklmn";
    let config =
        json!({ "protocol": "anthropic", "body": { "mcp_servers": [{ "authorization_token": token }] } });
    let (run, _) = play(config, json!({}), Response::error(400, &format!("Refused {token}")));
    assert!(run.error().message.ends_with("Refused [redacted]"), "{}", run.error());
}

#[test]
fn an_mcp_tool_that_asks_for_an_approval_fails_the_run() {
    let asking = responses_reply(json!({ "type": "mcp_approval_request", "id": "a" }), "");
    let error = play(over("openai-responses"), json!({}), asking).0.error();
    assert!(error.code == Code::InvalidConfig && error.message.contains("require_approval"), "{error}");
}
