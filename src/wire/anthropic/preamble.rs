//! A request's tools and system text: what thinking is bound to, beside the messages before it.

use std::rc::Rc;

use crate::json::{self, Raw, Writer, extend_fingerprint, fingerprint};
use crate::wire::ChatRequest;
use crate::wire::body::{RequestBody, TOOLS_GO_HERE};
use crate::wire::tool_description::EncodedTool;

const UP_TO_TOOLS: &str = r#"{"tools":["#;

/// It ends in a cache marker, which lets other conversations of the same agent read it from the cache.
pub struct Preamble {
    tools: Vec<Rc<EncodedTool>>,
    /// A JSON object, with the list of tools left empty.
    settings: String,
}

impl Preamble {
    pub fn new(request: &ChatRequest, cache_mark: Option<&'static str>) -> Self {
        let system = request.system_text(request.messages.len());
        let mut tools = Vec::new();
        for tool in &request.tools {
            let is_end = system.is_none() && tools.len() + 1 == request.tools.len();
            let mark = cache_mark.filter(|_| is_end);
            tools.push(tool.encoded(mark.unwrap_or("anthropic"), &|tool, out| {
                tool.write_fields("input_schema", out.field("cache_control", mark.map(Raw)));
            }));
        }
        let settings = json::object(|out| {
            // It must come first, where `fingerprint` looks for it.
            out.field("tools", request.has_tools().then_some(TOOLS_GO_HERE));
            if let Some(text) = &system {
                out.key("system").array(|out| write_system(text, cache_mark, out));
            }
        });
        Self { tools, settings }
    }

    /// Hashes `settings` as if the tools were written in it. Replies are stored with the hash, so it must never change.
    pub fn fingerprint(&self) -> u64 {
        let Some(after_tools) = self.settings.strip_prefix(UP_TO_TOOLS) else {
            return fingerprint(0, self.settings.as_bytes());
        };
        let mut hash = fingerprint(0, UP_TO_TOOLS.as_bytes());
        for (index, tool) in self.tools.iter().enumerate() {
            if index > 0 {
                hash = extend_fingerprint(hash, b",");
            }
            hash = tool.extend_fingerprint(hash);
        }
        extend_fingerprint(hash, after_tools.as_bytes())
    }

    pub fn write(&self, body: &mut RequestBody, settings: &mut Writer) {
        settings.members_of(&self.settings);
        self.tools.iter().for_each(|tool| body.push_tool(tool.text()));
    }
}

fn write_system(text: &str, cache_mark: Option<&str>, out: &mut Writer) {
    out.object(|out| {
        out.field("type", "text").field("text", text).field("cache_control", cache_mark.map(Raw));
    });
}
