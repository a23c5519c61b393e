//! Fits an `output` schema to what a provider's structured output takes.
//!
//! A change here only steers the model. The reply is checked against the schema as the caller wrote it.

use crate::json::{self, Document, Json, Kind, Writer};

/// The property under which a schema that is no object is sent to OpenAI, which takes only objects.
pub const WRAPPER_KEY: &str = "value";

const DEFINITIONS: [&str; 2] = ["$defs", "definitions"];

/// What every provider's mechanism understands.
const STRUCTURE: [&str; 13] = [
    "type",
    "properties",
    "required",
    "additionalProperties",
    "items",
    "enum",
    "const",
    "anyOf",
    "oneOf",
    "$ref",
    "$defs",
    "description",
    "title",
];
/// What OpenAI's strict mode takes beyond that.
const BOUNDS: [&str; 9] = [
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minItems",
    "maxItems",
    "pattern",
    "definitions",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Vendor {
    OpenAi,
    Anthropic,
    Gemini,
}

struct Rewriter {
    vendor: Vendor,
    is_wrapped: bool,
    /// Whether OpenAI's strict mode takes all that was written so far.
    is_strict: bool,
    /// Whether Anthropic does: each value has a type, each object is closed, and nothing recurs.
    is_closed: bool,
}

pub fn needs_wrapper(schema: &str) -> bool {
    !Document::trusted(schema).root().get("type").is("object")
}

/// `None` if the vendor would refuse the request. The schema then reaches the model through a repair.
pub fn rewritten(schema: &str, vendor: Vendor) -> Option<String> {
    let mut rewriter = Rewriter { vendor, is_wrapped: false, is_strict: true, is_closed: true };
    let document = Document::trusted(schema);
    let mut out = Writer::default();
    rewriter.schema(document.root(), &mut out);
    let mut definitions = DEFINITIONS.iter().flat_map(|key| document.root().get(key).members());
    let recurs = schema.contains("\"#\"")
        || definitions.any(|(name, it)| it.raw().contains(&format!("/{}\"", name.escaped())));
    (vendor != Vendor::Anthropic || (rewriter.is_closed && !recurs)).then(|| out.finish())
}

/// Writes `name`, `schema` and `strict`. Strict mode is asked for only where the schema is within it, since
/// forcing it would turn optional properties into required ones.
pub fn write_openai_format(schema: &str, out: &mut Writer) {
    let mut rewriter = Rewriter {
        vendor: Vendor::OpenAi,
        is_wrapped: needs_wrapper(schema),
        is_strict: true,
        is_closed: true,
    };
    let document = Document::trusted(schema);
    rewriter.is_strict = rewriter.is_wrapped || !document.root().get("anyOf").is_set();
    out.field("name", "output").key("schema");
    if rewriter.is_wrapped {
        out.object(|out| rewriter.wrapper(document.root(), out));
    } else {
        rewriter.schema(document.root(), out);
    }
    out.field("strict", rewriter.is_strict);
}

impl Rewriter {
    fn wrapper(&mut self, root: Json, out: &mut Writer) {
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

    fn schema(&mut self, schema: Json, out: &mut Writer) {
        let is_typed = ["type", "anyOf", "oneOf", "$ref", "enum"].iter().any(|key| schema.get(key).is_set());
        self.is_strict &= is_typed;
        self.is_closed &= is_typed || schema.get("const").is_set();
        if schema.kind() != Kind::Object {
            return out.value(schema);
        }
        out.object(|out| {
            let is_reference = schema.get("$ref").is_set();
            let mut description = schema.get("description").text().into_owned();
            for (key, value) in schema.members() {
                let name = key.escaped();
                let is_known = STRUCTURE.contains(&name) || matches!(name, "allOf" | "definitions");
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
                self.close_object(schema, out);
            }
        });
    }

    fn keyword(&mut self, name: &str, value: Json, out: &mut Writer) {
        self.is_strict &= STRUCTURE.contains(&name) || BOUNDS.contains(&name);
        match name {
            "properties" | "$defs" | "definitions" => out.key(name).object(|out| {
                value.members().for_each(|(key, schema)| self.schema(schema, out.key(&key.text())));
            }),
            "anyOf" | "oneOf" | "allOf" | "prefixItems" | "items" if value.kind() == Kind::Array => {
                self.is_strict &= name != "items";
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

    /// Both strict modes want every object closed, and a reply that is closed still fits one that is open.
    fn close_object(&mut self, schema: Json, out: &mut Writer) {
        let (properties, extra) = (schema.get("properties"), schema.get("additionalProperties"));
        let can_close = properties.is_set() && !extra.is_set() && !schema.get("patternProperties").is_set();
        if can_close && self.vendor != Vendor::Gemini {
            out.field("additionalProperties", false);
        }
        if schema.get("type").raw().contains("\"object\"") {
            let is_required =
                |name: Json| schema.get("required").items().any(|item| item.raw() == name.raw());
            let is_closed = can_close || extra.raw() == "false";
            self.is_closed &= is_closed;
            self.is_strict &= is_closed && properties.members().all(|(name, _)| is_required(name));
        }
    }
}
