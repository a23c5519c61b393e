//! Writes a reply in each protocol. Only the last two events of a stream may say that it is whole.

use serde_json::{Value, json};

use super::Protocol;
use super::reply::{Call, Reply};

impl Reply {
    /// The data of each event, or an adapter's chunks.
    pub fn events(&self, protocol: Protocol) -> Vec<String> {
        let mut events = match protocol {
            Protocol::Chat => self.chat(),
            Protocol::Responses => self.responses(),
            Protocol::Anthropic => self.anthropic(),
            Protocol::Gemini => self.gemini(),
            Protocol::Adapter => self.adapter(),
        };
        if self.has_searched {
            events.splice(1..1, search_event(protocol).map(str::to_owned));
        }
        events
    }

    fn chat(&self) -> Vec<String> {
        let delta = |delta: String| format!(r#"{{"choices":[{{"delta":{delta}}}]}}"#);
        let mut events: Vec<_> =
            self.pieces().map(|text| delta(format!(r#"{{"content":{text}}}"#))).collect();
        for (index, Call { id, name, args }) in self.calls.iter().enumerate() {
            let function = format!(r#"{{"name":"{name}","arguments":{}}}"#, json!(args));
            events.push(delta(format!(
                r#"{{"tool_calls":[{{"index":{index},"id":"{id}","function":{function}}}]}}"#
            )));
        }
        let usage = self.usage("prompt_tokens", "completion_tokens");
        events.push(format!(r#"{{"choices":[{{"delta":{{}},"finish_reason":"stop"}}],"usage":{usage}}}"#));
        events.push("[DONE]".into());
        events
    }

    fn responses(&self) -> Vec<String> {
        let delta = |text| format!(r#"{{"type":"response.output_text.delta","delta":{text}}}"#);
        let done = |index: usize, item: &str| {
            format!(r#"{{"type":"response.output_item.done","output_index":{index},"item":{item}}}"#)
        };
        let mut events: Vec<_> = self.pieces().map(delta).collect();
        events.push(done(0, r#"{"type":"message"}"#));
        for (index, Call { id, name, args }) in self.calls.iter().enumerate() {
            let args = json!(args);
            let item =
                format!(r#"{{"type":"function_call","call_id":"{id}","name":"{name}","arguments":{args}}}"#);
            events.push(done(index + 1, &item));
        }
        let usage = self.usage("input_tokens", "output_tokens");
        events.push(format!(r#"{{"type":"response.completed","response":{{"usage":{usage}}}}}"#));
        events
    }

    /// The usage comes first here, so a stream that fails has been paid for.
    fn anthropic(&self) -> Vec<String> {
        let start = |index: usize, block: &str| {
            format!(r#"{{"type":"content_block_start","index":{index},"content_block":{block}}}"#)
        };
        let delta = |text| {
            format!(
                r#"{{"type":"content_block_delta","index":0,"delta":{{"type":"text_delta","text":{text}}}}}"#
            )
        };
        let usage = self.usage("input_tokens", "output_tokens");
        let mut events = vec![format!(r#"{{"type":"message_start","message":{{"usage":{usage}}}}}"#)];
        events.push(start(0, r#"{"type":"text","text":""}"#));
        events.extend(self.pieces().map(delta));
        for (index, Call { id, name, args }) in self.calls.iter().enumerate() {
            let block = format!(r#"{{"type":"tool_use","id":"{id}","name":"{name}","input":{args}}}"#);
            events.push(start(index + 1, &block));
        }
        events.push(r#"{"type":"message_delta","delta":{"stop_reason":"end_turn"}}"#.into());
        events.push(r#"{"type":"message_stop"}"#.into());
        events
    }

    fn gemini(&self) -> Vec<String> {
        let part = |part: String| format!(r#"{{"candidates":[{{"content":{{"parts":[{part}]}}}}]}}"#);
        let mut events: Vec<_> = self.pieces().map(|text| part(format!(r#"{{"text":{text}}}"#))).collect();
        for Call { id, name, args } in &self.calls {
            let call = format!(r#"{{"id":"{id}","name":"{name}","args":{args}}}"#);
            events.push(part(format!(r#"{{"functionCall":{call},"thoughtSignature":"signed"}}"#)));
        }
        let usage = self.usage("promptTokenCount", "candidatesTokenCount");
        events.push(format!(r#"{{"candidates":[{{"finishReason":"STOP"}}],"usageMetadata":{usage}}}"#));
        events
    }

    fn adapter(&self) -> Vec<String> {
        let delta = |text| format!(r#"{{"type":"text_delta","content":{text}}}"#);
        let mut chunks: Vec<_> = self.pieces().map(delta).collect();
        for Call { id, name, args } in &self.calls {
            chunks.push(format!(r#"{{"type":"tool_call","id":"{id}","name":"{name}","args":{args}}}"#));
        }
        chunks.push(format!(r#"{{"type":"finish","usage":{}}}"#, self.usage("input", "output")));
        chunks
    }

    /// The text as two JSON strings.
    fn pieces(&self) -> impl Iterator<Item = Value> {
        let (start, end) = self.text.split_at(self.text.len() / 2);
        [start, end].into_iter().map(Value::from)
    }

    fn usage(&self, input_key: &str, output_key: &str) -> String {
        match self.usage {
            Some((input, output)) => format!(r#"{{"{input_key}":{input},"{output_key}":{output}}}"#),
            None => "null".into(),
        }
    }
}

/// Chat Completions has no way to tell of a search.
fn search_event(protocol: Protocol) -> Option<&'static str> {
    Some(match protocol {
        Protocol::Chat => return None,
        Protocol::Responses => {
            r#"{"type":"response.output_item.done","item":{"type":"web_search_call","id":"s"}}"#
        }
        Protocol::Anthropic => {
            r#"{"type":"content_block_start","index":9,"content_block":{"type":"server_tool_use","id":"s","name":"search"}}"#
        }
        Protocol::Gemini => r#"{"candidates":[{"groundingMetadata":{"webSearchQueries":["news"]}}]}"#,
        Protocol::Adapter => r#"{"type":"tool_call","id":"s","name":"search","providerStatus":"completed"}"#,
    })
}
