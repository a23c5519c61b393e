//! Embeddings: batches, order and fallback. The package's tests play the recordings, floats and all.

use agentfold::Code;
use serde_json::{Value, json};

use crate::sim::{Provider, Response, Run, World};

/// Answers each text, which is a number, with `[maker, number]`, last to first. Fails the requests in `failing`.
fn embedder(world: &World, maker: u64, failing: &'static [usize]) -> Provider {
    world.provider_with(move |index, request| {
        let texts = request.body["input"].as_array().unwrap().iter().enumerate().rev();
        let vector = |text: &Value| [maker, text.as_str().unwrap().trim().parse().unwrap()];
        let data: Vec<_> =
            texts.map(|(index, text)| json!({ "index": index, "embedding": vector(text) })).collect();
        if failing.contains(&index) {
            Response::error(500, "no")
        } else {
            Response::json(200, json!({ "data": data }))
        }
    })
}

fn numbers(count: usize) -> Vec<String> {
    (0..count).map(|number| number.to_string()).collect()
}

fn vectors(run: &Run) -> Vec<Value> {
    let mut all = Vec::new();
    for batch in run.events_of("vectors") {
        all.truncate(batch["offset"].as_u64().unwrap() as usize);
        all.extend(batch["vectors"].as_array().unwrap().clone());
    }
    all
}

fn sizes(provider: &Provider, key: &str) -> Vec<usize> {
    provider.requests().iter().map(|request| request.body[key].as_array().unwrap().len()).collect()
}

#[test]
fn vectors_come_in_input_order_and_a_failed_batch_alone_is_tried_again() {
    let world = World::new();
    let provider = embedder(&world, 1, &[1]);
    let run = world.embed(json!({ "model": provider.model() }), &numbers(250));
    assert_eq!(sizes(&provider, "input"), [100, 100, 100, 50]);
    assert_eq!(vectors(&run), (0..250).map(|number| json!([1, number])).collect::<Vec<_>>());
}

#[test]
fn long_texts_make_smaller_batches() {
    let world = World::new();
    let provider = embedder(&world, 1, &[]);
    world.embed(json!({ "model": provider.model() }), &vec![format!("1{}", " ".repeat(24_999)); 30]);
    assert_eq!(sizes(&provider, "input"), [12, 12, 6]);
}

#[test]
fn after_a_fallback_every_vector_is_the_next_models() {
    let world = World::new();
    let chain = [embedder(&world, 1, &[1, 2, 3]).model(), embedder(&world, 2, &[]).model()];
    let run = world.embed(json!({ "model": chain }), &numbers(200));
    assert_eq!(vectors(&run), (0..200).map(|number| json!([2, number])).collect::<Vec<_>>());
}

#[test]
fn gemini_gets_a_hundred_at_a_time_each_with_the_callers_options() {
    let world = World::new();
    let provider = world.provider_with(|_, request| {
        let count = request.body["requests"].as_array().unwrap().len();
        Response::json(200, json!({ "embeddings": vec![json!({ "values": [1] }); count] }))
    });
    let model = provider.model_with(json!({ "protocol": "gemini", "body": { "outputDimensionality": 1 } }));
    assert_eq!(vectors(&world.embed(json!({ "model": model }), &numbers(101))).len(), 101);
    assert_eq!(sizes(&provider, "requests"), [100, 1]);
    let item = json!({ "model": "models/sim", "content": { "parts": [{ "text": "100" }] }, "outputDimensionality": 1 });
    assert_eq!(provider.body(1)["requests"][0], item);
}

#[test]
fn a_missing_vector_or_a_protocol_without_embeddings_is_an_error() {
    let world = World::new();
    let twice = json!({ "data": [{ "index": 0, "embedding": [1] }, { "index": 0, "embedding": [2] }] });
    let provider = world.provider(vec![Response::json(200, twice)]);
    assert_eq!(
        world.embed(json!({ "model": provider.model() }), &numbers(2)).error().code,
        Code::InvalidResponse
    );
    let anthropic = provider.model_with(json!({ "protocol": "anthropic" }));
    assert!(world.embed(json!({ "model": anthropic }), &numbers(1)).error().message.contains("roles.embed"));
}
