//! The escapes of JSON strings. Half a surrogate pair is legal there, and becomes U+FFFD here.

use std::char::REPLACEMENT_CHARACTER;

/// How many leading bytes are neither a quote, a backslash nor a control character.
#[inline(always)]
pub(super) fn plain_length(bytes: &[u8]) -> usize {
    const EACH: u64 = u64::from_le_bytes([1; 8]);
    let mut rest = bytes;
    // Eight bytes at a time: a subtraction borrows into the top bit of the first byte that is too small.
    while let Some((word, tail)) = rest.split_first_chunk() {
        let word = u64::from_le_bytes(*word);
        let quote = (word ^ (EACH * 0x22)).wrapping_sub(EACH);
        let backslash = (word ^ (EACH * 0x5c)).wrapping_sub(EACH);
        let control = word.wrapping_sub(EACH * 0x20);
        let found = (quote | backslash | control) & !word & (EACH * 0x80);
        if found != 0 {
            return bytes.len() - rest.len() + found.trailing_zeros() as usize / 8;
        }
        rest = tail;
    }
    while let [0x20..=0x21 | 0x23..=0x5b | 0x5d.., tail @ ..] = rest {
        rest = tail;
    }
    bytes.len() - rest.len()
}

#[inline(always)]
pub(super) fn split_plain(text: &str) -> (&str, &str) {
    text.split_at_checked(plain_length(text.as_bytes())).unwrap_or((text, ""))
}

pub(super) fn escape(mut text: &str, out: &mut String) {
    out.reserve(text.len() + text.len() / 16 + 2);
    loop {
        let (plain, rest) = split_plain(text);
        out.push_str(plain);
        let Some(&byte) = rest.as_bytes().first() else { return };
        match byte {
            b'"' => out.push_str("\\\""),
            b'\\' => out.push_str("\\\\"),
            b'\n' => out.push_str("\\n"),
            b'\r' => out.push_str("\\r"),
            b'\t' => out.push_str("\\t"),
            control => out.push_str(&format!("\\u{control:04x}")),
        }
        text = rest.split_at_checked(1).map_or("", |(_, after)| after);
    }
}

/// Joins the contents of JSON strings. A server that streams UTF-16 may part a pair between two of them.
#[derive(Default)]
pub struct Unescaper {
    high_half: Option<u32>,
}

impl Unescaper {
    /// Appends `escaped`, which is what stood between a string's quotes.
    pub fn push(&mut self, mut escaped: &str, out: &mut String) {
        loop {
            let (plain, rest) = split_plain(escaped);
            if !plain.is_empty() {
                self.finish(out);
                out.push_str(plain);
            }
            let [_backslash, letter, ..] = *rest.as_bytes() else { return };
            let (unit, length) = match letter {
                b'u' => (code_unit(rest).map_or(REPLACEMENT_CHARACTER.into(), |(unit, _)| unit), 6),
                b'n' => (0xa, 2),
                b'r' => (0xd, 2),
                b't' => (0x9, 2),
                b'b' => (0x8, 2),
                b'f' => (0xc, 2),
                _ => (letter.into(), 2),
            };
            self.push_unit(unit, out);
            escaped = rest.split_at_checked(length).map_or("", |(_, after)| after);
        }
    }

    /// Gives up on a pair whose second half has not come.
    pub fn finish(&mut self, out: &mut String) {
        if self.high_half.take().is_some() {
            out.push(REPLACEMENT_CHARACTER);
        }
    }

    fn push_unit(&mut self, unit: u32, out: &mut String) {
        let code = match (self.high_half, unit) {
            (Some(high), 0xdc00..=0xdfff) => {
                self.high_half = None;
                0x10000 + ((high - 0xd800) << 10) + (unit - 0xdc00)
            }
            _ => unit,
        };
        self.finish(out);
        match code {
            0xd800..=0xdbff => self.high_half = Some(code),
            _ => out.push(char::from_u32(code).unwrap_or(REPLACEMENT_CHARACTER)),
        }
    }
}

/// Reads a leading `\uXXXX`.
fn code_unit(escaped: &str) -> Option<(u32, &str)> {
    let (digits, rest) = escaped.strip_prefix("\\u")?.split_at_checked(4)?;
    Some((u32::from_str_radix(digits, 16).ok()?, rest))
}

/// Copies JSON text, changing nothing but the escapes of unpaired surrogates, which providers refuse.
pub fn well_formed(mut json: &str) -> String {
    let mut out = String::with_capacity(json.len());
    while let Some((plain, escape)) =
        memchr::memchr(b'\\', json.as_bytes()).and_then(|at| json.split_at_checked(at))
    {
        out.push_str(plain);
        let (length, paired) = match code_unit(escape) {
            Some((0xd800..=0xdbff, rest)) if matches!(code_unit(rest), Some((0xdc00..=0xdfff, _))) => {
                (12, true)
            }
            Some((0xd800..=0xdfff, _)) => (6, false),
            _ => (2, true),
        };
        let (escape, rest) = escape.split_at_checked(length).unwrap_or((escape, ""));
        out.push_str(if paired { escape } else { "\u{fffd}" });
        json = rest;
    }
    out.push_str(json);
    out
}

/// The first `length` characters, for quoting in a message.
pub fn clipped(text: &str, length: usize) -> String {
    match text.char_indices().nth(length).and_then(|(end, _)| text.get(..end)) {
        Some(start) => format!("{start}…"),
        None => text.to_owned(),
    }
}
