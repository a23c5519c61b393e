//! Checks JSON text and notes where each value lies.

use super::string::plain_length;
use super::value::{Json, Kind, Token};

/// Bounds the recursion of the parser, and of everything that walks what it parsed.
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
        // Room for a typical streamed event, so that parsing one allocates once.
        let mut parser = Parser { bytes: text.as_bytes(), at: 0, tokens: Vec::with_capacity(48) };
        parser.value(0)?;
        match parser.peek() {
            None => Ok(Self { text, tokens: parser.tokens }),
            Some(_) => Err(parser.unexpected()),
        }
    }

    /// For text that was checked when it came in. Should it not parse, its root is absent.
    pub fn trusted(text: &'a str) -> Self {
        Self::parse(text).unwrap_or(Self { text, tokens: Vec::new() })
    }

    pub fn root(&self) -> Json<'_> {
        Json::new(self.text, &self.tokens)
    }
}

struct Parser<'a> {
    bytes: &'a [u8],
    at: usize,
    tokens: Vec<Token>,
}

/// The crate is compiled for size, so the steps that every token takes are inlined by hand.
impl Parser<'_> {
    fn value(&mut self, depth: usize) -> Result<(), SyntaxError> {
        match self.peek() {
            Some(b'"') => self.string(),
            Some(b'{') => self.container(Kind::Object, b'}', depth),
            Some(b'[') => self.container(Kind::Array, b']', depth),
            Some(b't') => self.word(b"true", Kind::Boolean),
            Some(b'f') => self.word(b"false", Kind::Boolean),
            Some(b'n') => self.word(b"null", Kind::Null),
            _ => self.number(),
        }
    }

    fn container(&mut self, kind: Kind, close: u8, depth: usize) -> Result<(), SyntaxError> {
        if depth == MAX_DEPTH {
            return Err(SyntaxError::TooDeep);
        }
        let index = self.tokens.len();
        self.note(kind, false, self.at);
        self.at += 1;
        let mut more = self.peek() != Some(close);
        while more {
            if kind == Kind::Object {
                if self.peek() != Some(b'"') {
                    return Err(self.unexpected());
                }
                self.string()?;
                self.expect(b':')?;
            }
            self.value(depth + 1)?;
            more = self.peek() == Some(b',');
            self.at += usize::from(more);
        }
        self.expect(close)?;
        let size = self.tokens.len() - index;
        if let Some(token) = self.tokens.get_mut(index) {
            token.end = self.at;
            token.size = size;
        }
        Ok(())
    }

    /// Starts at the opening quote.
    #[inline(always)]
    fn string(&mut self) -> Result<(), SyntaxError> {
        let start = self.at;
        self.at += 1;
        let mut escaped = false;
        loop {
            self.at += plain_length(self.bytes.get(self.at..).unwrap_or_default());
            match self.current() {
                Some(b'"') => break,
                Some(b'\\') => self.escape()?,
                _ => return Err(self.unexpected()),
            }
            escaped = true;
        }
        self.at += 1;
        self.note(Kind::String, escaped, start);
        Ok(())
    }

    /// Notes a token that ends here.
    #[inline(always)]
    fn note(&mut self, kind: Kind, escaped: bool, start: usize) {
        self.tokens.push(Token { kind, escaped, start, end: self.at, size: 1 });
    }

    fn escape(&mut self) -> Result<(), SyntaxError> {
        self.at += 1;
        if self.skip(b"\"n\\/bfrt") {
            return Ok(());
        }
        if self.skip(b"u") && (0..4).all(|_| self.skip(b"0123456789abcdefABCDEF")) {
            return Ok(());
        }
        Err(self.unexpected())
    }

    fn number(&mut self) -> Result<(), SyntaxError> {
        let start = self.at;
        self.skip(b"-");
        if !self.skip(b"0") {
            self.digits()?;
        }
        if self.skip(b".") {
            self.digits()?;
        }
        if self.skip(b"eE") {
            self.skip(b"+-");
            self.digits()?;
        }
        self.note(Kind::Number, false, start);
        Ok(())
    }

    fn digits(&mut self) -> Result<(), SyntaxError> {
        let start = self.at;
        while let Some(b'0'..=b'9') = self.current() {
            self.at += 1;
        }
        if self.at == start { Err(self.unexpected()) } else { Ok(()) }
    }

    fn word(&mut self, word: &[u8], kind: Kind) -> Result<(), SyntaxError> {
        let start = self.at;
        for &letter in word {
            if self.current() != Some(letter) {
                return Err(self.unexpected());
            }
            self.at += 1;
        }
        self.note(kind, false, start);
        Ok(())
    }

    #[inline(always)]
    fn expect(&mut self, byte: u8) -> Result<(), SyntaxError> {
        if self.peek() != Some(byte) {
            return Err(self.unexpected());
        }
        self.at += 1;
        Ok(())
    }

    /// Steps over the current byte if it is one of `options`.
    #[inline(always)]
    fn skip(&mut self, options: &[u8]) -> bool {
        let current = self.current();
        let found = options.iter().any(|&option| Some(option) == current);
        self.at += usize::from(found);
        found
    }

    /// The next byte that is not white space.
    #[inline(always)]
    fn peek(&mut self) -> Option<u8> {
        loop {
            match self.current() {
                next @ Some(b'!'..) => return next,
                Some(b' ' | b'\n' | b'\r' | b'\t') => self.at += 1,
                other => return other,
            }
        }
    }

    #[inline(always)]
    fn current(&self) -> Option<u8> {
        self.bytes.get(self.at).copied()
    }

    fn unexpected(&self) -> SyntaxError {
        if self.at < self.bytes.len() { SyntaxError::Unexpected(self.at) } else { SyntaxError::CutOff }
    }
}
