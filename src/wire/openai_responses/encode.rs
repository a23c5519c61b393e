//! Writes a request. Items go without their ids: an id names something stored, and mostly nothing is.

use crate::json::{self, Pieces, Raw, Writer};
use crate::message::{Assistant, Content, Media, MediaSource, Message, Part, Role};
use crate::wire::body::{RequestBody, TOOLS_GO_HERE, legal_name, plain_id};
use crate::wire::compat::OutputFormat;
use crate::wire::layout::{Piece, replay};
use crate::wire::schema::write_openai_format;
use crate::wire::{Effort, Endpoint, FittedRequest, ToolChoice, ToolDescription};

pub fn body(endpoint: &Endpoint, fitted: &FittedRequest) -> Pieces {
    let request = &fitted.request;
    let leading =
        request.messages.iter().take_while(|message| matches!(message.role, Role::System(_))).count();
    let mut body = RequestBody::new(request);
    for message in request.messages.iter().skip(leading) {
        body.push(
            message.encoded(&endpoint.issuer, &|message, out| write_items(message, &endpoint.issuer, out)),
        );
    }
    for tool in &request.tools {
        body.push_tool(tool.encoded("openai-responses", &write_tool).text());
    }
    let settings = json::object(|out| {
        out.field("model", &endpoint.model).field("stream", endpoint.stream);
        write_settings(fitted, out.field("instructions", request.system_text(leading)));
    });
    body.finish(&endpoint.extra_body, settings, "input")
}

fn write_settings(FittedRequest { request, compat, .. }: &FittedRequest, out: &mut Writer) {
    let generation = &request.generation;
    out.field("store", false)
        .field("include", compat.encrypted_reasoning.then_some(Raw(r#"["reasoning.encrypted_content"]"#)));
    generation.write_sampling(["temperature", "top_p", "stop", &compat.seed_field.0], out);
    out.field("max_output_tokens", generation.max_tokens);
    if let Some(effort) = generation.reasoning {
        let has_summary = compat.reasoning_summary && effort != Effort::None;
        out.key("reasoning").object(|out| {
            out.field("effort", effort.name()).field("summary", has_summary.then_some("auto"));
        });
    }
    if let Some(schema) = &request.output_schema {
        let write_format = |out: &mut Writer| match compat.output_format {
            OutputFormat::JsonSchema => {
                write_openai_format(schema, compat.schemas, out.field("type", "json_schema"))
            }
            _ => out.key("type").value("json_object"),
        };
        out.key("text").object(|out| out.key("format").object(write_format));
    }
    if !request.has_tools() {
        return;
    }
    out.field("tools", TOOLS_GO_HERE);
    match &request.tool_choice {
        Some(ToolChoice::Named(name)) => {
            out.key("tool_choice").object(|out| out.field("type", "function").key("name").value(name));
        }
        Some(choice) => out.key("tool_choice").value(choice.mode()),
        None => {}
    }
}

fn write_tool(tool: &ToolDescription, out: &mut Writer) {
    // Left unsaid, `strict` may be turned on, which makes every parameter required.
    tool.write_without_strict("parameters", out.field("type", "function").field("strict", tool.is_strict));
}

fn write_items(message: &Message, issuer: &str, out: &mut Writer) {
    match &message.role {
        Role::System(content) => {
            out.object(|out| out.field("role", "system").key("content").value(content.text()))
        }
        Role::User(content) => {
            out.object(|out| write_content(content, out.field("role", "user").key("content")))
        }
        Role::Assistant(assistant) => write_reply(assistant, issuer, out),
        Role::Tool(result) => out.object(|out| {
            out.field("type", "function_call_output").field("call_id", plain_id(&result.call_id));
            write_content(&result.content, out.key("output"));
        }),
    }
}

fn write_reply(assistant: &Assistant, issuer: &str, out: &mut Writer) {
    // Reasoning is refused unless the item that it led to follows.
    if assistant.text.is_empty() && assistant.calls.is_empty() && assistant.files.is_empty() {
        return;
    }
    replay(assistant, issuer, &mut |piece| match piece {
        Piece::Text(text, with) => out.object(|out| {
            out.field("type", "message").field("role", "assistant").key("content").array(|out| {
                out.object(|out| out.field("type", "output_text").key("text").value(text));
            });
            out.members_of(with.raw());
        }),
        Piece::Call(call, with) => out.object(|out| {
            out.field("type", "function_call").field("call_id", plain_id(&call.id));
            out.field("name", legal_name(&call.name))
                .field("arguments", call.args.to_object())
                .members_of(with.raw());
        }),
        Piece::File(Media { source: MediaSource::Base64(data), .. }, with) => {
            out.object(|out| out.field("result", data).members_of(with.raw()))
        }
        Piece::File(..) => {}
        Piece::Block(item) => out.value(item),
    });
}

fn write_content(content: &Content, out: &mut Writer) {
    if let Content::Text(text) = content {
        return out.value(text);
    }
    out.array(|out| {
        content.each_part(&mut |part| {
            out.object(|out| match part {
                Part::Text(text) => out.field("type", "input_text").key("text").value(text),
                Part::Media(media) => write_media(media, out),
            });
        });
    });
}

fn write_media(media: &Media, out: &mut Writer) {
    match media.source {
        _ if media.shows_image() => out.field("type", "input_image").key("image_url"),
        MediaSource::Url(_) => out.field("type", "input_file").key("file_url"),
        MediaSource::Base64(_) => {
            out.field("type", "input_file").field("filename", media.file_name()).key("file_data")
        }
    }
    .value(media.url());
}
