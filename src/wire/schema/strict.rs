//! Tells whether a vendor can hold a reply to a schema. Asking for one that it cannot fails the request.

use crate::json::schema::resolve;
use crate::json::{Document, Json, Kind};
use crate::substring;
use crate::wire::compat::Schemas;

pub const DEFINITIONS: [&str; 2] = ["$defs", "definitions"];

/// What every vendor's mechanism understands.
pub const STRUCTURE: [&str; 14] = [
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
    "definitions",
    "description",
    "title",
];
/// What OpenAI takes beyond that.
const BOUNDS: [&str; 8] = [
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minItems",
    "maxItems",
    "pattern",
];

// OpenAI's limits. It counts only names and values, so ours are reached a little sooner.
const MAX_SCHEMAS: usize = 5000;
const MAX_LEVELS: usize = 10;
const MAX_BYTES: usize = 120_000;
const MAX_ENUM_VALUES: usize = 1000;
const MAX_ENUM_BYTES: usize = 15_000;

/// Anthropic documents 24 optional properties and 16 unions, but fails to compile its grammar well below both.
const MAX_CHOICES: usize = 10;
/// Nesting this deep comes from a recursion.
const MAX_EXPANDED_LEVELS: usize = 32;

/// `schema` has been rewritten for `dialect`.
pub fn is_enforceable(schema: &str, dialect: Schemas) -> bool {
    let document = Document::trusted(schema);
    let root = document.root();
    let mut survey = Survey { root, ..Survey::default() };
    let mut definitions = DEFINITIONS.iter().flat_map(|key| root.get(key).members());
    match dialect {
        Schemas::OpenAi | Schemas::Plain => {
            survey.fits(root, MAX_LEVELS)
                && definitions.all(|(_, definition)| survey.fits(definition, MAX_LEVELS))
                && survey.optional == 0
                && survey.enum_values <= MAX_ENUM_VALUES
                && schema.len() <= MAX_BYTES
        }
        Schemas::Anthropic => {
            survey.expands_references = true;
            survey.fits(root, MAX_EXPANDED_LEVELS)
                && survey.optional.max(survey.unions) <= MAX_CHOICES
                && definitions.all(|(_, definition)| survey.fits(definition, MAX_EXPANDED_LEVELS))
        }
        // Gemini passes over what it does not know, but refuses a recursion with no optional part.
        Schemas::Gemini => {
            survey.can_end(root, MAX_EXPANDED_LEVELS)
                && definitions.all(|(_, definition)| survey.can_end(definition, MAX_EXPANDED_LEVELS))
        }
        Schemas::Original => true,
    }
}

#[derive(Default)]
struct Survey<'a> {
    root: Json<'a>,
    /// Whether a definition counts at each place that uses it.
    expands_references: bool,
    schemas: usize,
    optional: usize,
    unions: usize,
    enum_values: usize,
}

impl Survey<'_> {
    /// Whether each value has a type and each object is closed, within `levels` of nesting. Counts on the way.
    fn fits(&mut self, schema: Json, levels: usize) -> bool {
        self.schemas += 1;
        let is_known = |name| STRUCTURE.contains(&name) || BOUNDS.contains(&name);
        if levels == 0
            || self.schemas > MAX_SCHEMAS
            || !schema.members().all(|(key, _)| is_known(key.escaped()))
        {
            return false;
        }
        let [kind, reference, variants, properties] =
            ["type", "$ref", "anyOf", "properties"].map(|key| schema.get(key));
        self.unions += usize::from(variants.is_set() || kind.kind() == Kind::Array);
        if reference.is_set() {
            return !self.expands_references
                || resolve(self.root, &reference.text()).is_some_and(|target| self.fits(target, levels - 1));
        }
        if variants.is_set() {
            let stands_alone = !kind.is_set() && !properties.is_set();
            return stands_alone && variants.items().all(|variant| self.fits(variant, levels - 1));
        }
        let is_listed =
            schema.get("enum").is_set() || (self.expands_references && schema.get("const").is_set());
        (kind.is_set() || is_listed)
            && self.has_plain_values(schema)
            && (!substring::contains(kind.raw(), "array") || self.fits(schema.get("items"), levels - 1))
            && (!substring::contains(kind.raw(), "object") || self.object_fits(schema, levels - 1))
    }

    /// Whether every line of values that are required, and cannot be null or empty, ends within `levels`.
    fn can_end(&mut self, schema: Json, levels: usize) -> bool {
        self.schemas += 1;
        let variants = schema.get("anyOf").or(schema.get("oneOf"));
        let is_nullable = |schema: Json| substring::contains(schema.get("type").raw(), "null");
        if !schema.is_set()
            || self.schemas > MAX_SCHEMAS
            || is_nullable(schema)
            || variants.items().any(is_nullable)
        {
            return true;
        }
        let mut needed: Vec<_> = variants.items().collect();
        for name in schema.get("required").items() {
            needed.push(schema.get("properties").get(&name.text()));
        }
        if schema.get("minItems").count() > Some(0) {
            needed.push(schema.get("items"));
        }
        if schema.get("$ref").is_set() {
            needed.push(resolve(self.root, &schema.get("$ref").text()).unwrap_or_default());
        }
        levels > 0 && needed.into_iter().all(|inner| self.can_end(inner, levels - 1))
    }

    fn has_plain_values(&mut self, schema: Json) -> bool {
        let listed = schema.get("enum");
        self.enum_values += listed.items().count();
        let is_plain = |value: Json| !matches!(value.kind(), Kind::Object | Kind::Array);
        listed.raw().len() <= MAX_ENUM_BYTES && listed.items().all(is_plain) && is_plain(schema.get("const"))
    }

    fn object_fits(&mut self, schema: Json, levels: usize) -> bool {
        let required = schema.get("required");
        schema.get("additionalProperties").raw() == "false"
            && schema.get("properties").members().all(|(name, property)| {
                self.optional += usize::from(!required.items().any(|item| item.raw() == name.raw()));
                self.fits(property, levels)
            })
    }
}
