//! JSON Schema: draft 2020-12 with local references, and the validation keywords of draft-07.
//!
//! A schema is read straight from its document. [`check`] runs once, where the schema is defined, so that
//! [`validate`] can take each keyword's form for granted.

mod arrays;
mod check;
mod combinators;
mod equality;
mod exact;
mod objects;
mod reference;
mod scalars;
mod validate;

pub use check::{check, has_keyword};
pub use equality::equal;
pub use exact::find_inexact;
pub use reference::resolve;
pub use validate::validate;

/// The host's regular expressions, which spare the binary an engine of its own.
pub trait Patterns {
    /// `None` if `pattern` is no ECMAScript regular expression.
    fn matches(&self, pattern: &str, text: &str) -> Option<bool>;
}
