//! One credential, and how it is found in a text that has escaped it for JSON or for a URL.

use std::ops::Range;

use super::shapes::is_wordlike;

/// Anything shorter would match ordinary text.
const SHORTEST_SECRET: usize = 5;
/// Changing an answer does more harm than changing an error, so there only what cannot be ordinary text counts.
const SHORTEST_KEY: usize = 20;
/// Less of a secret's start gives nothing away, and is how many ordinary texts end.
const SHORTEST_START: usize = 4;
/// A text is quoted as a key if one of the three words before it ends in one of these.
const CUES: [&str; 4] = ["key", "token", "bearer", "credential"];
const CUE_DISTANCE: usize = 24;
/// The most bytes that stand for one, as in `\\u002f`.
const LONGEST_ESCAPE: usize = 7;

#[derive(PartialEq)]
pub struct Secret {
    text: String,
    pub strength: Strength,
    /// The longest run of letters and digits, which every spelling has as it is.
    anchor: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Strength {
    /// Hidden everywhere.
    Key,
    /// Hidden in errors and recordings.
    Private,
    /// A placeholder such as `ollama`, or a random value under an unknown name. Hidden where it is quoted as a key.
    Doubtful,
}

/// How a text goes on from some position.
enum Match {
    /// With the secret, after which this many bytes are left.
    Whole(usize),
    /// With the secret's start, up to its own end.
    Cut,
}

impl Secret {
    pub fn key(text: &str) -> Option<Self> {
        if text.len() < SHORTEST_KEY && is_wordlike(text) {
            Self::doubtful(text)
        } else {
            Self::password(text)
        }
    }

    /// As `key`, for what may be only an id.
    pub fn outside_replies(text: &str) -> Option<Self> {
        if is_wordlike(text) { Self::doubtful(text) } else { Self::private(text) }
    }

    pub fn doubtful(text: &str) -> Option<Self> {
        Self::new(text, Strength::Doubtful)
    }

    /// Unlike a key, it is never a placeholder.
    pub fn password(text: &str) -> Option<Self> {
        Self::new(text, if text.len() < SHORTEST_KEY { Strength::Private } else { Strength::Key })
    }

    pub fn private(text: &str) -> Option<Self> {
        Self::new(text, Strength::Private)
    }

    fn new(text: &str, strength: Strength) -> Option<Self> {
        let runs = text.split(|letter: char| !letter.is_ascii_alphanumeric());
        let anchor = runs.max_by_key(|run| run.len())?;
        (text.len() >= SHORTEST_SECRET).then(|| Self { text: text.into(), strength, anchor: anchor.into() })
    }

    pub fn length(&self) -> usize {
        self.text.len()
    }

    pub fn find(&self, text: &str, from: usize) -> Option<Range<usize>> {
        if !self.may_be_in(text.as_bytes().get(from..)?) {
            return None;
        }
        (from..text.len()).find_map(|start| match self.match_at(text, start)? {
            Match::Whole(left) => Some(start..text.len() - left),
            Match::Cut => None,
        })
    }

    /// As `find`, passing over a word that is only used as a word.
    pub fn find_quoted(&self, text: &str, mut from: usize, is_refusal: bool) -> Option<Range<usize>> {
        loop {
            let found = self.find(text, from)?;
            let is_whole_word = !text.as_bytes().get(found.end).is_some_and(u8::is_ascii_alphabetic);
            let is_quoted = || is_whole_word && (is_refusal || follows_cue(text, found.start));
            if self.strength != Strength::Doubtful || is_quoted() {
                return Some(found);
            }
            from = found.end;
        }
    }

    /// Where the secret starts, if the text ends within it.
    pub fn find_cut(&self, text: &str) -> Option<usize> {
        let earliest = text.len().saturating_sub(self.text.len() * LONGEST_ESCAPE);
        let latest = text.len().checked_sub(SHORTEST_START)?;
        (earliest..=latest).find(|&start| matches!(self.match_at(text, start), Some(Match::Cut)))
    }

    /// Asked of every streamed event, for which `contains` would take longer to prepare than to search.
    fn may_be_in(&self, text: &[u8]) -> bool {
        let anchor = self.anchor.as_bytes();
        let Some(&last) = anchor.last() else { return true };
        memchr::memchr_iter(last, text).any(|end| text.get(..=end).is_some_and(|it| it.ends_with(anchor)))
    }

    fn match_at(&self, text: &str, start: usize) -> Option<Match> {
        let mut rest = text.get(start..)?.as_bytes();
        for byte in self.text.bytes() {
            rest = match after_byte(byte, rest) {
                Some(rest) => rest,
                None => return is_unfinished_escape(rest).then_some(Match::Cut),
            };
        }
        Some(Match::Whole(rest.len()))
    }
}

/// What follows `byte`, if the text starts with it. A sign may be escaped for a URL, or for JSON even twice over.
fn after_byte(byte: u8, text: &[u8]) -> Option<&[u8]> {
    if byte.is_ascii_alphanumeric() || byte == b'\\' {
        return text.strip_prefix(&[byte]);
    }
    let backslashes = text.iter().take(3).take_while(|&&next| next == b'\\').count();
    match text.get(backslashes..)? {
        [b'%', high, low, rest @ ..] if hex_value(*high, *low) == Some(byte) => Some(rest),
        [b'u', b'0', b'0', high, low, rest @ ..] if hex_value(*high, *low) == Some(byte) => Some(rest),
        unescaped => unescaped.strip_prefix(&[byte]),
    }
}

fn hex_value(high: u8, low: u8) -> Option<u8> {
    let digit = |byte: u8| char::from(byte).to_digit(16);
    Some((digit(high)? * 16 + digit(low)?) as u8)
}

fn is_unfinished_escape(rest: &[u8]) -> bool {
    matches!(rest, [] | [b'%'] | [b'%', _]) || (rest.starts_with(b"\\") && rest.len() < LONGEST_ESCAPE)
}

fn follows_cue(text: &str, start: usize) -> bool {
    let before = text.as_bytes().get(start.saturating_sub(CUE_DISTANCE)..start).unwrap_or_default();
    let before = String::from_utf8_lossy(before).to_ascii_lowercase();
    let words = before.rsplit(|letter: char| !letter.is_ascii_alphabetic()).filter(|word| !word.is_empty());
    words.take(3).any(|word| CUES.iter().any(|cue| word.ends_with(cue)))
}
