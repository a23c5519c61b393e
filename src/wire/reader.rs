//! Reads a successful response's body, be it a stream of events or one JSON value.

use std::rc::Rc;

use super::failure::reported_failure;
use super::payloads::{Payloads, cut_off, not_a_reply};
use super::sse::EventSource;
use super::{Decoder, Draft, MAX_RESPONSE, Secrets, too_large};
use crate::error::{Code, Error, Result};
use crate::json::Document;

/// A stream spends some 300 bytes on each token.
const MAX_STREAM: usize = 256 << 20;

pub struct Reader {
    decoder: Box<dyn Decoder>,
    payloads: Payloads,
    framing: Framing,
    received: usize,
}

/// Told from the first byte, since servers mislabel their content type.
enum Framing {
    Unknown,
    Events(EventSource),
    Whole(Vec<u8>),
}

impl Reader {
    pub fn new(decoder: Box<dyn Decoder>, secrets: Rc<Secrets>) -> Self {
        Self { decoder, payloads: Payloads::new(secrets), framing: Framing::Unknown, received: 0 }
    }

    pub fn push(&mut self, mut chunk: &[u8], draft: &mut Draft) -> Result<()> {
        self.received = self.received.saturating_add(chunk.len());
        draft.joins_calls = true;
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
                    read_event(data, &mut *self.decoder, &mut self.payloads, draft, false)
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
    pub fn finish(&mut self, draft: &mut Draft) -> Result<Option<String>> {
        let decoder = &mut *self.decoder;
        match &mut self.framing {
            Framing::Unknown => {}
            Framing::Events(events) => {
                events.finish(&mut |data| read_event(data, decoder, &mut self.payloads, draft, true))?;
                check_stray(&events.stray, draft)?;
            }
            Framing::Whole(body) => {
                self.payloads.read(body, true, &mut |body| decoder.whole(body, draft))?;
                if !draft.ended {
                    return Err(not_a_reply(body));
                }
            }
        }
        if !draft.ended && draft.finish.is_none() {
            return Err(cut_off());
        }
        draft.join_calls();
        draft.check_size().map(|()| decoder.native(draft))
    }
}

fn read_event(
    data: &[u8],
    decoder: &mut dyn Decoder,
    payloads: &mut Payloads,
    draft: &mut Draft,
    is_last: bool,
) -> Result<()> {
    if draft.ended || data == b"[DONE]" || (is_last && b"[DONE]".starts_with(data) && draft.finish.is_some())
    {
        draft.ended |= decoder.ends_with_done() || draft.finish.is_some();
        return Ok(());
    }
    payloads.read(data, is_last, &mut |event| decoder.event(event, draft))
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
