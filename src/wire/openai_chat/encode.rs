//! Writes a request.

use std::rc::Rc;

use crate::json::{self, Document, Pieces, Raw, Writer};
use crate::message::{Assistant, Content, Media, MediaSource, Message, Part, Role, ToolCall};
use crate::wire::ToolDescription;
use crate::wire::body::{RequestBody, TOOLS_GO_HERE, is_blank, legal_id, legal_name, text_of};
use crate::wire::output_schema::write_openai_format;
use crate::wire::{ChatRequest, Effort, Endpoint, ToolChoice, openai};

/// Gemini accepts this in place of a signature, on calls that another model made.
const FOREIGN_CALL: &str = r#"{"google":{"thought_signature":"skip_thought_signature_validator"}}"#;

/// Mistral takes only a reply after a result, so one must stand before a user's message there.
const ACKNOWLEDGEMENT: &str = r#"{"role":"assistant","content":"OK"}"#;

/// What the server at hand wants of a message, beyond the protocol.
struct Dialect<'a> {
    issuer: &'a str,
    /// Mistral takes only ids of nine letters or digits, wherever it is hosted.
    short_ids: bool,
    /// DeepSeek refuses a turn with calls but no `reasoning_content`.
    needs_reasoning: bool,
    needs_signature: bool,
}

pub fn body(endpoint: &Endpoint, request: &ChatRequest) -> Pieces {
    let dialect = Dialect {
        issuer: &endpoint.issuer,
        short_ids: endpoint.address.is_at("mistral.ai")
            || endpoint.model.to_ascii_lowercase().contains("stral"),
        needs_reasoning: endpoint.address.is_at("deepseek.com"),
        needs_signature: endpoint.address.is_at("googleapis.com"),
    };
    let cache_key: Rc<str> = if dialect.short_ids {
        format!("{} short ids", dialect.issuer).into()
    } else {
        endpoint.issuer.clone()
    };
    let mut body = RequestBody::new(request);
    // A tool message holds only text, so its images and files follow the step's last result.
    let mut attachments = Vec::new();
    let mut follows_result = false;
    let wants_acknowledgement = endpoint.address.is_at("mistral.ai");
    let end_results = |attachments: &mut Vec<&Media>, is_users_turn: bool, body: &mut RequestBody| {
        if wants_acknowledgement && (is_users_turn || !attachments.is_empty()) {
            body.push(ACKNOWLEDGEMENT.into());
        }
        push_attachments(attachments, body);
    };
    for message in &request.messages {
        let piece = message.encoded(&cache_key, &|message, out| dialect.write_message(message, out));
        match &message.role {
            _ if piece.is_empty() => continue,
            Role::Tool(result) => attachments.extend(result.content.media()),
            role if follows_result => {
                end_results(&mut attachments, !matches!(role, Role::Assistant(_)), &mut body)
            }
            _ => {}
        }
        follows_result = matches!(message.role, Role::Tool(_));
        body.push(piece);
    }
    end_results(&mut attachments, false, &mut body);
    for tool in &request.tools {
        body.push_tool(tool.encoded("openai-compat", write_tool).text());
    }
    body.finish(endpoint, json::object(|out| write_settings(endpoint, request, out)), "messages")
}

/// Mistral, Moonshot and xAI refuse such a reply, and so would every later request of its conversation.
fn is_empty(reply: &Assistant) -> bool {
    reply.calls.is_empty() && reply.text.trim_ascii().is_empty()
}

fn write_settings(endpoint: &Endpoint, request: &ChatRequest, out: &mut Writer) {
    let generation = &request.generation;
    // OpenAI's reasoning models refuse the old name, and Mistral the new one.
    let is_openai = openai::is_original(endpoint);
    out.field("model", &endpoint.model)
        .field("stream", endpoint.stream)
        .field("stream_options", endpoint.stream.then_some(Raw(r#"{"include_usage":true}"#)))
        .field("temperature", openai::temperature(endpoint, generation))
        .field(if is_openai { "max_completion_tokens" } else { "max_tokens" }, generation.max_tokens)
        .field("reasoning_effort", generation.reasoning.map(Effort::name));
    if let Some(schema) = &request.output_schema {
        out.key("response_format").object(|out| {
            out.field("type", "json_schema")
                .key("json_schema")
                .object(|out| write_openai_format(schema, out));
        });
    }
    if request.tools.is_empty() {
        return;
    }
    out.field("tools", TOOLS_GO_HERE);
    match &request.tool_choice {
        Some(choice) if choice.is_forced() && refuses_forced_choice(endpoint, request) => {}
        Some(ToolChoice::Named(name)) => out.key("tool_choice").object(|out| {
            out.field("type", "function").key("function").object(|out| {
                out.field("name", name);
            });
        }),
        Some(choice) => out.key("tool_choice").value(choice.mode()),
        None => {}
    }
}

/// DeepSeek does while it thinks, which all its models but one do unless told not to.
fn refuses_forced_choice(endpoint: &Endpoint, request: &ChatRequest) -> bool {
    let is_disabled =
        Document::trusted(&endpoint.extra_body).root().get("thinking").get("type").is("disabled");
    endpoint.address.is_at("deepseek.com")
        && endpoint.model != "deepseek-chat"
        && request.generation.reasoning != Some(Effort::None)
        && !is_disabled
}

fn write_tool(tool: &ToolDescription, out: &mut Writer) {
    out.field("type", "function").key("function").object(|out| tool.write_fields("parameters", out));
}

fn push_attachments(attachments: &mut Vec<&Media>, body: &mut RequestBody) {
    if attachments.is_empty() {
        return;
    }
    let message = json::object(|out| {
        out.field("role", "user").key("content");
        out.array(|out| attachments.drain(..).for_each(|media| write_media(media, out)));
    });
    body.push(message.into());
}

impl Dialect<'_> {
    fn write_message(&self, message: &Message, out: &mut Writer) {
        if message.assistant().is_some_and(is_empty) {
            return;
        }
        out.object(|out| match &message.role {
            Role::System(content) => out.field("role", "system").key("content").value(content.text()),
            Role::User(content) => write_content(content, out.field("role", "user").key("content")),
            Role::Assistant(assistant) => self.write_assistant(assistant, out),
            Role::Tool(result) => {
                out.field("role", "tool")
                    .field("tool_call_id", self.id(&result.call_id))
                    .field("content", result.content.text());
            }
        });
    }

    fn write_assistant(&self, assistant: &Assistant, out: &mut Writer) {
        let document = Document::trusted(assistant.native_for(self.issuer));
        let native = document.root();
        let has_calls = !assistant.calls.is_empty();
        let content = Some(&assistant.text).filter(|text| !text.is_empty());
        out.field("role", "assistant").key("content").value(content);
        if native.get("reasoning_content").is_true() {
            out.field("reasoning_content", &assistant.reasoning);
        } else if self.needs_reasoning && has_calls {
            out.field("reasoning_content", "");
        }
        out.field("reasoning_details", native.get("reasoning_details"))
            .field("extra_content", native.get("extra_content"));
        if !has_calls {
            return;
        }
        out.key("tool_calls").array(|out| {
            let mut extras = native.get("calls").items();
            for (index, call) in assistant.calls.iter().enumerate() {
                let is_unsigned = self.needs_signature && index == 0 && !native.is_set();
                let extra = extras.next().filter(|extra| extra.is_set()).map(|extra| extra.raw());
                self.write_call(call, extra.or(is_unsigned.then_some(FOREIGN_CALL)), out);
            }
        });
    }

    fn write_call(&self, call: &ToolCall, extra: Option<&str>, out: &mut Writer) {
        out.object(|out| {
            out.field("id", self.id(&call.id)).field("type", "function").key("function").object(|out| {
                out.field("name", legal_name(&call.name)).field("arguments", call.args.to_object());
            });
            out.field("extra_content", extra.map(Raw));
        });
    }

    fn id(&self, id: &str) -> String {
        let is_short = id.len() == 9 && id.bytes().all(|byte| byte.is_ascii_alphanumeric());
        legal_id(id, if self.short_ids { is_short } else { id.len() <= 40 })
    }
}

fn write_content(content: &Content, out: &mut Writer) {
    // An empty list of parts is refused.
    if matches!(content, Content::Text(_)) || is_blank(content) {
        return out.value(content.text());
    }
    out.array(|out| {
        content.each_part(&mut |part| match part {
            Part::Text(_) => out.value(part),
            Part::Media(media) => write_media(media, out),
        });
    });
}

fn write_media(media: &Media, out: &mut Writer) {
    let audio_format =
        media.media_type.strip_prefix("audio/").map(|it| if it == "mpeg" { "mp3" } else { it });
    let (kind, value) = match (&media.source, audio_format) {
        _ if media.is_image => ("image_url", json::object(|out| out.key("url").value(media.url()))),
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
    out.object(|out| out.field("type", kind).key(kind).raw(&value));
}
