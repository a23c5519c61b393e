//! Writes a request.

use std::rc::Rc;

use crate::json::{self, Document, Json, Pieces, Raw, Writer};
use crate::message::{Assistant, Content, Media, MediaSource, Message, Part, Role, ToolCall};
use crate::wire::body::{RequestBody, TOOLS_GO_HERE, is_blank, legal_id, legal_name, text_of};
use crate::wire::compat::{OutputFormat, ReasoningEcho};
use crate::wire::schema::write_openai_format;
use crate::wire::{Compat, Effort, Endpoint, FittedRequest, ToolChoice, ToolDescription};

/// Gemini accepts this in place of a signature, on calls that another model made.
const FOREIGN_CALL: &str = r#"{"google":{"thought_signature":"skip_thought_signature_validator"}}"#;
const LONGEST_ID: usize = 40;

struct Dialect<'a> {
    issuer: &'a Rc<str>,
    compat: &'a Compat,
}

pub fn body(endpoint: &Endpoint, fitted: &FittedRequest) -> Pieces {
    let FittedRequest { request, compat, .. } = fitted;
    let dialect = Dialect { issuer: &endpoint.issuer, compat };
    let cache_key = dialect.cache_key();
    let cache_mark = endpoint.cache_mark(compat);
    let mut body = RequestBody::new(request);
    for (index, message) in request.messages.iter().enumerate() {
        // The system prompt is what conversations share, and the last lasting message is where the next step goes on.
        let is_marked =
            index + 1 == request.lasting_count() || (index == 0 && matches!(message.role, Role::System(_)));
        body.push(match cache_mark {
            Some(_) if is_marked => {
                let mut out = Writer::default();
                dialect.write_message(message, cache_mark, &mut out);
                out.finish().into()
            }
            _ => message.encoded(&cache_key, &|message, out| dialect.write_message(message, None, out)),
        });
    }
    for tool in &request.tools {
        body.push_tool(tool.encoded("openai-compat", &write_tool).text());
    }
    body.finish(&endpoint.extra_body, json::object(|out| write_settings(endpoint, fitted, out)), "messages")
}

fn write_settings(
    endpoint: &Endpoint,
    FittedRequest { request, compat, .. }: &FittedRequest,
    out: &mut Writer,
) {
    let generation = &request.generation;
    let asks_for_usage = endpoint.stream && compat.stream_usage;
    out.field("model", &endpoint.model)
        .field("stream", endpoint.stream)
        .field("stream_options", asks_for_usage.then_some(Raw(r#"{"include_usage":true}"#)));
    generation.write_sampling(["temperature", "top_p", "stop", &compat.seed_field.0], out);
    out.field(&compat.max_tokens_field.0, generation.max_tokens);
    if generation.reasoning == Some(Effort::None) && !compat.thinking_off.is_empty() {
        out.key("thinking").object(|out| out.key("type").value(&compat.thinking_off));
    } else {
        out.field("reasoning_effort", generation.reasoning.map(Effort::name));
    }
    if let Some(schema) = &request.output_schema {
        out.key("response_format").object(|out| match compat.output_format {
            OutputFormat::JsonSchema => {
                out.field("type", "json_schema").key("json_schema");
                out.object(|out| write_openai_format(schema, compat.schemas, out));
            }
            _ => out.key("type").value("json_object"),
        });
    }
    if !request.has_tools() {
        return;
    }
    out.field("tools", TOOLS_GO_HERE);
    match &request.tool_choice {
        Some(ToolChoice::Named(name)) => out.key("tool_choice").object(|out| {
            out.field("type", "function").key("function").object(|out| out.key("name").value(name));
        }),
        Some(choice) => out.key("tool_choice").value(choice.mode()),
        None => {}
    }
}

fn write_tool(tool: &ToolDescription, out: &mut Writer) {
    out.field("type", "function").key("function").object(|out| tool.write_fields("parameters", out));
}

impl Dialect<'_> {
    /// Names all that `write_message` depends on.
    fn cache_key(&self) -> Rc<str> {
        let Compat { null_content, reasoning_echo, signed_calls, .. } = *self.compat;
        match (null_content, reasoning_echo, signed_calls) {
            (true, ReasoningEcho::AsGiven, false) => self.issuer.clone(),
            _ => format!("{} {null_content} {} {signed_calls}", self.issuer, reasoning_echo as u64).into(),
        }
    }

    fn write_message(&self, message: &Message, cache_mark: Option<&str>, out: &mut Writer) {
        // Mistral, Moonshot and xAI refuse an empty reply, and so would every later request of its conversation.
        if message.assistant().is_some_and(Assistant::is_empty) {
            return;
        }
        out.object(|out| match &message.role {
            Role::System(content) => write_text(content, cache_mark, out.field("role", "system")),
            Role::User(content) => write_content(content, cache_mark, out.field("role", "user")),
            Role::Assistant(assistant) => self.write_assistant(assistant, out),
            Role::Tool(result) => {
                out.field("role", "tool").field("tool_call_id", id(&result.call_id));
                write_text(&result.content, cache_mark, out);
            }
        });
    }

    fn write_assistant(&self, assistant: &Assistant, out: &mut Writer) {
        let document = Document::trusted(assistant.native_for(self.issuer));
        let native = document.root();
        let echoed =
            if self.compat.reasoning_echo == ReasoningEcho::Never { Json::default() } else { native };
        let has_calls = !assistant.calls.is_empty();
        out.field("role", "assistant").key("content");
        if echoed.get("thinking").is_true() {
            out.array(|out| write_thinking_parts(assistant, out));
        } else {
            out.value(Some(&assistant.text).filter(|text| !(text.is_empty() && self.compat.null_content)));
        }
        if echoed.get("reasoning_content").is_true() {
            out.field("reasoning_content", &assistant.reasoning);
        } else if self.compat.reasoning_echo == ReasoningEcho::Required && has_calls {
            out.field("reasoning_content", "");
        }
        out.field("reasoning", echoed.get("reasoning").is_true().then_some(&assistant.reasoning))
            .field("reasoning_details", echoed.get("reasoning_details"))
            .field("extra_content", native.get("extra_content"));
        if !has_calls {
            return;
        }
        let is_signed = native.get("calls").is_set() || native.get("extra_content").is_set();
        out.key("tool_calls").array(|out| {
            let mut extras = native.get("calls").items();
            for (index, call) in assistant.calls.iter().enumerate() {
                let lacks_signature = self.compat.signed_calls && index == 0 && !is_signed;
                let extra = extras.next().filter(|extra| extra.is_set()).map(|extra| extra.raw());
                write_call(call, extra.or(lacks_signature.then_some(FOREIGN_CALL)), out);
            }
        });
    }
}

/// Mistral's form of a reply with reasoning.
fn write_thinking_parts(assistant: &Assistant, out: &mut Writer) {
    out.object(|out| {
        out.field("type", "thinking")
            .key("thinking")
            .array(|out| write_text_part(&assistant.reasoning, None, out));
    });
    if !assistant.text.is_empty() {
        write_text_part(&assistant.text, None, out);
    }
}

fn write_call(call: &ToolCall, extra: Option<&str>, out: &mut Writer) {
    out.object(|out| {
        out.field("id", id(&call.id)).field("type", "function").key("function").object(|out| {
            out.field("name", legal_name(&call.name)).field("arguments", call.args.to_object());
        });
        out.field("extra_content", extra.map(Raw));
    });
}

fn id(id: &str) -> String {
    legal_id(id, id.len() <= LONGEST_ID)
}

/// Only a part can carry a cache mark.
fn write_text(content: &Content, cache_mark: Option<&str>, out: &mut Writer) {
    match cache_mark {
        Some(_) if !is_blank(content) => {
            out.key("content").array(|out| write_text_part(&content.text(), cache_mark, out))
        }
        _ => out.key("content").value(content.text()),
    }
}

fn write_content(content: &Content, cache_mark: Option<&str>, out: &mut Writer) {
    // Some servers take no list of parts, and none takes an empty one.
    let (Content::Parts(parts), Some(_)) = (content, content.media().next()) else {
        return write_text(content, cache_mark, out);
    };
    out.key("content").array(|out| {
        for (index, part) in parts.iter().enumerate() {
            let cache_mark = cache_mark.filter(|_| index + 1 == parts.len());
            match part {
                Part::Text(text) => write_text_part(text, cache_mark, out),
                Part::Media(media) => write_media(media, cache_mark, out),
            }
        }
    });
}

fn write_text_part(text: &str, cache_mark: Option<&str>, out: &mut Writer) {
    write_part("text", &json::encode(text), cache_mark, out);
}

fn write_part(kind: &str, value: &str, cache_mark: Option<&str>, out: &mut Writer) {
    out.object(|out| {
        out.field("type", kind).field(kind, Raw(value)).field("cache_control", cache_mark.map(Raw));
    });
}

fn write_media(media: &Media, cache_mark: Option<&str>, out: &mut Writer) {
    let audio_format =
        media.media_type.strip_prefix("audio/").map(|it| if it == "mpeg" { "mp3" } else { it });
    let (kind, value) = match (&media.source, audio_format) {
        _ if media.shows_image() => ("image_url", json::object(|out| out.key("url").value(media.url()))),
        // A `file` must be a PDF.
        (MediaSource::Base64(data), _) if media.is_text() => ("text", json::encode(text_of(data))),
        (MediaSource::Base64(data), Some(format)) => {
            ("input_audio", json::object(|out| out.field("data", data).key("format").value(format)))
        }
        // OpenAI takes only a `data:` URL here. OpenRouter fetches any other.
        _ => (
            "file",
            json::object(|out| out.field("filename", media.file_name()).key("file_data").value(media.url())),
        ),
    };
    write_part(kind, &value, cache_mark, out);
}
