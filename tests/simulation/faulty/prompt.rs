//! Reads a request's body as each protocol's server would.

use serde_json::Value;

use super::Protocol;
use crate::media::text_of;

pub struct Prompt<'a> {
    /// The whole body.
    pub text: &'a str,
    pub items: Vec<Item<'a>>,
    pub tools: Vec<&'a str>,
}

#[derive(Debug)]
pub enum Item<'a> {
    /// The start of a reply, or anything that a user or the system says.
    Turn,
    /// `args` is the `input` of its arguments, or all of them where they are sent as text.
    Call {
        id: &'a str,
        args: &'a str,
    },
    Result {
        id: &'a str,
        text: &'a str,
    },
}

impl<'a> Prompt<'a> {
    pub fn read(protocol: Protocol, text: &'a str, body: &'a Value) -> Self {
        let mut prompt = Self { text, items: Vec::new(), tools: Vec::new() };
        let (turns, read_turn): (_, fn(&mut Self, &'a Value)) = match protocol {
            Protocol::Chat => ("messages", Self::read_chat),
            Protocol::Responses => ("input", Self::read_responses),
            Protocol::Anthropic => ("messages", Self::read_anthropic),
            Protocol::Gemini => ("contents", Self::read_gemini),
            Protocol::Adapter => ("messages", Self::read_adapter),
        };
        list(&body[turns]).iter().for_each(|turn| read_turn(&mut prompt, turn));
        let tools = body["tools"][0].get("functionDeclarations").unwrap_or(&body["tools"]);
        for tool in list(tools) {
            // The provider's own search has no name.
            prompt.tools.extend(tool.get("function").unwrap_or(tool)["name"].as_str());
        }
        prompt
    }

    fn read_chat(&mut self, message: &'a Value) {
        if message["role"] == "tool" {
            return self.result(&message["tool_call_id"], &message["content"]);
        }
        self.items.push(Item::Turn);
        for call in list(&message["tool_calls"]) {
            self.call(&call["id"], &call["function"]["arguments"]);
        }
    }

    fn read_responses(&mut self, item: &'a Value) {
        match string(&item["type"]) {
            "function_call" => self.call(&item["call_id"], &item["arguments"]),
            "function_call_output" => self.result(&item["call_id"], &item["output"]),
            _ => self.items.push(Item::Turn),
        }
    }

    fn read_anthropic(&mut self, message: &'a Value) {
        if message["role"] == "assistant" {
            self.items.push(Item::Turn);
        }
        for block in list(&message["content"]) {
            match string(&block["type"]) {
                "tool_use" => self.call(&block["id"], &block["input"]["input"]),
                "tool_result" => self.result(&block["tool_use_id"], &block["content"]),
                _ if message["role"] == "user" => self.items.push(Item::Turn),
                _ => {}
            }
        }
    }

    fn read_gemini(&mut self, content: &'a Value) {
        if content["role"] == "model" {
            self.items.push(Item::Turn);
        }
        for part in list(&content["parts"]) {
            if let Some(call) = part.get("functionCall") {
                self.call(&call["id"], &call["args"]["input"]);
            } else if let Some(result) = part.get("functionResponse") {
                let response = &result["response"];
                self.result(&result["id"], response.get("error").unwrap_or(&response["output"]));
            } else if content["role"] == "user" {
                self.items.push(Item::Turn);
            }
        }
    }

    fn read_adapter(&mut self, message: &'a Value) {
        if message["role"] == "tool" {
            return self.result(&message["toolCallId"], &message["content"]);
        }
        self.items.push(Item::Turn);
        for call in list(&message["toolCalls"]) {
            self.call(&call["id"], &call["args"]["input"]);
        }
    }

    fn call(&mut self, id: &'a Value, args: &'a Value) {
        self.items.push(Item::Call { id: string(id), args: string(args) });
    }

    fn result(&mut self, id: &'a Value, text: &'a Value) {
        self.items.push(Item::Result { id: string(id), text: text_of(text) });
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
