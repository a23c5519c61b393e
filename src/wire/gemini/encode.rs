//! Writes a request.

use std::rc::Rc;

use crate::json::{self, Pieces, Raw, Writer};
use crate::message::{Assistant, Media, MediaSource, Message, Part, Role, ToolCall, ToolResult};
use crate::wire::body::{RequestBody, TOOLS_GO_HERE, legal_name, plain_id};
use crate::wire::compat::{CallIds, OutputFormat, Schemas};
use crate::wire::layout::{Piece, replay};
use crate::wire::schema::enforceable;
use crate::wire::{ChatRequest, Effort, Endpoint, FittedRequest, ToolChoice};

struct Dialect<'a> {
    issuer: &'a str,
    /// Vertex pairs calls and results by their order alone.
    has_ids: bool,
}

pub fn body(endpoint: &Endpoint, fitted: &FittedRequest) -> Pieces {
    let request = &fitted.request;
    let dialect = Dialect { issuer: &endpoint.issuer, has_ids: fitted.compat.call_ids != CallIds::None };
    let cache_key = if dialect.has_ids {
        endpoint.issuer.clone()
    } else {
        format!("{} without ids", dialect.issuer).into()
    };
    // A step's results are a turn of their own, with nothing else in it.
    let [user, results, model]: [Rc<str>; 3] =
        ["user", "user", "model"].map(|role| format!(r#"{{"role":"{role}","parts":["#).into());

    let mut body = RequestBody::new(request);
    let mut calls: &[ToolCall] = &[];
    for message in &request.messages {
        if message.result().is_none() {
            calls = message.calls();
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
    if !request.tools.is_empty() {
        push_tools(request, &mut body);
    }
    if !offers_own_tools(request) {
        body.leave_out_provider_tools();
    }
    body.finish(&endpoint.extra_body, json::object(|out| write_settings(fitted, out)), "contents")
}

/// Gemini's own tools heed no tool choice, so the only way to forbid them is to leave them out.
fn offers_own_tools(request: &ChatRequest) -> bool {
    !request.provider_tools.is_empty() && request.tool_choice != Some(ToolChoice::None)
}

fn write_settings(fitted: &FittedRequest, out: &mut Writer) {
    let FittedRequest { request, compat, .. } = fitted;
    if let Some(system) = request.system_text(request.messages.len()) {
        out.key("systemInstruction").object(|out| out.key("parts").array(|out| write_text(&system, out)));
    }
    if !request.tools.is_empty() {
        write_tool_choice(fitted, out.field("tools", TOOLS_GO_HERE));
    } else if offers_own_tools(request) {
        out.field("tools", TOOLS_GO_HERE);
    }
    out.key("generationConfig").object(|out| {
        let generation = &request.generation;
        generation.write_sampling(["temperature", "topP", "stopSequences", &compat.seed_field.0], out);
        out.field("maxOutputTokens", generation.max_tokens);
        if let Some(effort) = generation.reasoning {
            out.key("thinkingConfig").object(|out| write_thinking(effort, fitted, out));
        }
        // A forced call is no answer, and is refused beside a schema.
        let is_forced = request.tool_choice.as_ref().is_some_and(ToolChoice::is_forced);
        if let Some(schema) = request.output_schema.as_ref().filter(|_| !is_forced) {
            let dialect = if compat.schemas == Schemas::Original { compat.schemas } else { Schemas::Gemini };
            let schema =
                enforceable(schema, dialect).filter(|_| compat.output_format == OutputFormat::JsonSchema);
            out.field("responseMimeType", "application/json")
                .field("responseJsonSchema", schema.as_deref().map(Raw));
        }
    });
}

fn write_thinking(effort: Effort, fitted: &FittedRequest, out: &mut Writer) {
    out.field("includeThoughts", !fitted.is_reasoning_unwanted);
    if fitted.compat.reasoning_budget {
        out.field("thinkingBudget", effort.budget());
    } else {
        out.field("thinkingLevel", effort.name());
    }
}

impl Dialect<'_> {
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
            Piece::File(file, with) => out.object(|out| write_media_fields(file, out).members_of(with.raw())),
            Piece::Block(part) => out.value(part),
        });
    }

    fn write_result(&self, result: &ToolResult, name: &str, out: &mut Writer) {
        out.field("id", self.id(&result.call_id)).field("name", legal_name(name)).key("response");
        out.object(|out| {
            out.key(if result.is_error { "error" } else { "output" }).value(result.content.text())
        });
        if result.content.media().next().is_some() {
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
        let encoded =
            tool.encoded("gemini", &|tool, out| tool.write_without_strict("parametersJsonSchema", out));
        body.push_tool(encoded.text());
    }
    body.push_tool("]}".into());
}

fn write_tool_choice(FittedRequest { request, compat, .. }: &FittedRequest, out: &mut Writer) {
    // Beside functions, its own tools need the validated mode. Outside Vertex their calls must also be echoed.
    let is_mixed = offers_own_tools(request);
    let echoes_calls = is_mixed && compat.call_ids != CallIds::None;
    // Gemini holds a model to its tools' schemas all together, as it does whenever a call is forced.
    let is_strict = is_mixed || request.tools.iter().any(|tool| tool.is_strict);
    let Some(choice) = request.tool_choice.as_ref().or(is_strict.then_some(&ToolChoice::Auto)) else {
        return;
    };
    out.key("toolConfig").object(|out| {
        out.field("includeServerSideToolInvocations", echoes_calls.then_some(true));
        out.key("functionCallingConfig").object(|out| match choice {
            ToolChoice::Auto => out.key("mode").value(if is_strict { "VALIDATED" } else { "AUTO" }),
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
    out.object(|out| {
        write_media_fields(media, out);
    });
}

fn write_media_fields<'w>(media: &Media, out: &'w mut Writer) -> &'w mut Writer {
    let (kind, key, value) = match &media.source {
        MediaSource::Base64(data) => ("inlineData", "data", data),
        MediaSource::Url(url) => ("fileData", "fileUri", url),
    };
    out.key(kind).object(|out| out.field("mimeType", &media.media_type).key(key).value(value));
    out
}
