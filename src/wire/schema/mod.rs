//! Fits the schemas of tools and of `output` to what a vendor takes.
//!
//! A change here only steers the model. Arguments and answers are checked against the schema as the caller wrote it.

mod rewrite;
mod root;
mod strict;

use super::compat::Schemas;
use crate::json::{Document, Raw, Writer};
use rewrite::{Purpose, rewrite};
use strict::is_enforceable;

/// The property under which a schema that is no object is sent to OpenAI, which takes only objects.
pub const WRAPPER_KEY: &str = "value";

pub fn needs_wrapper(schema: &str) -> bool {
    !Document::trusted(schema).root().get("type").is("object")
}

/// The parameters of a tool that is not strict, with no more changes than the vendor needs.
pub fn for_tool(schema: &str, dialect: Schemas) -> String {
    let schema = root::without_combinators(schema);
    if dialect == Schemas::Original { schema } else { rewrite(&schema, dialect, Purpose::Describe) }
}

/// The schema in the form to which the vendor can hold a reply, if there is one.
pub fn enforceable(schema: &str, dialect: Schemas) -> Option<String> {
    if dialect == Schemas::Original {
        return Some(schema.to_owned());
    }
    Some(rewrite(schema, dialect, Purpose::Enforce)).filter(|schema| is_enforceable(schema, dialect))
}

/// The schema as an object, which is how OpenAI's protocols ask for any output.
pub fn wrapped(schema: &str) -> String {
    if needs_wrapper(schema) { rewrite::wrap(schema) } else { schema.to_owned() }
}

/// Writes `name`, `schema` and `strict`. Strict mode is asked for only where the schema is within it, since
/// forcing it would turn optional properties into required ones.
pub fn write_openai_format(schema: &str, dialect: Schemas, out: &mut Writer) {
    let schema = wrapped(schema);
    let strict = enforceable(&schema, dialect);
    let is_strict = strict.is_some();
    let schema = strict.unwrap_or_else(|| rewrite(&schema, dialect, Purpose::Guide));
    out.field("name", "output").field("schema", Raw(&schema)).field("strict", is_strict);
}
