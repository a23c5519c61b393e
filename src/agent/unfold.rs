//! Shortens large results for the model, and lets it read what a fold or a shortening hides.

use super::config::AgentConfig;
use crate::history::{EntryKind, unfold_hint};
use crate::json::Document;
use crate::message::{
    Content, Message, Part, Role, SharedMessage, ToolCall, ToolOutput, ToolResult, plain_text, split_chars,
};
use crate::run::LaneRun;
use crate::scope::Scopes;

/// In characters, where `maxResultChars` does not say.
const DEFAULT_PIECE: u64 = 8_000;

/// Runs the `unfold` tool. Adds to `scopes` the labels of what is read.
pub fn unfold(run: &LaneRun, config: &AgentConfig, call: &ToolCall, scopes: &mut Scopes) -> ToolOutput {
    let args = Document::trusted(&call.args);
    let (id, offset) = (args.root().get("id").text(), args.root().get("offset").count().unwrap_or_default());
    let Some(messages) = run.branch().unfold(&id) else {
        return ToolOutput::error(&format!("No summary or shortened result here has the id \"{id}\"."));
    };
    messages.iter().for_each(|message| scopes.add(&message.scopes));
    let size = config.folding.as_ref().and_then(|folding| folding.longest_result).unwrap_or(DEFAULT_PIECE);
    let text = plain_text(&messages);
    match split_chars(split_chars(&text, offset).1, size) {
        ("", _) => ToolOutput::error("That offset is past the end."),
        (piece, "") => ToolOutput::text(piece),
        (piece, _) => ToolOutput::text(&format!("{piece}\n[More follows from offset {}.]", offset + size)),
    }
}

/// The entry for a result: the message itself, or a shortened one with the original behind it.
pub fn result_entry(config: &AgentConfig, message: Message) -> EntryKind {
    match shortened(config, &message) {
        Some(shown) => {
            EntryKind::Shortened { shown: SharedMessage::new(shown), original: SharedMessage::new(message) }
        }
        None => EntryKind::Message(SharedMessage::new(message), None),
    }
}

fn shortened(config: &AgentConfig, message: &Message) -> Option<Message> {
    let (folding, result) = (config.folding.as_ref()?, message.result()?);
    let text = result.content.text();
    let (kept, cut) = split_chars(&text, folding.longest_result?);
    if cut.is_empty() {
        return None;
    }
    let hint = if folding.has_unfold_tool { unfold_hint(&result.call_id) } else { String::new() };
    let text = format!("{kept}\n[{} more characters were cut{hint}]", cut.chars().count());
    let mut parts: Vec<_> = result.content.media().cloned().map(Part::Media).collect();
    let content = if parts.is_empty() {
        Content::Text(text)
    } else {
        parts.insert(0, Part::Text(text));
        Content::Parts(parts)
    };
    let result = ToolResult { call_id: result.call_id.clone(), content, is_error: result.is_error };
    Some(Message { role: Role::Tool(result), scopes: message.scopes.clone() })
}
