//! Writes a schema again, keyword by keyword, in a vendor's dialect.

use super::WRAPPER_KEY;
use super::strict::{DEFINITIONS, STRUCTURE};
use crate::json::{self, Document, Json, Kind, Raw, Writer};
use crate::substring;
use crate::wire::compat::Schemas;

/// Neither OpenAI's engine of regular expressions nor llama.cpp's has these.
const LOOKAROUNDS: [&str; 4] = ["(?=", "(?!", "(?<=", "(?<!"];

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// The model only reads it. What the vendor takes as it is stays the same to the byte.
    Describe,
    /// It is the form of the answer, outside strict mode.
    Guide,
    /// The vendor holds the reply to it.
    Enforce,
}

pub fn rewrite(schema: &str, dialect: Schemas, purpose: Purpose) -> String {
    let has_old_tuples = substring::contains(schema, r#""items":["#);
    Rewriter { dialect, purpose, has_old_tuples, is_wrapped: false }.write(schema)
}

/// Puts the schema under [`WRAPPER_KEY`] in an object.
pub fn wrap(schema: &str) -> String {
    let rewriter = Rewriter {
        dialect: Schemas::Original,
        purpose: Purpose::Describe,
        has_old_tuples: true,
        is_wrapped: true,
    };
    let moved = rewriter.write(schema);
    let document = Document::trusted(&moved);
    json::object(|out| {
        out.field("type", "object")
            .field("required", &[WRAPPER_KEY][..])
            .field("additionalProperties", false);
        let bare = json::merged(&moved, r#"{"$defs":null,"definitions":null}"#);
        out.key("properties").object(|out| out.key(WRAPPER_KEY).raw(&bare));
        for key in DEFINITIONS {
            out.field(key, document.root().get(key));
        }
    })
}

struct Rewriter {
    dialect: Schemas,
    purpose: Purpose,
    /// Whether tuples are written as before draft 2020-12, so that `$schema` will no longer be true.
    has_old_tuples: bool,
    /// Whether references must lead through the wrapper.
    is_wrapped: bool,
}

impl Rewriter {
    fn write(&self, schema: &str) -> String {
        let document = Document::trusted(schema);
        let mut out = Writer::default();
        self.schema(document.root(), &mut out);
        out.finish()
    }

    fn schema(&self, schema: Json, out: &mut Writer) {
        if schema.kind() != Kind::Object {
            return out.value(schema);
        }
        out.object(|out| {
            // No vendor's strict mode takes a reference with siblings.
            let stands_alone = self.purpose != Purpose::Describe && schema.get("$ref").is_set();
            let mut notes = String::new();
            for (key, value) in schema.members() {
                if !stands_alone && self.is_told_in_words(key.escaped(), value) {
                    notes.push_str(&format!(" ({}: {})", key.escaped(), value.raw()));
                }
            }
            for (key, value) in schema.members() {
                match key.escaped() {
                    name if stands_alone && name != "$ref" && !DEFINITIONS.contains(&name) => {}
                    "description" if !notes.is_empty() => {}
                    name if self.is_told_in_words(name, value) || self.is_left_out(name, value) => {}
                    _ => self.keyword(&key.text(), value, out),
                }
            }
            if !notes.is_empty() {
                out.field("description", format!("{}{notes}", schema.get("description").text()).trim_ascii());
            }
            if !stands_alone {
                self.complete(schema, out);
            }
        });
    }

    /// Whether the vendor refuses the keyword. Its models still read it in a description.
    fn is_told_in_words(&self, name: &str, value: Json) -> bool {
        let is_structure = STRUCTURE.contains(&name) || matches!(name, "$schema" | "$id" | "allOf");
        match self.dialect {
            Schemas::Plain => !is_structure || (name == "items" && value.kind() != Kind::Object),
            Schemas::Anthropic => {
                self.purpose != Purpose::Describe && !is_structure && name != "patternProperties"
            }
            Schemas::OpenAi => {
                name == "pattern" && LOOKAROUNDS.iter().any(|it| substring::contains(value.escaped(), it))
            }
            Schemas::Gemini | Schemas::Original => false,
        }
    }

    fn is_left_out(&self, name: &str, value: Json) -> bool {
        match name {
            "$schema" | "$id" => {
                let is_refused = matches!(self.dialect, Schemas::Gemini | Schemas::Plain);
                is_refused || self.purpose != Purpose::Describe || self.has_old_tuples
            }
            // Draft 3's flag on a property.
            "required" => value.kind() != Kind::Array,
            "additionalItems" => true,
            "items" => value.kind() == Kind::Boolean && self.needs_items(),
            _ => false,
        }
    }

    /// Whether even a tuple must have a schema under `items`.
    fn needs_items(&self) -> bool {
        !matches!(self.dialect, Schemas::Anthropic | Schemas::Original)
    }

    fn keyword(&self, name: &str, value: Json, out: &mut Writer) {
        match name {
            "properties" | "patternProperties" | "$defs" | "definitions" => out.key(name).object(|out| {
                value.members().for_each(|(key, schema)| self.schema(schema, out.key(&key.text())));
            }),
            "anyOf" | "oneOf" | "allOf" | "prefixItems" | "items" if value.kind() == Kind::Array => {
                out.key(match name {
                    "oneOf" if self.purpose != Purpose::Describe || self.dialect == Schemas::Plain => "anyOf",
                    "items" => "prefixItems",
                    _ => name,
                });
                out.array(|out| value.items().for_each(|schema| self.schema(schema, out)));
            }
            "items"
            | "additionalProperties"
            | "propertyNames"
            | "contains"
            | "not"
            | "if"
            | "then"
            | "else" => self.schema(value, out.key(name)),
            "const" if matches!(self.dialect, Schemas::Gemini | Schemas::Plain) => {
                out.key("enum").array(|out| out.value(value))
            }
            "$ref" => out.key(name).value(self.reference(&value.text())),
            _ => out.key(name).value(value),
        }
    }

    /// Where what `reference` leads to stands now.
    fn reference(&self, reference: &str) -> String {
        let mut steps: Vec<_> = reference.split('/').collect();
        for index in 1..steps.len() {
            if let Some([step @ "items", next]) = steps.get_mut(index - 1..=index)
                && next.starts_with(|first: char| first.is_ascii_digit())
            {
                *step = "prefixItems";
            }
        }
        let is_moved = self.is_wrapped && !steps.get(1).is_some_and(|first| DEFINITIONS.contains(first));
        let path = steps.join("/");
        if is_moved { format!("#/properties/{WRAPPER_KEY}{}", path.trim_start_matches('#')) } else { path }
    }

    /// Adds the keywords without which a vendor refuses the schema.
    fn complete(&self, schema: Json, out: &mut Writer) {
        let [kind, items, properties] = ["type", "items", "properties"].map(|key| schema.get(key));
        let (tuple, rest) = match items.kind() {
            Kind::Array => (items, schema.get("additionalItems")),
            _ => (schema.get("prefixItems"), items),
        };
        if tuple.raw() == items.raw() && rest.is_set() && (rest.kind() == Kind::Object || !self.needs_items())
        {
            self.schema(rest, out.key("items"));
        } else if rest.kind() != Kind::Object && (self.needs_items() || !(tuple.is_set() || rest.is_set())) {
            out.field("items", substring::contains(kind.raw(), "array").then_some(Raw("{}")));
            let is_closed = rest.raw() == "false" && !schema.get("maxItems").is_set();
            out.field("maxItems", is_closed.then(|| tuple.items().count() as u64));
        }

        // Both strict modes want every object closed, and a reply that is closed still fits one that is open.
        let closes = self.purpose == Purpose::Enforce && self.dialect != Schemas::Gemini;
        let is_open = properties.is_set() && !schema.get("additionalProperties").is_set();
        out.field("additionalProperties", (closes && is_open).then_some(false));

        let is_bare_root = schema.offset() == 0 && kind.is("object") && !properties.is_set();
        if is_bare_root && self.purpose == Purpose::Describe && self.needs_items() {
            out.field("properties", Raw("{}"));
        }
    }
}
