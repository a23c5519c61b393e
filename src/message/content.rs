//! Text, images and files.

use std::borrow::Cow;

use base64ct::{Base64, Encoding};

use crate::json::{Encode, Writer};
use crate::substring;

/// What a message says.
#[derive(Debug, Clone, PartialEq)]
pub enum Content {
    /// Text alone.
    Text(String),
    /// Text with images or files.
    Parts(Vec<Part>),
}

/// One piece of a message's [`Content`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Part {
    /// Text.
    Text(String),
    /// An image or a file.
    Media(Media),
}

/// An image or a file.
#[derive(Debug, Clone, PartialEq)]
pub struct Media {
    pub(crate) is_image: bool,
    pub(crate) media_type: String,
    pub(crate) source: MediaSource,
    pub(crate) name: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum MediaSource {
    Base64(String),
    Url(String),
}

impl Content {
    /// The text alone, one part to a line.
    pub fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Text(text) => Cow::Borrowed(text),
            Self::Parts(parts) => {
                Cow::Owned(parts.iter().filter_map(Part::as_text).collect::<Vec<_>>().join("\n"))
            }
        }
    }

    /// Plain text unless there is a file among them, since every server takes that.
    pub(crate) fn of_parts(parts: Vec<Part>) -> Self {
        let content = Self::Parts(parts);
        if content.media().next().is_some() { content } else { Self::Text(content.text().into_owned()) }
    }

    /// The same files, after another text.
    pub(crate) fn with_text(&self, text: String) -> Self {
        Self::of_parts(
            std::iter::once(Part::Text(text)).chain(self.media().cloned().map(Part::Media)).collect(),
        )
    }

    pub(crate) fn followed_by(&self, other: &Self) -> Self {
        if self.media().next().is_none() && other.media().next().is_none() {
            return Self::Text(format!("{}\n\n{}", self.text(), other.text()));
        }
        let mut parts = Vec::new();
        for content in [self, other] {
            content.each_part(&mut |part| parts.push(part.clone()));
        }
        Self::Parts(parts)
    }

    /// Visits the parts. A string is one.
    pub(crate) fn each_part(&self, visit: &mut dyn FnMut(&Part)) {
        match self {
            Self::Text(text) => visit(&Part::Text(text.clone())),
            Self::Parts(parts) => parts.iter().for_each(visit),
        }
    }

    pub(crate) fn media(&self) -> impl Iterator<Item = &Media> {
        let parts: &[Part] = if let Self::Parts(parts) = self { parts } else { &[] };
        parts.iter().filter_map(|part| if let Part::Media(media) = part { Some(media) } else { None })
    }
}

impl Part {
    fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

impl Media {
    /// Such as `png`.
    pub(crate) fn subtype(&self) -> &str {
        substring::rsplit_once(&self.media_type, b'/').map_or(&self.media_type, |(_, subtype)| subtype)
    }

    /// `media_type` is such as `image/png` or `application/pdf`.
    pub fn new(media_type: &str, bytes: &[u8]) -> Self {
        let media_type = media_type.trim();
        Self {
            is_image: media_type.starts_with("image/"),
            media_type: if media_type.is_empty() { "application/octet-stream" } else { media_type }
                .to_owned(),
            source: MediaSource::Base64(Base64::encode_string(bytes)),
            name: None,
        }
    }

    /// A file that a model made, from its base64. That stays as it came, since it goes back to the provider.
    pub(crate) fn made(media_type: &str, data: &str) -> Self {
        Self { source: MediaSource::Base64(data.to_owned()), ..Self::new(media_type, &[]) }
    }

    /// As [`Media::made`], from a `data:` URL. `None` for any other.
    pub(crate) fn made_at(url: &str) -> Option<Self> {
        let (media_type, data) = split_data_url(url)?;
        Some(Self::made(media_type, data))
    }

    /// OpenAI needs a name, and tells a file's kind by its ending.
    pub(crate) fn file_name(&self) -> String {
        let subtype = self.subtype();
        let ending = if subtype == "plain" { "txt" } else { subtype };
        self.name.clone().unwrap_or_else(|| format!("file.{ending}"))
    }

    /// The same file with no bytes.
    pub(crate) fn emptied(&self) -> Self {
        let (media_type, name) = (self.media_type.clone(), self.name.clone());
        Self { is_image: self.is_image, media_type, source: MediaSource::Base64(String::new()), name }
    }

    pub(crate) fn is_empty(&self) -> bool {
        matches!(&self.source, MediaSource::Base64(data) if data.is_empty())
    }

    /// In bytes, give or take two. It is 0 for a file at a URL.
    pub(crate) fn size(&self) -> u64 {
        if let MediaSource::Base64(data) = &self.source { data.len() as u64 / 4 * 3 } else { 0 }
    }

    /// An image may have been given as a file, and providers take it only as what it is.
    pub(crate) fn shows_image(&self) -> bool {
        self.is_image || self.media_type.starts_with("image/")
    }

    pub(crate) fn is_text(&self) -> bool {
        self.media_type.starts_with("text/") || self.media_type == "application/json"
    }

    /// Its address, or a `data:` URL that holds its bytes.
    pub fn url(&self) -> Cow<'_, str> {
        match &self.source {
            MediaSource::Base64(data) => Cow::Owned(format!("data:{};base64,{data}", self.media_type)),
            MediaSource::Url(url) => Cow::Borrowed(url),
        }
    }
}

impl MediaSource {
    /// `None` unless it is base64, or a `data:` URL, which is what a browser makes of a file.
    pub(super) fn from_data(data: &str) -> Option<Self> {
        let data = data.trim();
        clean_base64(split_data_url(data).map_or(data, |(_, base64)| base64)).map(Self::Base64)
    }

    /// `None` for a `data:` URL whose base64 is damaged.
    pub(super) fn from_url(url: String) -> Option<Self> {
        if split_data_url(&url).is_some() { Self::from_data(&url) } else { Some(Self::Url(url)) }
    }
}

/// Gives its media type and its base64.
fn split_data_url(url: &str) -> Option<(&str, &str)> {
    substring::split_once(url.strip_prefix("data:")?, ";base64,")
}

/// Drops line breaks, and turns the URL-safe alphabet into the standard one, padded.
fn clean_base64(text: &str) -> Option<String> {
    let mut clean = Vec::with_capacity(text.len() + 2);
    let (standard, rest) = split_standard(text.trim_end_matches('=').as_bytes());
    clean.extend_from_slice(standard);
    for &byte in rest {
        match byte {
            b'A'..=b'Z' | b'a'..=b'z' | b'0'..=b'9' | b'+' | b'/' => clean.push(byte),
            b'-' => clean.push(b'+'),
            b'_' => clean.push(b'/'),
            b'\n' | b'\r' => {}
            _ => return None,
        }
    }
    if clean.len() % 4 == 1 {
        return None;
    }
    clean.resize(clean.len().next_multiple_of(4), b'=');
    String::from_utf8(clean).ok()
}

/// Parts off the leading bytes of the standard alphabet. They are random, so a branch on their kind would be slow.
fn split_standard(bytes: &[u8]) -> (&[u8], &[u8]) {
    let mut rest = bytes;
    while let [byte, tail @ ..] = rest {
        let is_letter = (*byte | 0x20).wrapping_sub(b'a') < 26;
        let is_slash_or_digit = byte.wrapping_sub(b'/') < 11;
        if is_letter as u8 + is_slash_or_digit as u8 + (*byte == b'+') as u8 == 0 {
            break;
        }
        rest = tail;
    }
    bytes.split_at_checked(bytes.len() - rest.len()).unwrap_or_default()
}

impl Encode for Content {
    fn encode(&self, out: &mut Writer) {
        match self {
            Self::Text(text) => out.value(text),
            Self::Parts(parts) => out.value(parts.as_slice()),
        }
    }
}

impl Encode for Part {
    fn encode(&self, out: &mut Writer) {
        match self {
            Self::Text(text) => out.object(|out| out.field("type", "text").key("text").value(text)),
            Self::Media(media) => out.value(media),
        }
    }
}

impl Encode for Media {
    fn encode(&self, out: &mut Writer) {
        let (key, source) = match &self.source {
            MediaSource::Base64(data) => ("data", data),
            MediaSource::Url(url) => ("url", url),
        };
        out.object(|out| {
            out.field("type", if self.is_image { "image" } else { "file" })
                .field("mediaType", &self.media_type)
                .field(key, source)
                .field("name", &self.name);
        });
    }
}
