//! Shortens large results for the model, and lets it read what a fold or a shortening hides.

use super::config::AgentConfig;
use super::shorten::shortened;
use crate::error::Result;
use crate::history::{EntryId, EntryKind};
use crate::json::Document;
use crate::message::{Message, SharedMessage, ToolCall, ToolOutput, plain_text, split_chars};
use crate::run::LaneRun;
use crate::scope::Scopes;

/// In characters, where `maxResultChars` does not say.
const DEFAULT_PIECE: u64 = 8_000;

/// Runs the `unfold` tool. Adds to `scopes` the labels of what is read.
pub async fn unfold(
    run: &LaneRun,
    config: &AgentConfig,
    call: &ToolCall,
    scopes: &mut Scopes,
) -> Result<ToolOutput> {
    let args = Document::trusted(&call.args);
    let (id, offset) = (args.root().get("id").text(), args.root().get("offset").count().unwrap_or_default());
    let mut found = run.branch().unfold(&id);
    // An excerpt may have a fold without what that covers.
    if run.is_top() && (found.is_none() || EntryId::parse(&id).is_some()) {
        found = run.state().whole_branch().await?.unfold(&id);
    }
    let Some(messages) = found else {
        return Ok(ToolOutput::error(&format!("No summary or shortened result here has the id \"{id}\".")));
    };
    messages.iter().for_each(|message| scopes.add(&message.scopes));
    let size = config.folding.as_ref().and_then(|folding| folding.longest_result).unwrap_or(DEFAULT_PIECE);
    let text = plain_text(&messages);
    Ok(match split_chars(split_chars(&text, offset).1, size) {
        ("", _) => ToolOutput::error("That offset is past the end."),
        (piece, "") => ToolOutput::text(piece),
        (piece, _) => ToolOutput::text(&format!("{piece}\n[More follows from offset {}.]", offset + size)),
    })
}

/// The entry for a result: the message itself, or a shortened one with the original behind it.
pub fn result_entry(config: &AgentConfig, message: Message) -> EntryKind {
    match shortened_result(config, &message) {
        Some(shown) => EntryKind::Shortened { shown, original: SharedMessage::new(message) },
        None => EntryKind::Message(SharedMessage::new(message), None),
    }
}

fn shortened_result(config: &AgentConfig, message: &Message) -> Option<SharedMessage> {
    let folding = config.folding.as_ref()?;
    shortened(message, folding.longest_result?, folding.has_unfold_tool)
}
