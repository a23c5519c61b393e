//! Fits an `output` schema to what a provider's structured output takes.
//!
//! A change here only steers the model. The reply is checked against the schema as the caller wrote it.

use super::strict::{DEFINITIONS, STRUCTURE, Vendor, is_enforceable};
use crate::json::{self, Document, Json, Kind, Raw, Writer};

/// The property under which a schema that is no object is sent to OpenAI, which takes only objects.
pub const WRAPPER_KEY: &str = "value";

pub fn needs_wrapper(schema: &str) -> bool {
    !Document::trusted(schema).root().get("type").is("object")
}

/// The schema in the form that the vendor can enforce, if there is one. If not, it reaches the model through a
/// repair.
pub fn enforceable(schema: &str, vendor: Vendor) -> Option<String> {
    Some(rewrite(schema, vendor, vendor != Vendor::Gemini)).filter(|schema| is_enforceable(schema, vendor))
}

/// Writes `name`, `schema` and `strict`. Strict mode is asked for only where the schema is within it, since
/// forcing it would turn optional properties into required ones.
pub fn write_openai_format(schema: &str, out: &mut Writer) {
    let strict = enforceable(schema, Vendor::OpenAi);
    let is_strict = strict.is_some();
    let schema = strict.unwrap_or_else(|| rewrite(schema, Vendor::OpenAi, false));
    out.field("name", "output").field("schema", Raw(&schema)).field("strict", is_strict);
}

fn rewrite(schema: &str, vendor: Vendor, closes_objects: bool) -> String {
    let is_wrapped = vendor == Vendor::OpenAi && needs_wrapper(schema);
    let rewriter = Rewriter { vendor, is_wrapped, closes_objects };
    let document = Document::trusted(schema);
    let mut out = Writer::default();
    if is_wrapped {
        out.object(|out| rewriter.wrapper(document.root(), out));
    } else {
        rewriter.schema(document.root(), &mut out);
    }
    out.finish()
}

struct Rewriter {
    vendor: Vendor,
    is_wrapped: bool,
    /// Both strict modes want every object closed, and a reply that is closed still fits one that is open.
    closes_objects: bool,
}

impl Rewriter {
    fn wrapper(&self, root: Json, out: &mut Writer) {
        out.field("type", "object")
            .field("required", &[WRAPPER_KEY][..])
            .field("additionalProperties", false);
        out.key("properties").object(|out| {
            let bare = json::merged(root.raw(), r#"{"$defs":null,"definitions":null}"#);
            self.schema(Document::trusted(&bare).root(), out.key(WRAPPER_KEY));
        });
        for key in DEFINITIONS.iter().filter(|key| root.get(key).is_set()) {
            self.keyword(key, root.get(key), out);
        }
    }

    fn schema(&self, schema: Json, out: &mut Writer) {
        if schema.kind() != Kind::Object {
            return out.value(schema);
        }
        out.object(|out| {
            let is_reference = schema.get("$ref").is_set();
            let mut description = schema.get("description").text().into_owned();
            for (key, value) in schema.members() {
                let name = key.escaped();
                let is_known = STRUCTURE.contains(&name) || matches!(name, "allOf" | "patternProperties");
                match name {
                    "$schema" | "$id" | "description" => {}
                    // No vendor takes a reference with siblings.
                    _ if is_reference && name != "$ref" && !DEFINITIONS.contains(&name) => {}
                    // Anthropic refuses bounds, but its models read them in a description.
                    _ if self.vendor == Vendor::Anthropic && !is_known => {
                        description = format!("{description} ({name}: {})", value.raw());
                    }
                    _ => self.keyword(name, value, out),
                }
            }
            if !is_reference {
                out.field("description", Some(description.trim_ascii()).filter(|text| !text.is_empty()));
                let is_open =
                    schema.get("properties").is_set() && !schema.get("additionalProperties").is_set();
                out.field("additionalProperties", (self.closes_objects && is_open).then_some(false));
            }
        });
    }

    fn keyword(&self, name: &str, value: Json, out: &mut Writer) {
        match name {
            "properties" | "$defs" | "definitions" => out.key(name).object(|out| {
                value.members().for_each(|(key, schema)| self.schema(schema, out.key(&key.text())));
            }),
            "anyOf" | "oneOf" | "allOf" | "prefixItems" | "items" if value.kind() == Kind::Array => {
                out.key(if name == "oneOf" { "anyOf" } else { name });
                out.array(|out| value.items().for_each(|schema| self.schema(schema, out)));
            }
            "items" | "additionalProperties" if value.kind() == Kind::Object => {
                self.schema(value, out.key(name))
            }
            "const" if self.vendor == Vendor::Gemini => out.key("enum").array(|out| out.value(value)),
            "$ref"
                if self.is_wrapped
                    && !DEFINITIONS.contains(&value.escaped().split('/').nth(1).unwrap_or("")) =>
            {
                out.key(name)
                    .value(format!("#/properties/{WRAPPER_KEY}{}", value.text().trim_start_matches('#')));
            }
            _ => out.key(name).value(value),
        }
    }
}
