//! Token counts without a tokenizer. They lean high, since a window that overflows costs more than a fold.

use super::{Assistant, Content, Media, MediaSource, Message, Role};

const PER_MESSAGE: u64 = 4;
/// Providers scale an image down to about this many.
const PER_IMAGE: u64 = 1500;
/// A page of a PDF is some 50 KB of base64, and some 2,000 tokens.
const FILE_BYTES_PER_TOKEN: u64 = 25;

/// Two tokens for seven ASCII characters, and one for every two other bytes: 1.5 for a CJK character.
pub fn estimate_text(text: &str) -> u64 {
    let other = text.bytes().filter(|byte| !byte.is_ascii()).count() as u64;
    ((text.len() as u64 - other) * 2).div_ceil(7) + other.div_ceil(2)
}

impl Message {
    pub(crate) fn estimate_tokens(&self) -> u64 {
        let contents = match &self.role {
            Role::System(content) | Role::User(content) => estimate_content(content),
            Role::Tool(result) => estimate_content(&result.content),
            Role::Assistant(reply) => reply.estimate_tokens(),
        };
        PER_MESSAGE + contents
    }
}

impl Assistant {
    pub(crate) fn estimate_tokens(&self) -> u64 {
        let calls =
            self.calls.iter().map(|call| PER_MESSAGE + estimate_text(&call.name) + estimate_text(&call.args));
        let files = self.files.iter().map(estimate_media);
        estimate_text(&self.text) + estimate_text(&self.reasoning) + calls.sum::<u64>() + files.sum::<u64>()
    }
}

fn estimate_content(content: &Content) -> u64 {
    estimate_text(&content.text()) + content.media().map(estimate_media).sum::<u64>()
}

pub fn estimate_media(media: &Media) -> u64 {
    match &media.source {
        MediaSource::Base64(data) if media.is_text() => data.len() as u64 / 3,
        MediaSource::Base64(data) if !media.is_image => {
            PER_IMAGE.max(data.len() as u64 / FILE_BYTES_PER_TOKEN)
        }
        _ => PER_IMAGE,
    }
}
