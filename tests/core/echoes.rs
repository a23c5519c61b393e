//! For each pair of recordings, our second request echoes what the one that the provider accepted did.

use serde_json::{Value, json};

use crate::hand_off::{objects, refusal};
use crate::outside_data::read_json;
use crate::recordings::recordings;
use crate::sim::World;

/// What a client must carry over from a reply. Ids of items and of calls that came without one are its own.
const ECHOED: [&str; 13] = [
    "signature",
    "thinking",
    "encrypted_content",
    "summary",
    "phase",
    "thoughtSignature",
    "reasoning_content",
    "reasoning_details",
    "text",
    "name",
    "arguments",
    "args",
    "input",
];

/// The echoed members of the first reply in a request, each with its key.
fn echoed(request: &Value) -> Vec<(&'static str, Value)> {
    let mut request = request.clone();
    request.sort_all_objects();
    let list = ["messages", "input", "contents"].iter().find_map(|key| request[key].as_array()).unwrap();
    let is_reply = |item: &&Value| match item["role"].as_str() {
        Some(role) => matches!(role, "assistant" | "model"),
        None => item["type"] != "function_call_output",
    };
    let reply = list.iter().skip_while(|item| !is_reply(item)).take_while(is_reply);
    let members = reply.flat_map(objects).flat_map(|object| {
        ECHOED.into_iter().filter_map(|key| Some((key, normalised(key, object.get(key)?))))
    });
    members.collect()
}

fn normalised(key: &str, value: &Value) -> Value {
    match key {
        "arguments" => serde_json::from_str(value.as_str().unwrap()).unwrap(),
        // The recording client decoded these, and encoded them again in the URL-safe alphabet.
        "thoughtSignature" => value.as_str().unwrap().replace('-', "+").replace('_', "/").into(),
        // One recorder straightened the quotation marks of what it stored as the request.
        "text" => value.as_str().unwrap().replace('’', "'").replace(['“', '”'], "\"").into(),
        _ => value.clone(),
    }
}

#[test]
fn each_second_request_echoes_what_the_accepted_one_did() {
    let all = recordings();
    let firsts: Vec<_> = all.iter().filter(|recording| recording.name().ends_with("-1")).collect();
    for first in &firsts {
        let world = World::new();
        let provider = world.provider(vec![first.response.clone(), refusal()]);
        world.run(json!({ "model": provider.model_with(first.model.clone()) }), "Go");
        let second = first.path.with_file_name(first.name().replace("-1", "-2"));
        let accepted = read_json(&second.join("request.json"));
        assert_eq!(echoed(&provider.body(1)), echoed(&accepted), "{}", first.name());
        assert!(!echoed(&accepted).is_empty());
        for id in
            first.expected["toolCalls"].as_array().unwrap().iter().filter_map(|call| call["id"].as_str())
        {
            assert_eq!(provider.requests()[1].text.matches(id).count(), 2);
        }
    }
    assert!(all.is_empty() || firsts.len() == 9);
}

#[test]
fn blocks_that_ran_on_anthropics_server_go_back_in_their_place() {
    let all = recordings();
    let Some(search) = all.iter().find(|it| it.path.ends_with("anthropic-messages/web-search-stream")) else {
        return;
    };
    let world = World::new();
    let provider = world.provider(vec![search.response.clone(), refusal()]);
    let agent = json!({ "model": provider.model_with(search.model.clone()) });
    let first = world.run(agent.clone(), "Go");
    world.start(agent, "More", &first.context).finish();

    let blocks = provider.body(1)["messages"][1]["content"].as_array().unwrap().clone();
    assert_eq!(
        [0, 1, 2, 3].map(|at| &blocks[at]["type"]),
        ["text", "server_tool_use", "web_search_tool_result", "text"]
    );
    assert!(
        blocks[1]["input"]["query"].is_string() && blocks[4]["citations"][0]["encrypted_index"].is_string()
    );
}
