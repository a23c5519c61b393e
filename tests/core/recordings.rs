//! Real responses of real providers, whole and split at arbitrary bytes.

use std::path::{Path, PathBuf};

use agentfold::Code;
use fastrand::Rng;
use serde_json::{Value, json};

use crate::outside_data::{announce, entries, folder, read_json};
use crate::sim::{Response, Run, World, with};

/// Each folder of recordings, with its protocol.
const PROTOCOLS: [(&str, &str); 4] = [
    ("openai-chat", "openai-compat"),
    ("openai-responses", "openai-responses"),
    ("anthropic-messages", "anthropic"),
    ("gemini", "gemini"),
];

pub struct Recording {
    pub path: PathBuf,
    pub response: Response,
    pub expected: Value,
    /// The recorded vendor's address, which decides its dialect. Only the simulated `fetch` is called.
    pub model: Value,
}

impl Recording {
    pub fn read(path: &Path, protocol: &str) -> Self {
        let meta = read_json(&path.join("meta.json"));
        let body =
            std::fs::read(path.join("response.sse")).or_else(|_| std::fs::read(path.join("response.json")));
        let headers = meta["headers"].as_object().into_iter().flatten();
        let response = Response {
            status: meta["status"].as_u64().unwrap() as u16,
            headers: headers.map(|(name, value)| (name.clone(), value.as_str().unwrap().into())).collect(),
            chunks: vec![body.unwrap()],
            ..Response::default()
        };
        let host = meta["request"]["host"].as_str().unwrap_or("unknown.test");
        let model = json!({ "protocol": protocol, "baseURL": format!("https://{host}/v1") });
        Self { path: path.into(), response, expected: read_json(&path.join("expected.json")), model }
    }

    fn play(&self, response: Response) -> Run {
        let world = World::new();
        let model = world.provider(vec![response]).model_with(self.model.clone());
        world.run(json!({ "model": model, "maxSteps": 1, "retry": { "attempts": 1 } }), "Go")
    }

    pub fn name(&self) -> &str {
        self.path.file_name().unwrap().to_str().unwrap()
    }
}

pub fn recordings() -> Vec<Recording> {
    let Some(root) = folder("wire/recordings") else { return Vec::new() };
    let cases = PROTOCOLS.iter().flat_map(|(name, protocol)| {
        entries(&root.join(name)).into_iter().map(|path| Recording::read(&path, protocol))
    });
    cases.collect()
}

#[test]
fn every_recording_gives_what_is_expected_however_it_is_split() {
    let recordings = recordings();
    for recording in &recordings {
        println!("{}", recording.path.display());
        let whole = recording.play(recording.response.clone());
        match recording.expected.get("error") {
            Some(error) => check_failure(recording, error, &whole),
            None => check_reply(&recording.expected, &whole),
        }
        for longest in [1, 7, 300] {
            let mut random = Rng::with_seed(longest as u64);
            let split = recording.play(recording.response.clone().split(|| random.usize(1..=longest)));
            assert_eq!(split.events(), whole.events());
            assert_eq!(split.failure().map(|it| it.to_string()), whole.failure().map(|it| it.to_string()));
        }
    }
    announce(&format!("recordings: {} chat responses passed", recordings.len()));
}

#[test]
fn a_recording_that_is_cut_anywhere_is_a_failure_or_the_whole_answer() {
    for recording in recordings().iter().filter(|recording| recording.expected.get("error").is_none()) {
        let whole = recording.play(recording.response.clone()).messages();
        let bytes = &recording.response.chunks[0];
        let mut random = Rng::with_seed(bytes.len() as u64);
        for length in (0..40).map(|_| random.usize(..bytes.len())) {
            let run = recording
                .play(Response { chunks: vec![bytes[..length].to_vec()], ..recording.response.clone() });
            match run.failure() {
                Some(error) => assert_eq!((error.code, run.messages().len()), (Code::Network, 1), "{error}"),
                None => assert_eq!(run.messages(), whole, "{} cut at {length}", recording.name()),
            }
        }
    }
}

fn check_reply(expected: &Value, run: &Run) {
    let (result, reply) = (run.result(), &run.messages()[1]);
    let text = expected.get("refusal").unwrap_or(&expected["text"]);
    assert_eq!([&reply["content"], &json!(run.streamed("text_delta"))], [text, text]);
    assert_eq!(run.streamed("reasoning_delta"), expected["reasoning"]);
    assert_eq!(reply["reasoning"].as_str().unwrap_or_default(), expected["reasoning"]);

    let (calls, expected_calls) = (run.events_of("tool_call"), expected["toolCalls"].as_array().unwrap());
    assert_eq!(calls.len(), expected_calls.len());
    for (call, expected) in calls.iter().zip(expected_calls) {
        assert_eq!(call["name"], expected["name"]);
        assert_eq!(&call["args"], expected.get("rawArgs").unwrap_or(&expected["args"]));
        assert!(
            call["id"] == expected["id"]
                || (expected["id"].is_null() && call["id"].as_str().unwrap().len() == 9)
        );
    }
    for signature in expected["signatures"].as_array().unwrap() {
        assert!(reply["native"].to_string().contains(signature.as_str().unwrap()));
    }

    let none = json!({ "input": 0, "output": 0, "cacheRead": 0, "cacheWrite": 0, "reasoning": 0 });
    let usage = if expected["usage"].is_null() { none } else { with(none, expected["usage"].clone()) };
    assert_eq!(result["usage"], usage);
    let finish = match expected["finishReason"].as_str().unwrap_or_default() {
        _ if expected.get("refusal").is_some() => "refusal",
        "refusal" => "refusal",
        "length" | "max_output_tokens" => "length",
        "SAFETY" | "MODEL_ARMOR" => "content_filter",
        _ if calls.is_empty() => "stop",
        _ => "tool_calls",
    };
    assert_eq!(result["finishReason"], finish);
}

fn check_failure(recording: &Recording, expected: &Value, run: &Run) {
    let error = run.error();
    assert!(error.message.contains(expected["message"].as_str().unwrap()), "{error}");
    assert!(expected["status"] == 200 || error.status == expected["status"].as_u64());
    assert_eq!(run.messages().len(), 1);
    let is = |words: &[&str]| words.iter().any(|word| recording.name().contains(word));
    let meaning = match () {
        () if is(&["context"]) => (Code::ContextOverflow, false),
        () if is(&["quota"]) => (Code::Quota, false),
        () if is(&["401", "bad-key"]) => (Code::Auth, false),
        () if is(&["429"]) => (Code::RateLimited, true),
        () if is(&["400", "404", "openrouter-error-in-stream"]) => (Code::BadRequest, false),
        () => (Code::Provider, true),
    };
    assert_eq!((error.code, error.retryable), meaning);
}
