//! Checks JSON text and notes where each value lies.

use super::string::plain_length;
use super::value::{Json, Kind, Token};

/// Bounds the recursion of everything that walks a document.
pub const MAX_DEPTH: usize = 128;

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum SyntaxError {
    #[error("it ends too early")]
    CutOff,
    #[error("it has an unexpected character at byte {0}")]
    Unexpected(usize),
    #[error("it nests more than {MAX_DEPTH} levels deep")]
    TooDeep,
}

pub struct Document<'a> {
    text: &'a str,
    tokens: Vec<Token>,
}

impl<'a> Document<'a> {
    pub fn parse(text: &'a str) -> Result<Self, SyntaxError> {
        Self::parse_wrapped(text, 0)
    }

    /// For text that holds values of the usual depth within this many `levels` of its own.
    pub fn parse_wrapped(text: &'a str, levels: usize) -> Result<Self, SyntaxError> {
        Ok(Self { text, tokens: tokenize(text, MAX_DEPTH + levels)? })
    }

    /// For text that was checked when it came in. Should it not parse, its root is absent.
    pub fn trusted(text: &'a str) -> Self {
        Self::parse(text).unwrap_or(Self { text, tokens: Vec::new() })
    }

    pub fn root(&self) -> Json<'_> {
        Json::new(self.text, &self.tokens)
    }
}

/// At any depth, for text that is only passed on.
pub fn is_json(text: &str) -> bool {
    tokenize(text, usize::MAX).is_ok()
}

/// One loop with no calls on its usual path, since all that crosses the boundary goes through it.
pub(super) fn tokenize(text: &str, max_depth: usize) -> Result<Vec<Token>, SyntaxError> {
    let mut cursor = Cursor { bytes: text.as_bytes(), at: 0 };
    // Room for a typical streamed event, so that parsing one allocates once.
    let mut tokens: Vec<Token> = Vec::with_capacity(48);
    // The index of the innermost open container. Until it closes, its `size` is the index of its own container.
    let (mut open, mut depth) = (usize::MAX, 0);
    let mut is_key = false;
    loop {
        let first = cursor.peek();
        if is_key && first != b'"' {
            return Err(cursor.unexpected());
        }
        let mut token = cursor.token(first)?;
        let (kind, opens) = (token.kind, matches!(first, b'{' | b'['));
        if opens {
            token.size = std::mem::replace(&mut open, tokens.len());
            depth += 1;
        }
        if depth > max_depth {
            return Err(SyntaxError::TooDeep);
        }
        if tokens.len() == tokens.capacity() {
            make_room(&mut tokens, cursor);
        }
        tokens.push(token);
        if is_key {
            cursor.expect(b':')?;
            is_key = false;
            continue;
        }
        if opens && cursor.peek() != closing(kind) {
            is_key = kind == Kind::Object;
            continue;
        }

        // A value has ended, and with it perhaps some containers.
        let count = tokens.len();
        loop {
            let next = cursor.peek();
            let Some(container) = tokens.get_mut(open) else {
                return if cursor.at == cursor.bytes.len() { Ok(tokens) } else { Err(cursor.unexpected()) };
            };
            if next == b',' {
                cursor.at += 1;
                is_key = container.kind == Kind::Object;
                break;
            }
            cursor.expect(closing(container.kind))?;
            container.end = cursor.at;
            open = std::mem::replace(&mut container.size, count - open);
            depth -= 1;
        }
    }
}

/// Doubles the room, unless the rest of the text looks to need less. Wasm memory never shrinks.
#[cold]
fn make_room(tokens: &mut Vec<Token>, cursor: Cursor) {
    let bytes_each = (cursor.at / tokens.len().max(1)).max(1);
    let expected = (cursor.bytes.len() - cursor.at) / bytes_each;
    tokens.reserve_exact((expected + tokens.len() / 8).min(tokens.len()));
}

/// The string or the number that starts there, if it is one of that kind.
pub(super) fn scalar_at(bytes: &[u8], start: usize, kind: Kind) -> Option<Token> {
    let mut cursor = Cursor { bytes, at: start };
    let escaped = match kind {
        Kind::String if cursor.current() == b'"' => cursor.string().ok()?,
        Kind::Number => cursor.number().map(|()| false).ok()?,
        _ => return None,
    };
    Some(Token { kind, escaped, start, end: cursor.at, size: 1 })
}

#[inline(always)]
fn closing(kind: Kind) -> u8 {
    if matches!(kind, Kind::Object) { b'}' } else { b']' }
}

/// The crate is compiled for size, so what must stay in registers is inlined by hand, and passed by value.
#[derive(Clone, Copy)]
struct Cursor<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl Cursor<'_> {
    /// Reads a value that has none inside it, or the bracket that opens one that has.
    #[inline(always)]
    fn token(&mut self, first: u8) -> Result<Token, SyntaxError> {
        let start = self.at;
        let mut escaped = false;
        let kind = match first {
            b'"' => {
                escaped = self.string()?;
                Kind::String
            }
            b'{' | b'[' => {
                self.at += 1;
                if first == b'{' { Kind::Object } else { Kind::Array }
            }
            b'n' => {
                self.word(b"null")?;
                Kind::Null
            }
            b't' | b'f' => {
                self.word(if first == b't' { b"true" } else { b"false" })?;
                Kind::Boolean
            }
            _ => {
                self.number()?;
                Kind::Number
            }
        };
        Ok(Token { kind, escaped, start, end: self.at, size: 1 })
    }

    /// Starts at the opening quote. Gives whether the string has an escape.
    #[inline(always)]
    fn string(&mut self) -> Result<bool, SyntaxError> {
        self.at += 1;
        let mut escaped = false;
        loop {
            self.at += plain_length(self.bytes.get(self.at..).unwrap_or(&[]));
            if self.skip(b'"') {
                return Ok(escaped);
            }
            self.escape()?;
            escaped = true;
        }
    }

    #[inline(always)]
    fn escape(&mut self) -> Result<(), SyntaxError> {
        if !self.skip(b'\\') {
            return Err(self.unexpected());
        }
        let hex_digits = match self.current() {
            b'"' | b'n' | b'\\' | b'/' | b'b' | b'f' | b'r' | b't' => 0,
            b'u' => 4,
            _ => return Err(self.unexpected()),
        };
        self.at += 1;
        for _ in 0..hex_digits {
            if !self.current().is_ascii_hexdigit() {
                return Err(self.unexpected());
            }
            self.at += 1;
        }
        Ok(())
    }

    #[inline(always)]
    fn number(&mut self) -> Result<(), SyntaxError> {
        self.skip(b'-');
        if !self.skip(b'0') {
            self.digits()?;
        }
        if self.skip(b'.') {
            self.digits()?;
        }
        if self.skip(b'e') || self.skip(b'E') {
            self.at += usize::from(matches!(self.current(), b'+' | b'-'));
            self.digits()?;
        }
        Ok(())
    }

    #[inline(always)]
    fn digits(&mut self) -> Result<(), SyntaxError> {
        let start = self.at;
        while let b'0'..=b'9' = self.current() {
            self.at += 1;
        }
        if self.at == start { Err(self.unexpected()) } else { Ok(()) }
    }

    #[inline(always)]
    fn word(&mut self, mut word: &[u8]) -> Result<(), SyntaxError> {
        while let [letter, rest @ ..] = word {
            if !self.skip(*letter) {
                return Err(self.unexpected());
            }
            word = rest;
        }
        Ok(())
    }

    #[inline(always)]
    fn expect(&mut self, byte: u8) -> Result<(), SyntaxError> {
        self.peek();
        if self.skip(byte) { Ok(()) } else { Err(self.unexpected()) }
    }

    /// Steps over the current byte if it is this one.
    #[inline(always)]
    fn skip(&mut self, byte: u8) -> bool {
        let is_found = self.current() == byte;
        self.at += usize::from(is_found);
        is_found
    }

    /// Steps over white space, and gives the byte after it.
    #[inline(always)]
    fn peek(&mut self) -> u8 {
        loop {
            match self.current() {
                next @ b'!'.. => return next,
                b' ' | b'\n' | b'\r' | b'\t' => self.at += 1,
                other => return other,
            }
        }
    }

    /// At the end a NUL, which is legal nowhere.
    #[inline(always)]
    fn current(self) -> u8 {
        if let Some(&byte) = self.bytes.get(self.at) { byte } else { 0 }
    }

    #[inline(always)]
    fn unexpected(self) -> SyntaxError {
        if self.at < self.bytes.len() { SyntaxError::Unexpected(self.at) } else { SyntaxError::CutOff }
    }
}
