//! Shortens large results for the model, and lets it read what a fold or a shortening hides.

use std::rc::Rc;

use super::Agent;
use crate::history::{EntryKind, unfold_hint};
use crate::json::Document;
use crate::message::{
    Content, Message, Part, Role, SharedMessage, ToolCall, ToolResult, split_chars, transcript,
};
use crate::scope::Scopes;
use crate::tool::{Outcome, Schema, Tool, Work};

/// In characters, where `maxResultChars` does not say.
const DEFAULT_PIECE: u64 = 8_000;

pub fn unfold_tool() -> Rc<Tool> {
    let parameters = r#"{"type":"object","properties":{"id":{"type":"string"},"offset":{"type":"integer","minimum":0}},"required":["id"]}"#;
    let description = "Reads the originals behind a summary or a shortened result, one piece at a time.";
    Rc::new(Tool::built_in("unfold", description, Schema::plain(parameters), Work::Unfold))
}

impl Agent {
    /// Adds to `scopes` the labels of what is read.
    pub(super) fn unfold(&self, call: &ToolCall, scopes: &mut Scopes) -> Outcome {
        let args = Document::trusted(&call.args);
        let (id, offset) =
            (args.root().get("id").text(), args.root().get("offset").count().unwrap_or_default());
        let Some(messages) = self.desk.branch().unfold(&id) else {
            return Outcome::error(&format!("No summary or shortened result here has the id \"{id}\"."));
        };
        messages.iter().for_each(|message| scopes.add(&message.scopes));
        let size = self.settings.folding.and_then(|folding| folding.longest_result).unwrap_or(DEFAULT_PIECE);
        let text = transcript(&messages);
        match split_chars(split_chars(&text, offset).1, size) {
            ("", _) => Outcome::error("That offset is past the end."),
            (piece, "") => Outcome::text(piece),
            (piece, _) => Outcome::text(&format!("{piece}\n[More follows from offset {}.]", offset + size)),
        }
    }

    /// The entry for a result: the message itself, or a shortened one with the original behind it.
    pub(super) fn result_entry(&self, message: Message) -> EntryKind {
        match self.shortened(&message) {
            Some(shown) => EntryKind::Shortened {
                shown: SharedMessage::new(shown),
                original: SharedMessage::new(message),
            },
            None => EntryKind::Message(SharedMessage::new(message), None),
        }
    }

    fn shortened(&self, message: &Message) -> Option<Message> {
        let (folding, result) = (self.settings.folding?, message.result()?);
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
}
