//! Writes a request's messages.
//!
//! The newest models bind a thinking block to all that was before it, and refuse it if any of that has
//! changed. So each reply keeps a hash of the request that it answered, and its thinking goes back only
//! while the bytes before it hash the same.

use std::rc::Rc;

use super::decode::UNSIGNED;
use super::preamble::Preamble;
use super::server_state::{without_abandoned_calls, without_unused_servers, write_container};
use super::settings;
use crate::json::{self, Document, Json, Pieces, Writer, fingerprint};
use crate::message::{Assistant, Content, Media, MediaSource, Message, Part, Role};
use crate::wire::body::{RequestBody, is_blank, legal_name, plain_id, text_of};
use crate::wire::layout::{Piece, replay};
use crate::wire::{Endpoint, FittedRequest};

/// Gives the body, and its hash for the reply to keep.
pub fn body(endpoint: &Endpoint, fitted: &FittedRequest) -> (Pieces, String) {
    let FittedRequest { request, compat, .. } = fitted;
    let issuer = &endpoint.issuer;
    let without_thinking: Rc<str> = format!("{issuer} without thinking").into();
    let [user, assistant]: [Rc<str>; 2] =
        ["user", "assistant"].map(|role| format!(r#"{{"role":"{role}","content":["#).into());

    let preamble = Preamble::new(request, endpoint.cache_mark(compat));
    let extra = Document::trusted(&endpoint.extra_body);
    let bound = [extra.root().get("system").raw(), extra.root().get("tools").raw()];
    let mut prefix =
        bound.iter().fold(preamble.fingerprint(), |hash, text| fingerprint(hash, text.as_bytes()));
    for tool in &request.provider_tools {
        prefix = fingerprint(prefix, tool.definition.as_bytes());
    }
    let mut body = RequestBody::new(request);
    let mut turn_has_thinking = None;
    let changed = without_abandoned_calls(fitted, issuer);
    for (index, message) in changed.as_ref().unwrap_or(&request.messages).iter().enumerate() {
        let thinks = message.assistant().is_some_and(|reply| {
            let native = reply.native_for(issuer);
            follows(native, prefix) || (compat.unsigned_thinking && is_unsigned(native))
        });
        let dialect = if thinks { issuer } else { &without_thinking };
        let mut blocks = message.encoded(dialect, &|message, out| write_blocks(message, issuer, thinks, out));
        if request.transient_count > 0 && index + 1 == request.lasting_count() {
            blocks = with_cache_mark(&blocks, endpoint.cache_mark(compat)).unwrap_or(blocks);
        }
        prefix = fingerprint(prefix, &message.encoded_hash().to_le_bytes());
        match message.role {
            Role::Assistant(_) => turn_has_thinking = turn_has_thinking.or(Some(thinks)),
            Role::User(_) => turn_has_thinking = None,
            Role::System(_) | Role::Tool(_) => {}
        }
        body.push_to_turn(if message.assistant().is_some() { &assistant } else { &user }, blocks);
    }
    let settings = json::object(|out| {
        settings::write(endpoint, fitted, turn_has_thinking == Some(false), out);
        write_container(endpoint, fitted, extra.root(), out);
        preamble.write(&mut body, out);
    });
    let changed = without_unused_servers(endpoint, fitted, extra.root());
    (
        body.finish(changed.as_ref().unwrap_or(&endpoint.extra_body), settings, "messages"),
        format!("{prefix:x}"),
    )
}

/// Marks the last of `blocks`.
fn with_cache_mark(blocks: &str, mark: Option<&str>) -> Option<Rc<str>> {
    Some(format!(r#"{},"cache_control":{}}}"#, blocks.strip_suffix('}')?, mark?).into())
}

/// Whether the reply has thinking, and what is before it now is what it answered.
fn follows(native: &str, prefix: u64) -> bool {
    // The hash is the first member, which spares parsing every earlier reply for every request.
    !native.is_empty() && native.starts_with(&format!(r#"{{"prefix":"{prefix:x}""#))
}

fn is_unsigned(native: &str) -> bool {
    native.strip_prefix(r#"{"prefix":""#).is_some_and(|rest| rest.starts_with(UNSIGNED))
}

fn write_blocks(message: &Message, issuer: &str, thinks: bool, out: &mut Writer) {
    match &message.role {
        Role::System(_) => {}
        Role::User(content) => write_content(content, out),
        Role::Assistant(assistant) => write_reply(assistant, issuer, thinks, out),
        Role::Tool(result) => out.object(|out| {
            out.field("type", "tool_result").field("tool_use_id", plain_id(&result.call_id));
            out.field("is_error", result.is_error.then_some(true)).key("content");
            match &result.content {
                // An error without any content is refused.
                content if result.is_error && is_blank(content) => out.value("Error"),
                Content::Text(text) => out.value(text),
                parts => out.array(|out| write_content(parts, out)),
            }
        }),
    }
}

fn write_reply(assistant: &Assistant, issuer: &str, thinks: bool, out: &mut Writer) {
    // A reply that was cut can end in thinking, and no turn may. So thinking waits for a block to follow it.
    let mut waiting = Vec::new();
    let takes_unsigned = is_unsigned(assistant.native_for(issuer));
    replay(assistant, issuer, &mut |piece| {
        match piece {
            Piece::Block(block) if block.get("type").escaped().ends_with("thinking") => {
                let is_taken = takes_unsigned || !block.get("signature").is("");
                return waiting.extend((thinks && is_taken).then(|| block.to_json()));
            }
            Piece::Text(text, _) if text.trim_ascii().is_empty() => return,
            _ => waiting.drain(..).for_each(|thinking| out.raw(&thinking)),
        }
        match piece {
            Piece::Text(text, with) => write_text(text, with, out),
            Piece::Call(call, with) => out.object(|out| {
                out.field("type", "tool_use")
                    .field("id", plain_id(&call.id))
                    .field("name", legal_name(&call.name));
                out.key("input").raw(&call.args.to_object());
                out.members_of(with.raw());
            }),
            Piece::Block(block) => out.value(block),
            Piece::File(..) => {}
        }
    });
}

fn write_content(content: &Content, out: &mut Writer) {
    content.each_part(&mut |part| match part {
        Part::Text(text) => write_text(text, Json::default(), out),
        Part::Media(media) => write_media(media, out),
    });
}

/// A block of white space alone is refused.
fn write_text(text: &str, with: Json, out: &mut Writer) {
    if !text.trim_ascii().is_empty() {
        out.object(|out| out.field("type", "text").field("text", text).members_of(with.raw()));
    }
}

fn write_media(media: &Media, out: &mut Writer) {
    out.object(|out| {
        out.field("type", if media.shows_image() { "image" } else { "document" })
            .field("title", media.name.as_ref().filter(|_| !media.shows_image()));
        out.key("source").object(|out| match &media.source {
            MediaSource::Url(url) => out.field("type", "url").key("url").value(url),
            // Only a PDF is taken as base64. Any text goes as itself.
            MediaSource::Base64(data) if media.is_text() => {
                out.field("type", "text").field("media_type", "text/plain").key("data").value(text_of(data));
            }
            MediaSource::Base64(data) => {
                out.field("type", "base64").field("media_type", &media.media_type).key("data").value(data);
            }
        });
    });
}
