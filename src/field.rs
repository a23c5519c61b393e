//! Reads what a caller passed, with errors that name the field.

use crate::error::{Code, Error, Handle, Result};
use crate::json::{Document, Json, Kind, Path, SyntaxError, excerpt};

/// How the host writes a function in JSON: `{"$function": 3}`.
const FUNCTION: &str = "$function";

#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub json: Json<'a>,
    pub path: Path<'a>,
    /// What a fault in this field is reported as.
    code: Code,
}

/// Parses what the host wrote, which only its depth can keep from parsing.
pub fn parse<'a>(text: &'a str, name: &str, code: Code) -> Result<Document<'a>> {
    parse_wrapped(text, 0, name, code)
}

/// See [`Document::parse_wrapped`].
pub fn parse_wrapped<'a>(text: &'a str, levels: usize, name: &str, code: Code) -> Result<Document<'a>> {
    Document::parse_wrapped(text, levels).map_err(|error| {
        let code = if error == SyntaxError::TooDeep { Code::LimitExceeded } else { code };
        Error::new(code, format!("{name} cannot be read: {error}"))
    })
}

impl<'a> Field<'a> {
    pub fn new(json: Json<'a>, name: &'a str, code: Code) -> Self {
        Self { json, path: Path::Root(name), code }
    }

    pub fn get<'b>(&'b self, key: &'b str) -> Field<'b> {
        Field { json: self.json.get(key), path: Path::Key(&self.path, key), code: self.code }
    }

    /// Another value, under this one's name.
    pub fn with(&self, json: Json<'a>) -> Self {
        Self { json, ..*self }
    }

    pub fn is_set(&self) -> bool {
        self.json.is_set()
    }

    pub fn error(&self, problem: &str) -> Error {
        Error::new(self.code, format!("{} {problem}", self.path))
    }

    /// Tells the kind of a string or an object but never its contents, which may be a key.
    pub fn expected(&self, what: &str) -> Error {
        let found = match self.json.kind() {
            Kind::Absent => return self.error(&format!("is missing: it must be {what}")),
            Kind::String if self.json.escaped().is_empty() => "an empty string",
            Kind::String => "a string",
            Kind::Array => "an array",
            Kind::Object if self.json.get(FUNCTION).is_set() => "a function",
            Kind::Object => "an object",
            _ => self.json.raw(),
        };
        self.error(&format!("must be {what}, not {found}"))
    }

    pub fn is_object(&self) -> bool {
        self.json.kind() == Kind::Object && !self.json.get(FUNCTION).is_set()
    }

    /// Requires an object with none but these keys, so that a misspelt option is never ignored. Keys that
    /// start with `$` are the host's own.
    pub fn object(&self, keys: &[&str]) -> Result<()> {
        if !self.is_object() {
            return Err(self.expected("an object"));
        }
        let is_known = |key: &str| key.starts_with('$') || keys.contains(&key);
        match self.json.members().find(|(key, value)| value.is_set() && !is_known(key.escaped())) {
            Some((key, _)) => {
                Err(self.get(&key.text()).error(&format!("is unknown: use {}", keys.join(", "))))
            }
            None => Ok(()),
        }
    }

    pub fn optional_object(&self, keys: &[&str]) -> Result<()> {
        if self.is_set() { self.object(keys) } else { Ok(()) }
    }

    pub fn text(&self) -> Result<String> {
        match self.json.kind() {
            Kind::String => Ok(self.json.text().into_owned()),
            _ => Err(self.expected("a string")),
        }
    }

    pub fn optional_text(&self) -> Result<Option<String>> {
        if self.is_set() { self.text().map(Some) } else { Ok(None) }
    }

    /// A string that is not empty, without the white space that comes with pasting.
    pub fn name(&self) -> Result<String> {
        match self.json.text().trim() {
            "" => Err(self.expected("a string that is not empty")),
            name => Ok(name.to_owned()),
        }
    }

    /// The index of the string among `options`.
    pub fn choice(&self, options: &[&str]) -> Result<usize> {
        options.iter().position(|option| self.json.is(option)).ok_or_else(|| {
            let what = format!("one of {}", options.join(", "));
            match self.json.kind() {
                Kind::String => self.error(&format!("must be {what}, not {}", excerpt(self.json.raw(), 24))),
                _ => self.expected(&what),
            }
        })
    }

    pub fn flag(&self) -> Result<Option<bool>> {
        match self.json.kind() {
            Kind::Boolean => Ok(Some(self.json.is_true())),
            _ if self.is_set() => Err(self.expected("true or false")),
            _ => Ok(None),
        }
    }

    pub fn count(&self, least: u64) -> Result<Option<u64>> {
        match self.json.count().filter(|&count| count >= least) {
            None if self.is_set() => Err(self.expected(&format!("a whole number, {least} or more"))),
            count => Ok(count),
        }
    }

    /// A number that is not negative, times 10^`power`.
    pub fn amount(&self, power: i64) -> Result<Option<u64>> {
        match self.json.decimal().and_then(|number| number.scaled(power)) {
            None if self.is_set() => Err(self.expected("a number, 0 or more")),
            amount => Ok(amount),
        }
    }

    pub fn duration(&self) -> Result<Option<u64>> {
        match self.json.decimal().and_then(|number| number.scaled(0)).filter(|&duration| duration > 0) {
            None if self.is_set() => Err(self.expected("a number of milliseconds, 1 or more")),
            duration => Ok(duration),
        }
    }

    pub fn as_function(&self) -> Option<Handle> {
        Some(Handle(self.json.get(FUNCTION).count()?.try_into().ok()?))
    }

    pub fn function(&self) -> Result<Option<Handle>> {
        match self.as_function() {
            None if self.is_set() => Err(self.expected("a function")),
            function => Ok(function),
        }
    }

    /// Visits an array's items. A field that is not set has none.
    pub fn each(&self, visit: &mut dyn FnMut(&Field) -> Result<()>) -> Result<()> {
        if self.is_set() && self.json.kind() != Kind::Array {
            return Err(self.expected("an array"));
        }
        for (index, json) in self.json.items().enumerate() {
            visit(&Field { json, path: Path::Index(&self.path, index), code: self.code })?;
        }
        Ok(())
    }

    pub fn list<T>(&self, mut read: impl FnMut(&Field) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::with_capacity(self.json.items().count());
        self.each(&mut |item| read(item).map(|item| items.push(item)))?;
        Ok(items)
    }

    /// Visits an object's members. A field that is not set has none.
    pub fn each_member(&self, visit: &mut dyn FnMut(&str, &Field) -> Result<()>) -> Result<()> {
        if self.is_set() && !self.is_object() {
            return Err(self.expected("an object"));
        }
        for (key, json) in self.json.members() {
            let key = key.text();
            visit(&key, &Field { json, path: Path::Key(&self.path, &key), code: self.code })?;
        }
        Ok(())
    }
}

impl Field<'_> {
    pub fn read<T: serde::de::DeserializeOwned>(&self) -> Result<T> {
        crate::read::from_json(self.json, &self.path, self.code)
    }
}
