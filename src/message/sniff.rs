//! Tells a file's type from its first bytes. Providers check the two against each other, and tools often get it wrong.

use base64ct::{Base64, Encoding};

use super::{Media, MediaSource};

/// Where a signature stands, its bytes, and the type that it shows.
const SIGNATURES: [(usize, &[u8], &str); 7] = [
    (0, b"\x89PNG", "image/png"),
    (0, b"\xff\xd8\xff", "image/jpeg"),
    (0, b"GIF8", "image/gif"),
    (8, b"WEBP", "image/webp"),
    (8, b"WAVE", "audio/wav"),
    (0, b"ID3", "audio/mpeg"),
    (0, b"%PDF-", "application/pdf"),
];
/// In base64. It holds 12 bytes.
const START_LENGTH: usize = 16;

impl Media {
    /// `None` if the file is described rightly, or nothing shows otherwise.
    pub(crate) fn with_true_type(&self) -> Option<Self> {
        // A type is only made more exact. One that is wholly wrong may mean that the file is not what was meant.
        let is_related = |found: &&str| {
            self.media_type == "application/octet-stream"
                || found.split('/').next() == self.media_type.split('/').next()
        };
        let media_type = match (self.sniff().filter(is_related), self.media_type.as_str()) {
            (Some(found), _) => found,
            (None, "image/jpg") => "image/jpeg",
            (None, "audio/mp3") => "audio/mpeg",
            (None, _) => return None,
        };
        (media_type != self.media_type).then(|| Self { media_type: media_type.to_owned(), ..self.clone() })
    }

    fn sniff(&self) -> Option<&'static str> {
        let MediaSource::Base64(data) = &self.source else { return None };
        let start = Base64::decode_vec(data.get(..START_LENGTH).unwrap_or(data)).ok()?;
        let has = |offset: usize, bytes| start.get(offset..).is_some_and(|rest| rest.starts_with(bytes));
        SIGNATURES.iter().find(|(offset, bytes, _)| has(*offset, bytes)).map(|&(_, _, found)| found)
    }
}
