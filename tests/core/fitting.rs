//! Whatever happened before, a request satisfies its profile, and a server that only refuses gets there too.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::context::{add, asking, user};
use crate::profiles::file;
use crate::sim::{Response, World, messages, say};

const SEEDS: u64 = 600;

/// Each text is a word that occurs once, between `<` and `>`.
fn history(random: &mut Rng) -> Vec<Value> {
    let mut list = Vec::new();
    for number in 0..random.usize(1..9) {
        let word = format!("<{number}>");
        match random.u8(..9) {
            0 | 1 => list.push(user(&word)),
            2 => list.push(json!({ "role": "user", "content": content(random, &word) })),
            3 => list.push(json!({ "role": "system", "content": word })),
            4 => list.push(json!({ "role": "assistant", "content": word })),
            5 => list.push(json!({ "role": "assistant", "content": "" })),
            _ => {
                let ids: Vec<_> =
                    (0..random.usize(1..4)).map(|index| format!("call_{number}_{index}")).collect();
                list.push(asking(&ids.iter().map(String::as_str).collect::<Vec<_>>()));
                for id in ids {
                    let content = content(random, &format!("<{id}>"));
                    list.push(json!({ "role": "tool", "toolCallId": id, "content": content, "isError": random.bool() }));
                }
            }
        }
    }
    list
}

fn content(random: &mut Rng, word: &str) -> Value {
    match random.u8(..5) {
        0 => json!(" "),
        1 => json!([{ "type": "text", "text": word }, file("image/png", "AAAA")]),
        2 => json!([file("audio/wav", "AAAA")]),
        _ => json!(word),
    }
}

fn profile(random: &mut Rng) -> Value {
    let system_messages = ["anywhere", "first", "none"][random.usize(..3)];
    let media = [json!([]), json!(["image/*"]), json!(["image/*", "audio/*"])][random.usize(..3)].clone();
    json!({
        "alternateRoles": random.bool(),
        "userFirst": random.bool(),
        "prefill": random.bool(),
        "systemMessages": system_messages,
        "toolMessages": random.u8(..5) > 0,
        "parallelCalls": random.bool(),
        "callIds": if random.bool() { "short" } else { "any" },
        "blankMessages": random.bool(),
        "nullContent": random.bool(),
        "media": media,
    })
}

/// What a server with this profile says of a Chat Completions request, in a real server's words.
fn objection(profile: &Value, body: &Value) -> Option<&'static str> {
    let all = body["messages"].as_array().unwrap();
    let calls = |message: &Value| message["tool_calls"].as_array().cloned().unwrap_or_default();
    let any = |is_wrong: &dyn Fn(&Value) -> bool| all.iter().any(is_wrong);
    let has_part = |kind: &str| {
        any(&|it| it["content"].as_array().is_some_and(|parts| parts.iter().any(|it| it["type"] == kind)))
    };
    let takes = |kind: &str| profile["media"].to_string().contains(kind);
    let is = |flag: &str| profile[flag] == true;
    let turns: Vec<_> = all.iter().filter(|it| it["role"] != "system").collect();
    let has_late_system = all.iter().skip(1).any(|it| it["role"] == "system");
    let spoken = turns.iter().filter(|it| it["role"] != "tool" && calls(it).is_empty());
    let alternates = spoken.enumerate().all(|(index, it)| (it["role"] == "user") == (index % 2 == 0));
    [
        (has_part("image_url") && !takes("image"), "image input is not supported"),
        (has_part("input_audio") && !takes("audio"), "audio input is not supported"),
        (
            profile["systemMessages"] == "none" && any(&|it| it["role"] == "system"),
            "System role not supported",
        ),
        (profile["systemMessages"] == "first" && has_late_system, "System message must be at the beginning."),
        (
            !is("toolMessages") && any(&|it| it["role"] == "tool"),
            "Conversations must only contain user or assistant roles.",
        ),
        (is("alternateRoles") && !alternates, "Conversation roles must alternate"),
        (
            is("userFirst") && turns.first().is_none_or(|it| it["role"] != "user"),
            "Conversations must start with a user prompt.",
        ),
        (
            !is("prefill") && turns.last().is_none_or(|it| it["role"] == "assistant"),
            "Expected last role User or Tool",
        ),
        (
            !is("parallelCalls") && any(&|it| calls(it).len() > 1),
            "This model only supports single tool-calls at once!",
        ),
        (
            profile["callIds"] == "short"
                && any(&|it| calls(it).iter().any(|call| call["id"].as_str().unwrap().len() != 9)),
            "Tool call IDs should be alphanumeric strings with length 9!",
        ),
        (
            !is("blankMessages")
                && any(&|it| {
                    it["role"] == "user" && it["content"].as_str().is_some_and(|text| text.trim().is_empty())
                }),
            "user messages must have non-empty content",
        ),
        (!is("nullContent") && any(&|it| it["content"].is_null()), "Type mismatch, 'string' not in 'null'"),
    ]
    .into_iter()
    .find_map(|(is_wrong, message)| is_wrong.then_some(message))
}

fn assert_each_call_is_followed_by_its_result(body: &Value) {
    let mut open = Vec::new();
    for message in body["messages"].as_array().unwrap() {
        if message["role"] == "tool" {
            assert_eq!(open.pop(), Some(&message["tool_call_id"]));
        } else {
            assert!(open.is_empty());
            open = message["tool_calls"]
                .as_array()
                .into_iter()
                .flatten()
                .rev()
                .map(|call| &call["id"])
                .collect();
        }
    }
    assert!(open.is_empty());
}

/// Gives the number of requests that it took.
fn check(seed: u64, is_told: bool) -> usize {
    let random = &mut Rng::with_seed(seed);
    let (history, profile) = (history(random), profile(random));
    println!("seed {seed}: {profile} {}", json!(history));
    let (world, context) = (World::new(), World::new().context());
    add(&world, &context, json!(history)).unwrap();
    let before = messages(&context);

    let compat = is_told.then(|| profile.clone());
    let provider = world.provider_with(move |_, request| {
        assert_each_call_is_followed_by_its_result(&request.body);
        objection(&profile, &request.body).map_or_else(|| say("ok"), |message| Response::error(400, message))
    });
    let agent = json!({ "model": provider.model_with(json!({ "compat": compat })) });
    assert_eq!(world.start(agent, json!([]), &context).finish().result()["text"], "ok");

    assert_eq!(messages(&context)[..before.len()], before);
    let (written, accepted) = (json!(history).to_string(), provider.requests().pop().unwrap().text);
    for word in written.split('<').skip(1).map(|rest| rest.split('>').next().unwrap()) {
        assert_eq!(accepted.matches(&format!("<{word}>")).count(), 1, "{accepted}");
    }
    provider.requests().len()
}

#[test]
fn a_request_satisfies_its_profile_and_loses_no_word() {
    for seed in 0..SEEDS {
        assert_eq!(check(seed, true), 1);
    }
}

#[test]
fn a_server_whose_profile_is_not_known_answers_after_its_refusals() {
    let most_requests = (0..SEEDS).map(|seed| check(seed, false)).max();
    assert!(most_requests > Some(5));
}
