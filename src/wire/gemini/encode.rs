//! Writes a request.

use std::rc::Rc;

use crate::json::{self, Pieces, Raw, Writer};
use crate::message::{Assistant, Media, MediaSource, Message, Part, Role, ToolCall, ToolResult};
use crate::wire::body::{RequestBody, TOOLS_GO_HERE, legal_name, plain_id};
use crate::wire::layout::{Piece, replay};
use crate::wire::output_schema::enforceable;
use crate::wire::strict::Vendor;
use crate::wire::version::version;
use crate::wire::{ChatRequest, Effort, Endpoint, ToolChoice};

/// Gemini 2.5 Pro takes no less.
const SMALLEST_PRO_BUDGET: u64 = 128;

struct Dialect<'a> {
    model: &'a str,
    issuer: &'a str,
    /// Gemini 1 and 2 take no files in a result, no thinking level, and no schema beside tools.
    is_early: bool,
    /// Vertex pairs calls and results by their order alone.
    has_ids: bool,
}

pub fn body(endpoint: &Endpoint, request: &ChatRequest) -> Pieces {
    let dialect = Dialect {
        model: &endpoint.model,
        issuer: &endpoint.issuer,
        is_early: endpoint.model.contains("gemini-1") || endpoint.model.contains("gemini-2"),
        has_ids: !endpoint.address.origin.ends_with("aiplatform.googleapis.com"),
    };
    let cache_key =
        if dialect.is_early { format!("{} early", dialect.issuer).into() } else { endpoint.issuer.clone() };
    // A step's results are a turn of their own, with nothing else in it.
    let [user, results, model]: [Rc<str>; 3] =
        ["user", "user", "model"].map(|role| format!(r#"{{"role":"{role}","parts":["#).into());

    let mut body = RequestBody::new(request);
    let mut calls: &[ToolCall] = &[];
    let mut attachments = Writer::default();
    for message in &request.messages {
        match message.result() {
            Some(result) if dialect.is_early => {
                result.content.media().for_each(|it| write_media(it, &mut attachments))
            }
            Some(_) => {}
            None => {
                body.push_to_turn(&user, std::mem::take(&mut attachments).finish().into());
                calls = message.calls();
            }
        }
        let turn = match message.role {
            Role::Assistant(_) => &model,
            Role::Tool(_) => &results,
            Role::System(_) | Role::User(_) => &user,
        };
        body.push_to_turn(
            turn,
            message.encoded(&cache_key, &|message, out| dialect.write_parts(message, calls, out)),
        );
    }
    body.push_to_turn(&user, attachments.finish().into());
    if dialect.sends_tools(request) {
        push_tools(request, &mut body);
    }
    body.finish(endpoint, json::object(|out| dialect.write_settings(request, out)), "contents")
}

impl Dialect<'_> {
    /// Where it is tools or a schema, tools come first. A repair forbids them, and so gets the schema.
    fn sends_tools(&self, request: &ChatRequest) -> bool {
        let is_repair = request.output_schema.is_some() && request.tool_choice == Some(ToolChoice::None);
        !(request.tools.is_empty() || (self.is_early && is_repair))
    }

    fn write_settings(&self, request: &ChatRequest, out: &mut Writer) {
        if let Some(system) = request.system_text(request.messages.len()) {
            out.key("systemInstruction").object(|out| out.key("parts").array(|out| write_text(&system, out)));
        }
        let has_tools = self.sends_tools(request);
        if has_tools {
            write_tool_choice(request, out.field("tools", TOOLS_GO_HERE));
        }
        out.key("generationConfig").object(|out| {
            let generation = &request.generation;
            out.field("temperature", generation.temperature.as_deref().map(Raw))
                .field("maxOutputTokens", generation.max_tokens);
            if let Some(effort) = generation.reasoning {
                out.key("thinkingConfig").object(|out| self.write_thinking(effort, out));
            }
            // A forced call is no answer, and is refused beside a schema.
            let is_forced = request.tool_choice.as_ref().is_some_and(ToolChoice::is_forced);
            let schema =
                request.output_schema.as_ref().filter(|_| !(has_tools && (self.is_early || is_forced)));
            if let Some(schema) = schema.and_then(|schema| enforceable(schema, Vendor::Gemini)) {
                out.field("responseMimeType", "application/json").field("responseJsonSchema", Raw(&schema));
            }
        });
    }

    fn write_thinking(&self, effort: Effort, out: &mut Writer) {
        out.field("includeThoughts", effort != Effort::None);
        // A model that cannot stop thinking is asked for the least that it takes.
        let is_pro = self.model.contains("-pro");
        let takes_minimal = self.model.contains("-lite") || (!is_pro && version(self.model) < (3, 7));
        match effort {
            Effort::None if self.is_early && is_pro => out.field("thinkingBudget", SMALLEST_PRO_BUDGET),
            _ if self.is_early => out.field("thinkingBudget", effort.budget()),
            Effort::None => out.field("thinkingLevel", if takes_minimal { "minimal" } else { "low" }),
            _ => out.field("thinkingLevel", effort.name()),
        };
    }

    /// `calls` are those of the reply that a result follows.
    fn write_parts(&self, message: &Message, calls: &[ToolCall], out: &mut Writer) {
        match &message.role {
            Role::System(_) => {}
            Role::User(content) => content.each_part(&mut |part| match part {
                Part::Text(text) if text.is_empty() => {}
                Part::Text(text) => write_text(text, out),
                Part::Media(media) => write_media(media, out),
            }),
            Role::Assistant(assistant) => self.write_reply(assistant, out),
            Role::Tool(result) => {
                let name = calls.iter().find(|call| call.id == result.call_id).map_or("", |call| &call.name);
                out.object(|out| {
                    out.key("functionResponse").object(|out| self.write_result(result, name, out))
                });
            }
        }
    }

    fn write_reply(&self, assistant: &Assistant, out: &mut Writer) {
        let mut is_first_call = true;
        replay(assistant, self.issuer, &mut |piece| match piece {
            Piece::Text(text, with) => out.object(|out| out.field("text", text).members_of(with.raw())),
            Piece::Call(call, with) => out.object(|out| {
                out.key("functionCall").object(|out| {
                    out.field("id", self.id(&call.id)).field("name", legal_name(&call.name));
                    out.key("args").raw(&call.args.to_object());
                });
                out.members_of(with.raw());
                // A step's first call must be signed. This stands in where another model made it.
                if std::mem::take(&mut is_first_call) && !with.is_set() {
                    out.field("thoughtSignature", "skip_thought_signature_validator");
                }
            }),
            Piece::Block(part) => out.value(part),
        });
    }

    fn write_result(&self, result: &ToolResult, name: &str, out: &mut Writer) {
        out.field("id", self.id(&result.call_id)).field("name", legal_name(name)).key("response");
        out.object(|out| {
            out.key(if result.is_error { "error" } else { "output" }).value(result.content.text())
        });
        if !self.is_early && result.content.media().next().is_some() {
            out.key("parts").array(|out| result.content.media().for_each(|media| write_media(media, out)));
        }
    }

    fn id(&self, id: &str) -> Option<String> {
        self.has_ids.then(|| plain_id(id))
    }
}

fn push_tools(request: &ChatRequest, body: &mut RequestBody) {
    body.push_tool(r#"{"functionDeclarations":["#.into());
    for tool in &request.tools {
        let encoded = tool.encoded("gemini", |tool, out| tool.write_fields("parametersJsonSchema", out));
        body.push_tool(encoded.text());
    }
    body.push_tool("]}".into());
}

fn write_tool_choice(request: &ChatRequest, out: &mut Writer) {
    let Some(choice) = &request.tool_choice else { return };
    out.key("toolConfig").object(|out| {
        out.key("functionCallingConfig").object(|out| match choice {
            ToolChoice::Auto => out.key("mode").value("AUTO"),
            ToolChoice::None => out.key("mode").value("NONE"),
            ToolChoice::Required => out.key("mode").value("ANY"),
            ToolChoice::Named(name) => {
                out.field("mode", "ANY").key("allowedFunctionNames").value(&[name][..])
            }
        });
    });
}

fn write_text(text: &str, out: &mut Writer) {
    out.object(|out| out.key("text").value(text));
}

fn write_media(media: &Media, out: &mut Writer) {
    let (kind, key, value) = match &media.source {
        MediaSource::Base64(data) => ("inlineData", "data", data),
        MediaSource::Url(url) => ("fileData", "fileUri", url),
    };
    out.object(|out| {
        out.key(kind).object(|out| out.field("mimeType", &media.media_type).key(key).value(value))
    });
}
