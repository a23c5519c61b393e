//! What is wrong with a value, and where in it.

use std::fmt::Display;

use serde::de::{self, Expected, Unexpected};

use crate::error::{Code, Error};
use crate::json::{Document, Json, Kind, Path};

/// How the binding writes a function in JSON: `{"$function": 3}`.
pub const FUNCTION_KEY: &str = "$function";

/// The path grows at its front as the fault passes out through the values that hold it, so reading a valid value
/// builds no path.
///
/// It is one pointer, since serde's code passes a `Result` on for every field.
#[derive(Debug, thiserror::Error)]
#[error("{}", .0.text)]
pub struct Fault(Box<Problem>);

#[derive(Debug)]
struct Problem {
    /// Such as `.rows[2].id must be a string`.
    text: String,
    is_past_limit: bool,
}

impl Fault {
    /// A `problem` that starts with a dot or a bracket names a place within the value, as in `.id is taken`.
    pub fn new(problem: String) -> Self {
        let text = if problem.starts_with(['.', '[']) { problem } else { format!(" {problem}") };
        Self(Box::new(Problem { text, is_past_limit: false }))
    }

    /// Tells the kind of a string or an object but never its contents, which may be a key.
    pub fn expected(what: &str, found: Json) -> Self {
        let found = match found.kind() {
            Kind::Absent => return Self::new(format!("is missing: it must be {what}")),
            Kind::String if found.escaped().is_empty() => "an empty string",
            Kind::String => "a string",
            Kind::Array => "an array",
            Kind::Object if found.get(FUNCTION_KEY).is_set() => "a function",
            Kind::Object => "an object",
            _ => found.raw(),
        };
        Self::new(format!("must be {what}, not {found}"))
    }

    pub fn at_key(mut self, key: &str) -> Self {
        self.0.text = format!(".{}{self}", Path::Root(key));
        self
    }

    pub fn at_index(mut self, index: usize) -> Self {
        self.0.text = format!("[{index}]{self}");
        self
    }

    pub fn into_error(self, root: &Path, code: Code) -> Error {
        let code = if self.0.is_past_limit { Code::LimitExceeded } else { code };
        Error::new(code, format!("{root}{self}").trim_start_matches(['.', ' ']))
    }
}

/// serde's own messages would print floats, which takes 14 KB of code.
impl de::Error for Fault {
    fn custom<T: Display>(problem: T) -> Self {
        Self::new(problem.to_string())
    }

    fn invalid_type(found: Unexpected, what: &dyn Expected) -> Self {
        Self::invalid_value(found, what)
    }

    /// `Unexpected::Other` holds the value's JSON.
    fn invalid_value(found: Unexpected, what: &dyn Expected) -> Self {
        match found {
            Unexpected::Other(json) => Self::expected(&what.to_string(), Document::trusted(json).root()),
            _ => Self::new(format!("must be {what}")),
        }
    }

    /// For a list that has more than `most` items.
    fn invalid_length(most: usize, items: &dyn Expected) -> Self {
        Self(Box::new(Problem { text: format!(" has over {most} {items}"), is_past_limit: true }))
    }
}
