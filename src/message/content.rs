//! Text, images and files.

use std::borrow::Cow;

use crate::error::Result;
use crate::field::Field;
use crate::json::{Encode, Kind, Writer};

#[derive(Debug, Clone, PartialEq)]
pub enum Content {
    Text(String),
    Parts(Vec<Part>),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Part {
    Text(String),
    Media(Media),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Media {
    pub is_image: bool,
    pub media_type: String,
    pub source: MediaSource,
    pub name: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum MediaSource {
    Base64(String),
    Url(String),
}

impl Content {
    pub fn read(field: &Field) -> Result<Self> {
        match field.json.kind() {
            Kind::String => field.text().map(Self::Text),
            Kind::Array => field.list(Part::read).map(Self::Parts),
            _ => Err(field.expected("a string or an array of parts")),
        }
    }

    /// The text alone, one part to a line.
    pub fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Text(text) => Cow::Borrowed(text),
            Self::Parts(parts) => {
                Cow::Owned(parts.iter().filter_map(Part::as_text).collect::<Vec<_>>().join("\n"))
            }
        }
    }

    /// Visits the parts. A string is one.
    pub fn each_part(&self, visit: &mut dyn FnMut(&Part)) {
        match self {
            Self::Text(text) => visit(&Part::Text(text.clone())),
            Self::Parts(parts) => parts.iter().for_each(visit),
        }
    }

    pub fn media(&self) -> impl Iterator<Item = &Media> {
        let parts: &[Part] = if let Self::Parts(parts) = self { parts } else { &[] };
        parts.iter().filter_map(|part| if let Part::Media(media) = part { Some(media) } else { None })
    }
}

impl Part {
    fn read(field: &Field) -> Result<Self> {
        if !field.is_object() {
            return Err(field.expected("a part"));
        }
        let kind = field.get("type").choice(&["text", "image", "file"])?;
        if kind == 0 {
            field.object(&["type", "text"])?;
            return field.get("text").text().map(Self::Text);
        }
        field.object(&["type", "mediaType", "data", "url", "name"])?;
        Ok(Self::Media(Media {
            is_image: kind == 1,
            media_type: field.get("mediaType").name()?,
            source: MediaSource::read(field)?,
            name: field.get("name").optional_text()?,
        }))
    }

    fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

impl Media {
    /// OpenAI needs a name, and tells a file's kind by its ending.
    pub fn file_name(&self) -> String {
        let subtype = self.media_type.rsplit('/').next().unwrap_or_default();
        let ending = if subtype == "plain" { "txt" } else { subtype };
        self.name.clone().unwrap_or_else(|| format!("file.{ending}"))
    }

    pub fn is_empty(&self) -> bool {
        matches!(&self.source, MediaSource::Base64(data) if data.is_empty())
    }

    pub fn is_text(&self) -> bool {
        self.media_type.starts_with("text/") || self.media_type == "application/json"
    }

    /// A URL for either source.
    pub fn url(&self) -> Cow<'_, str> {
        match &self.source {
            MediaSource::Base64(data) => Cow::Owned(format!("data:{};base64,{data}", self.media_type)),
            MediaSource::Url(url) => Cow::Borrowed(url),
        }
    }
}

impl MediaSource {
    fn read(part: &Field) -> Result<Self> {
        let (data, url) = (part.get("data"), part.get("url"));
        if data.is_set() == url.is_set() {
            return Err(part.error("must have either data or url"));
        }
        let field = if data.is_set() { data } else { url };
        // A file may be empty, and an address may not.
        let text = if data.is_set() { data.text()?.trim().to_owned() } else { url.name()? };
        // A `data:` URL, which is what a browser makes of a file, is understood in either field.
        let inline = text.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,"));
        let base64 = match inline {
            Some((_, base64)) => base64,
            None if url.is_set() => return Ok(Self::Url(text)),
            None => &text,
        };
        clean_base64(base64).map(Self::Base64).ok_or_else(|| field.error("must be bytes or base64"))
    }
}

/// Drops line breaks, and turns the URL-safe alphabet into the standard one, padded.
fn clean_base64(text: &str) -> Option<String> {
    let mut clean = Vec::with_capacity(text.len() + 2);
    for byte in text.trim_end_matches('=').bytes() {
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
        out.object(|out| match self {
            Self::Text(text) => {
                out.field("type", "text").field("text", text);
            }
            Self::Media(media) => {
                let (key, source) = match &media.source {
                    MediaSource::Base64(data) => ("data", data),
                    MediaSource::Url(url) => ("url", url),
                };
                out.field("type", if media.is_image { "image" } else { "file" })
                    .field("mediaType", &media.media_type)
                    .field(key, source)
                    .field("name", &media.name);
            }
        });
    }
}
