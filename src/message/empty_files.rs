//! A history may hold an empty file, but a provider refuses every request that has one.

use super::{Content, Media, Message, Part, Role, SharedMessage, ToolResult};

impl SharedMessage {
    /// The message as a model is sent it: with a note in the place of each empty file.
    pub(crate) fn with_empty_files_as_text(self) -> Self {
        let (Role::User(content) | Role::Tool(ToolResult { content, .. })) = &self.role else { return self };
        if !content.media().any(Media::is_empty) {
            return self;
        }
        let mut message = Message::clone(&self);
        if let Role::User(content) | Role::Tool(ToolResult { content, .. }) = &mut message.role
            && let Content::Parts(parts) = content
        {
            parts.iter_mut().for_each(replace_if_empty);
        }
        Self::new(message)
    }
}

fn replace_if_empty(part: &mut Part) {
    if let Part::Media(media) = part
        && media.is_empty()
    {
        *part = Part::Text(format!("[The attached file {} is empty]", media.file_name()));
    }
}
