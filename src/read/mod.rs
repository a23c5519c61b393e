//! Reads options, messages and records into serde types, with errors that name the path and what is valid.
//!
//! This is a serde data format over [`Json`]. serde_json would add a float parser and printer to the binary, and
//! would not keep a value's text. The format has these rules:
//!
//! - `null` and a missing key mean the same. An `Option` reads them as `None`, a `bool` as `false`, and a list as
//!   empty. For any other type they are an error.
//! - A struct refuses a key that it does not know, so that a misspelt option is never ignored. Keys that start with
//!   `$` are the binding's own, and are never refused, listed or named in a path.
//! - A field renamed to `"*"` makes its struct pass over unknown keys.
//! - A field renamed to `"..."` is read from the same object, as serde's `flatten` would do. It is that field which
//!   finds an unknown key, so put it first, and a misspelt option is named before the one that is then missing.
//! - An enum's variant is chosen by its name: `"<string>"`, `"<array>"`, `"<object>"`, `"<boolean>"`, `"<unset>"`
//!   and `"<any>"` match a kind of value, `"{key}"` matches an object that has that key, and any other name matches
//!   that string.
//! - A type's `rename` says what it is in an error, as in `"a string or an array of parts"`. An enum renamed to
//!   `"a message, by role"` chooses its variant by the key `role`.

mod deserializer;
mod fault;
mod usage;
mod values;

pub use usage::{CostJson, UsageJson};
pub use values::{Amount, Count, Duration, Members, Name, Number, RawJson, RawString, checked};

use serde::de::DeserializeOwned;

use crate::error::{Code, Error, Result};
use crate::json::{Document, Json, Path, SyntaxError};
use deserializer::Deserializer;
use fault::Fault;

/// Errors have `code`, and a path that starts with `name`.
pub fn from_text<T: DeserializeOwned>(text: &str, name: &str, code: Code) -> Result<T> {
    let what = if name.is_empty() { "the options" } else { name };
    from_json(parse(text, 0, what, code)?.root(), &Path::Root(name), code)
}

pub fn from_json<T: DeserializeOwned>(json: Json, path: &Path, code: Code) -> Result<T> {
    T::deserialize(&Deserializer::new(json)).map_err(|fault| fault.into_error(path, code))
}

/// For text that holds values of the usual depth within this many `levels` of its own.
pub fn parse<'a>(text: &'a str, levels: usize, name: &str, code: Code) -> Result<Document<'a>> {
    Document::parse_wrapped(text, levels).map_err(|error| {
        let code = if error == SyntaxError::TooDeep { Code::LimitExceeded } else { code };
        Error::new(code, format!("{name} cannot be read: {error}"))
    })
}

/// The error for a value that is not `what`.
pub fn expected(what: &str, found: Json, path: &Path, code: Code) -> Error {
    Fault::expected(what, found).into_error(path, code)
}

/// The index of the string `json` among `words`, for choices that no enum lists.
pub fn choice(words: &[&str], json: Json, path: &Path, code: Code) -> Result<usize> {
    let index = Deserializer::new(json).find_variant("", words);
    index.map(|index| index as usize).map_err(|fault| fault.into_error(path, code))
}
