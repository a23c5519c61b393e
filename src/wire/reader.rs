//! Reads a successful response's body, be it a stream of events or one JSON value.

use std::borrow::Cow;

use super::failure::reported_failure;
use super::sse::EventSource;
use super::{Decoder, Draft, MAX_RESPONSE, Secrets, too_large};
use crate::error::{Code, Error, Result};
use crate::json::{Document, Json, SyntaxError};

/// A stream spends some 300 bytes on each token.
const MAX_STREAM: usize = 256 << 20;

pub struct Reader<'a> {
    decoder: Box<dyn Decoder>,
    secrets: &'a Secrets,
    framing: Framing,
    received: usize,
}

/// Told from the first byte, since servers mislabel their content type.
enum Framing {
    Unknown,
    Events(EventSource),
    Whole(Vec<u8>),
}

impl<'a> Reader<'a> {
    pub fn new(decoder: Box<dyn Decoder>, secrets: &'a Secrets) -> Self {
        Self { decoder, secrets, framing: Framing::Unknown, received: 0 }
    }

    pub fn push(&mut self, mut chunk: &[u8], draft: &mut Draft) -> Result<()> {
        self.received = self.received.saturating_add(chunk.len());
        if let Framing::Unknown = self.framing {
            // White space, and the three bytes of a byte order mark.
            while let [b' ' | b'\t' | b'\r' | b'\n' | 0xef | 0xbb | 0xbf, rest @ ..] = chunk {
                chunk = rest;
            }
            self.framing = match chunk.first() {
                None => Framing::Unknown,
                Some(b'{' | b'[') => Framing::Whole(Vec::new()),
                Some(_) => Framing::Events(EventSource::default()),
            };
        }
        let waiting = match &mut self.framing {
            Framing::Unknown => 0,
            Framing::Events(events) => {
                events.push(chunk, &mut |data| {
                    read_event(data, &mut *self.decoder, self.secrets, draft, false)
                })?;
                events.waiting()
            }
            Framing::Whole(body) => {
                body.extend_from_slice(chunk);
                body.len()
            }
        };
        if self.received > MAX_STREAM {
            return Err(Error::new(
                Code::LimitExceeded,
                format!("the stream is over {} MB", MAX_STREAM >> 20),
            ));
        }
        if waiting > MAX_RESPONSE { Err(too_large()) } else { draft.check_size() }
    }

    /// Call when the body has ended, or the draft has. Gives the reply's native data.
    pub fn finish(mut self, draft: &mut Draft) -> Result<Option<String>> {
        let decoder = &mut *self.decoder;
        match &mut self.framing {
            Framing::Unknown => {}
            Framing::Events(events) => {
                events.finish(&mut |data| read_event(data, decoder, self.secrets, draft, true))?;
                check_stray(&events.stray, draft)?;
            }
            Framing::Whole(body) => {
                read_json(body, self.secrets, true, &mut |body| decoder.whole(body, draft))?;
                if !draft.ended {
                    return Err(not_a_reply(body));
                }
            }
        }
        if !draft.ended && draft.finish.is_none() {
            return Err(cut_off());
        }
        draft.check_size().map(|()| decoder.native())
    }
}

fn read_event(
    data: &[u8],
    decoder: &mut dyn Decoder,
    secrets: &Secrets,
    draft: &mut Draft,
    is_last: bool,
) -> Result<()> {
    if draft.ended || data == b"[DONE]" || (is_last && b"[DONE]".starts_with(data) && draft.finish.is_some())
    {
        draft.ended |= decoder.ends_with_done() || draft.finish.is_some();
        return Ok(());
    }
    read_json(data, secrets, is_last, &mut |event| decoder.event(event, draft))
}

/// Hands a payload to `read`, unless it reports a failure. If `is_last`, one that does not parse was cut off.
pub fn read_json(
    bytes: &[u8],
    secrets: &Secrets,
    is_last: bool,
    read: &mut dyn FnMut(Json) -> Result<()>,
) -> Result<()> {
    // The strict check reads ASCII a word at a time, and the lossy one a byte at a time.
    let text = str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed);
    match Document::parse(&secrets.without_keys(text)) {
        Ok(document) => reported_failure(document.root()).map_or_else(|| read(document.root()), Err),
        Err(SyntaxError::TooDeep) => Err(Error::new(
            Code::LimitExceeded,
            format!("the reply cannot be read: {}", SyntaxError::TooDeep),
        )),
        Err(_) if is_last => Err(cut_off()),
        Err(_) => Err(not_a_reply(bytes).retryable(true)),
    }
}

fn check_stray(stray: &[u8], draft: &Draft) -> Result<()> {
    let text = String::from_utf8_lossy(stray);
    if let Some(error) = reported_failure(Document::trusted(&text).root()) {
        return Err(error);
    }
    // A stream that was cut within a field's name leaves a few bytes here. A page leaves more.
    let is_page = stray.len() > "retry: ".len() && !draft.ended && draft.finish.is_none() && draft.is_empty();
    if is_page { Err(not_a_reply(stray)) } else { Ok(()) }
}

fn cut_off() -> Error {
    Error::new(Code::Network, "the reply was cut off before its end")
}

fn not_a_reply(bytes: &[u8]) -> Error {
    let text = String::from_utf8_lossy(bytes);
    Error::new(Code::InvalidResponse, format!("the reply is not in this protocol; check baseURL: {text}"))
}
