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

impl Parser<'_> {
    fn value(&mut self, depth: usize) -> Result<(), SyntaxError> {
        let first = self.peek().ok_or(SyntaxError::CutOff)?;
        let start = self.at;
        let kind = match first {
            b'"' => return self.string(),
            b'{' => return self.container(Kind::Object, b'}', depth),
            b'[' => return self.container(Kind::Array, b']', depth),
            b't' => self.word("true", Kind::Boolean)?,
            b'f' => self.word("false", Kind::Boolean)?,
            b'n' => self.word("null", Kind::Null)?,
            _ => self.number()?,
        };
        self.tokens.push(Token { kind, escaped: false, start, end: self.at, size: 1 });
        Ok(())
    }

    fn container(&mut self, kind: Kind, close: u8, depth: usize) -> Result<(), SyntaxError> {
        if depth == MAX_DEPTH {
            return Err(SyntaxError::TooDeep);
        }
        let index = self.tokens.len();
        self.tokens.push(Token { kind, escaped: false, start: self.at, end: 0, size: 0 });
        self.at += 1;
        let mut more = self.peek() != Some(close);
        while more {
            if kind == Kind::Object {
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

    fn string(&mut self) -> Result<(), SyntaxError> {
        self.expect(b'"')?;
        let start = self.at - 1;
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
        self.tokens.push(Token { kind: Kind::String, escaped, start, end: self.at, size: 1 });
        Ok(())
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

    fn number(&mut self) -> Result<Kind, SyntaxError> {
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
        Ok(Kind::Number)
    }

    fn digits(&mut self) -> Result<(), SyntaxError> {
        let start = self.at;
        while let Some(b'0'..=b'9') = self.current() {
            self.at += 1;
        }
        if self.at == start { Err(self.unexpected()) } else { Ok(()) }
    }

    fn word(&mut self, word: &str, kind: Kind) -> Result<Kind, SyntaxError> {
        if word.bytes().all(|letter| self.skip(&[letter])) { Ok(kind) } else { Err(self.unexpected()) }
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
        while let Some(b' ' | b'\n' | b'\r' | b'\t') = self.current() {
            self.at += 1;
        }
        self.current()
    }

    #[inline(always)]
    fn current(&self) -> Option<u8> {
        self.bytes.get(self.at).copied()
    }

    fn unexpected(&self) -> SyntaxError {
        if self.at < self.bytes.len() { SyntaxError::Unexpected(self.at) } else { SyntaxError::CutOff }
    }
}
