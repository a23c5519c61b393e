//! A view of one value in a parsed document.

use std::borrow::Cow;

use super::number::Decimal;
use super::string::{Unescaper, well_formed};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// What a missing key or item gives, so that lookups chain.
    Absent,
    Null,
    Boolean,
    Number,
    String,
    Array,
    Object,
}

#[derive(Clone, Copy)]
pub(super) struct Token {
    pub kind: Kind,
    pub escaped: bool,
    pub start: usize,
    pub end: usize,
    /// This token and all those inside it.
    pub size: usize,
}

#[derive(Clone, Copy, Default)]
pub struct Json<'a> {
    source: &'a str,
    tokens: &'a [Token],
}

impl<'a> Json<'a> {
    pub(super) fn new(source: &'a str, tokens: &'a [Token]) -> Self {
        Self { source, tokens }
    }

    pub fn kind(&self) -> Kind {
        self.tokens.first().map_or(Kind::Absent, |token| token.kind)
    }

    /// Neither absent nor null. Providers and callers use the two alike.
    pub fn is_set(&self) -> bool {
        !matches!(self.kind(), Kind::Absent | Kind::Null)
    }

    pub fn is_true(&self) -> bool {
        self.raw() == "true"
    }

    pub fn or(self, other: Self) -> Self {
        if self.is_set() { self } else { other }
    }

    /// The value's text as it came.
    pub fn raw(&self) -> &'a str {
        self.tokens.first().and_then(|token| self.source.get(token.start..token.end)).unwrap_or_default()
    }

    /// Where that text starts in the document, in bytes.
    pub fn offset(&self) -> usize {
        self.tokens.first().map_or(0, |token| token.start)
    }

    /// The value's text, fit to keep and to send on.
    pub fn to_json(self) -> String {
        well_formed(self.raw())
    }

    /// What stands between a string's quotes. Empty for any other kind.
    pub fn escaped(&self) -> &'a str {
        match self.tokens.first() {
            Some(token) if token.kind == Kind::String => {
                self.source.get(token.start + 1..token.end - 1).unwrap_or_default()
            }
            _ => "",
        }
    }

    /// A string's contents. Empty for any other kind.
    pub fn text(&self) -> Cow<'a, str> {
        let escaped = self.escaped();
        if !self.tokens.first().is_some_and(|token| token.escaped) {
            return Cow::Borrowed(escaped);
        }
        let mut text = String::with_capacity(escaped.len());
        let mut unescaper = Unescaper::default();
        unescaper.push(escaped, &mut text);
        unescaper.finish(&mut text);
        Cow::Owned(text)
    }

    pub fn is(&self, text: &str) -> bool {
        self.kind() == Kind::String && self.text() == text
    }

    pub fn decimal(&self) -> Option<Decimal> {
        (self.kind() == Kind::Number).then(|| Decimal::parse(self.raw()))
    }

    /// A whole number that is not negative.
    pub fn count(&self) -> Option<u64> {
        self.decimal().filter(Decimal::is_integer)?.scaled(0)
    }

    /// The first member named `key`.
    pub fn get(&self, key: &str) -> Self {
        let mut rest = self.inside(Kind::Object);
        while let [name, after_name @ ..] = rest
            && let [value, ..] = after_name
        {
            // Nearly every other name is ruled out by its length alone.
            let is_candidate = name.escaped || name.end - name.start == key.len() + 2;
            if is_candidate && self.is_named(name, key) {
                return Self::new(self.source, after_name.get(..value.size).unwrap_or_default());
            }
            rest = after_name.get(value.size..).unwrap_or_default();
        }
        Self::default()
    }

    fn is_named(&self, name: &Token, key: &str) -> bool {
        if name.escaped {
            return Json::new(self.source, std::slice::from_ref(name)).text() == key;
        }
        self.source.as_bytes().get(name.start + 1..name.end - 1) == Some(key.as_bytes())
    }

    pub fn first(&self) -> Self {
        self.items().next().unwrap_or_default()
    }

    pub fn items(&self) -> Items<'a> {
        Items(Self::new(self.source, self.inside(Kind::Array)))
    }

    /// An object's keys, as strings, with their values.
    pub fn members(&self) -> Members<'a> {
        Members(Items(Self::new(self.source, self.inside(Kind::Object))))
    }

    #[inline(always)]
    fn inside(&self, kind: Kind) -> &'a [Token] {
        match self.tokens {
            [token, inside @ ..] if token.kind == kind => inside,
            _ => &[],
        }
    }
}

#[derive(Clone)]
pub struct Items<'a>(Json<'a>);

impl<'a> Iterator for Items<'a> {
    type Item = Json<'a>;

    fn next(&mut self) -> Option<Json<'a>> {
        let (item, rest) = self.0.tokens.split_at_checked(self.0.tokens.first()?.size)?;
        self.0.tokens = rest;
        Some(Json::new(self.0.source, item))
    }
}

#[derive(Clone)]
pub struct Members<'a>(Items<'a>);

impl<'a> Iterator for Members<'a> {
    type Item = (Json<'a>, Json<'a>);

    fn next(&mut self) -> Option<Self::Item> {
        Some((self.0.next()?, self.0.next()?))
    }
}
