//! What one model is sent in the place of a message. The history keeps the message itself.

use super::{Assistant, Content, Media, Message, Part, Role, SharedMessage, ToolResult};

/// A message keeps stand-ins for this many readers, since a program can make a new model for each run.
const MAX_READERS: usize = 4;

/// What was sent in a message's place after a refusal, and was then taken. It is never stored.
pub(super) struct StandIn {
    /// Who refused the original.
    reader: u64,
    message: SharedMessage,
}

impl SharedMessage {
    pub(crate) fn stand_in(&self, reader: u64) -> Option<Self> {
        self.with_stand_ins(|known| {
            Some(known.as_ref()?.iter().find(|it| it.reader == reader)?.message.clone())
        })
    }

    pub(crate) fn has_stand_in(&self) -> bool {
        self.with_stand_ins(|known| known.is_some())
    }

    pub(crate) fn keep_stand_in(&self, reader: u64, message: Self) {
        self.with_stand_ins(|known| {
            let known = known.get_or_insert_default();
            known.retain(|other| other.reader != reader);
            known.insert(0, StandIn { reader, message });
            known.truncate(MAX_READERS);
        });
    }
}

impl Message {
    /// A message with the same labels and sources.
    pub(crate) fn with_role(&self, role: Role) -> SharedMessage {
        SharedMessage::new(Self { role, scopes: self.scopes.clone(), sources: self.sources.clone() })
    }

    /// What a user or a tool says.
    pub(crate) fn content(&self) -> Option<&Content> {
        match &self.role {
            Role::User(content) | Role::Tool(ToolResult { content, .. }) => Some(content),
            Role::System(_) | Role::Assistant(_) => None,
        }
    }

    pub(crate) fn has_files(&self) -> bool {
        !self.made_files().is_empty()
            || self.content().is_some_and(|content| content.media().next().is_some())
    }

    /// Those of a reply.
    pub(crate) fn made_files(&self) -> &[Media] {
        self.assistant().map_or(&[], |reply| &reply.files)
    }

    /// As [`Message::with_role`], for a user's message or a result.
    pub(crate) fn with_content(&self, content: Content) -> SharedMessage {
        self.with_role(match self.result() {
            Some(result) => {
                Role::Tool(ToolResult { call_id: result.call_id.clone(), content, is_error: result.is_error })
            }
            None => Role::User(content),
        })
    }

    /// The message with the parts that `replace` gives for its files, if it gives any. An empty text removes a file.
    pub(crate) fn replacing_files(
        &self,
        replace: &mut dyn FnMut(&Media) -> Option<Part>,
    ) -> Option<SharedMessage> {
        if let Some(reply) = self.assistant() {
            return Some(self.with_role(Role::Assistant(reply.replacing_files(replace)?)));
        }
        let Content::Parts(parts) = self.content()? else { return None };
        let replacement = |part: &Part| if let Part::Media(media) = part { replace(media) } else { None };
        let replacements: Vec<_> = parts.iter().map(replacement).collect();
        if replacements.iter().all(Option::is_none) {
            return None;
        }
        let mut kept = Vec::new();
        for (part, replacement) in parts.iter().zip(replacements) {
            match replacement {
                Some(Part::Text(text)) if text.is_empty() => {}
                replacement => kept.push(replacement.unwrap_or_else(|| part.clone())),
            }
        }
        Some(self.with_content(Content::of_parts(kept)))
    }
}

impl Assistant {
    /// A text that stands for a file goes at the end of the reply's own.
    fn replacing_files(&self, replace: &mut dyn FnMut(&Media) -> Option<Part>) -> Option<Self> {
        let mut changed: Option<Self> = None;
        for (index, file) in self.files.iter().enumerate() {
            let Some(replacement) = replace(file) else { continue };
            let reply = changed.get_or_insert_with(|| self.clone());
            let place = index - (self.files.len() - reply.files.len());
            match (replacement, reply.files.get_mut(place)) {
                (Part::Media(media), Some(file)) => *file = media,
                (Part::Text(note), Some(_)) => {
                    reply.files.remove(place);
                    // It places the files by their order.
                    reply.native = None;
                    reply.text.extend([if reply.text.is_empty() { "" } else { "\n" }, &note]);
                }
                (_, None) => {}
            }
        }
        changed
    }
}
