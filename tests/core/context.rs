//! The history, outside a run.

use agentfold::internals::history::SharedHistory;
use agentfold::internals::read_messages;
use agentfold::{Code, Result};
use serde_json::{Value, json};

use crate::sim::{World, messages};

pub fn add(world: &World, context: &SharedHistory, list: Value) -> Result<()> {
    context.borrow_mut().add(read_messages(&list.to_string())?, world)
}

pub fn user(text: &str) -> Value {
    json!({ "role": "user", "content": text })
}

pub fn asking(ids: &[&str]) -> Value {
    let calls: Vec<_> = ids.iter().map(|id| json!({ "id": id, "name": "look", "args": {} })).collect();
    json!({ "role": "assistant", "content": "", "toolCalls": calls })
}

pub fn answer(id: &str, text: &str) -> Value {
    json!({ "role": "tool", "toolCallId": id, "content": text })
}

#[test]
fn restoring_keeps_the_branch_that_it_leaves() {
    let (world, context) = (World::new(), World::new().context());
    add(&world, &context, json!([user("one")])).unwrap();
    let start = context.borrow().head_id();
    add(&world, &context, json!([user("two")])).unwrap();
    let left = context.borrow().head_id();

    context.borrow_mut().restore(&start).unwrap();
    add(&world, &context, json!([user("other")])).unwrap();
    assert_eq!(messages(&context), [user("one"), user("other")]);
    context.borrow_mut().restore(&left).unwrap();
    assert_eq!(messages(&context), [user("one"), user("two")]);
    assert_eq!(context.borrow_mut().restore("1-0").unwrap_err().code(), Code::InvalidInput);
}

#[test]
fn a_result_without_its_call_is_refused_and_nothing_is_added() {
    let (world, context) = (World::new(), World::new().context());
    for bad in [
        json!([user("hi"), answer("a", "x")]),
        json!([asking(&["a"]), answer("a", "x"), answer("a", "again")]),
        json!([asking(&["a"]), user("hi"), answer("a", "late")]),
    ] {
        assert!(add(&world, &context, bad).unwrap_err().message().contains(r#"toolCallId "a""#));
        assert!(messages(&context).is_empty());
    }
}

#[test]
fn repeated_ids_in_added_messages_are_made_distinct_with_their_results() {
    let (world, context) = (World::new(), World::new().context());
    add(&world, &context, json!([asking(&["a"]), answer("a", "1"), asking(&["a", "a"]), answer("a", "2")]))
        .unwrap();
    add(&world, &context, json!([answer("a", "3")])).unwrap();
    let all = messages(&context);
    assert_eq!([&all[2]["toolCalls"][0]["id"], &all[3]["content"]], [&all[3]["toolCallId"], &json!("2")]);
    assert_eq!([&all[2]["toolCalls"][1]["id"], &all[4]["content"]], [&all[4]["toolCallId"], &json!("3")]);
    assert!(all[3]["toolCallId"] != "a" && all[3]["toolCallId"] != all[4]["toolCallId"]);
}

#[test]
fn an_image_is_the_same_however_its_bytes_were_written() {
    for source in [
        json!({ "data": "+/8=" }),
        json!({ "data": "-_8" }),
        json!({ "data": "+/\r\n8=\n" }),
        json!({ "data": "data:image/png;base64,+/8=" }),
        json!({ "url": "data:image/png;base64,+/8=" }),
    ] {
        let (world, context) = (World::new(), World::new().context());
        let image = crate::sim::with(json!({ "type": "image", "mediaType": "image/png" }), source);
        add(&world, &context, json!([{ "role": "user", "content": [image] }])).unwrap();
        assert_eq!(messages(&context)[0]["content"][0]["data"], "+/8=");
    }
}

#[test]
fn a_bad_message_is_named_by_its_path() {
    let (world, context) = (World::new(), World::new().context());
    for (message, expected) in [
        (
            json!({ "role": "human" }),
            r#"messages[0].role must be one of system, user, assistant, tool, not "human""#,
        ),
        (
            json!({ "role": "user", "content": 3 }),
            "messages[0].content must be a string or an array of parts, not 3",
        ),
        (json!({ "role": "user", "content": "", "scope": "pii" }), "messages[0].scope is unknown"),
        (
            json!({ "role": "user", "content": [{ "type": "image", "mediaType": "a/b" }] }),
            "messages[0].content[0] must have",
        ),
    ] {
        let error = add(&world, &context, json!([message])).unwrap_err();
        assert!(error.message().starts_with(expected), "{error}");
    }
}
