//! Finds what makes a schema unusable, so that no keyword is ever ignored in silence.

use super::Patterns;
use super::reference::{Chains, place, resolve};
use super::scalars::TYPES;
use crate::json::{Json, Kind, Path, Positions};

/// The form that a keyword's value must have.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Schema,
    Schemas,
    SchemaOrSchemas,
    SchemaMap,
    Dependencies,
    Count,
    Number,
    Bound,
    Positive,
    Names,
    List,
    Types,
    Pattern,
    Reference,
    Any,
    Unsupported,
}

fn form_of(keyword: &str) -> Option<Form> {
    Some(match keyword {
        "not" | "if" | "then" | "else" | "contains" | "propertyNames" => Form::Schema,
        "additionalItems" | "additionalProperties" => Form::Schema,
        "allOf" | "anyOf" | "oneOf" | "prefixItems" => Form::Schemas,
        "items" => Form::SchemaOrSchemas,
        "properties" | "patternProperties" | "dependentSchemas" | "$defs" | "definitions" => Form::SchemaMap,
        "dependencies" | "dependentRequired" => Form::Dependencies,
        "minLength" | "maxLength" | "minItems" | "maxItems" | "minContains" | "maxContains" => Form::Count,
        "minProperties" | "maxProperties" => Form::Count,
        "minimum" | "maximum" => Form::Number,
        "exclusiveMinimum" | "exclusiveMaximum" => Form::Bound,
        "multipleOf" => Form::Positive,
        "required" => Form::Names,
        "enum" => Form::List,
        "type" => Form::Types,
        "pattern" => Form::Pattern,
        "$ref" => Form::Reference,
        "const" | "uniqueItems" => Form::Any,
        "unevaluatedItems" | "unevaluatedProperties" | "$dynamicRef" | "$recursiveRef" => Form::Unsupported,
        _ => return None,
    })
}

/// Whether the schema's root has a keyword that can make a value invalid.
pub fn has_keyword(schema: Json) -> bool {
    schema.members().any(|(key, _)| form_of(&key.text()).is_some())
}

/// The error names the keyword, by its path from `path`.
pub fn check(schema: Json, path: &Path, patterns: &dyn Patterns) -> Result<(), String> {
    let mut checker =
        Checker { root: schema, patterns, targets: Vec::new(), known: Positions::default(), under_id: false };
    checker.schema(schema, path)?;
    // A reference may lead outside the keywords above, and to more references.
    let mut done = 0;
    let mut chains = Chains::new(schema);
    while let Some((reference, target)) = checker.targets.get(done).cloned() {
        let path = Path::Key(path, &reference);
        checker.schema(target, &path)?;
        chains.follow(target).map_err(|problem| format!("{path} {problem}"))?;
        done += 1;
    }
    Ok(())
}

struct Checker<'a> {
    root: Json<'a>,
    patterns: &'a dyn Patterns,
    targets: Vec<(String, Json<'a>)>,
    /// The places of the targets.
    known: Positions,
    /// Under a nested `$id`, `#` means that subschema and not the root.
    under_id: bool,
}

impl<'a> Checker<'a> {
    fn schema(&mut self, schema: Json<'a>, path: &Path) -> Result<(), String> {
        require(matches!(schema.kind(), Kind::Object | Kind::Boolean), path, "be a schema")?;
        let outside = self.under_id;
        let id = schema.get("$id").text();
        self.under_id |= !id.is_empty() && !id.starts_with('#') && place(schema) != place(self.root);
        for (key, value) in schema.members() {
            let keyword = key.text();
            let path = Path::Key(path, &keyword);
            if let Some(form) = form_of(&keyword) {
                self.keyword(form, value, &path)?;
            }
            if keyword == "patternProperties" {
                value.members().try_for_each(|(key, _)| self.keyword(Form::Pattern, key, &path))?;
            }
        }
        self.under_id = outside;
        Ok(())
    }

    fn keyword(&mut self, form: Form, value: Json<'a>, path: &Path) -> Result<(), String> {
        let kind = value.kind();
        match form {
            Form::SchemaOrSchemas | Form::Schemas if kind == Kind::Array => {
                for (index, item) in value.items().enumerate() {
                    self.schema(item, &Path::Index(path, index))?;
                }
                Ok(())
            }
            Form::SchemaOrSchemas | Form::Schema => self.schema(value, path),
            Form::Schemas | Form::List => require(kind == Kind::Array, path, "be an array"),
            Form::SchemaMap | Form::Dependencies => {
                for (key, member) in value.members() {
                    let is_names = form == Form::Dependencies && member.kind() == Kind::Array;
                    let form = if is_names { Form::Names } else { Form::Schema };
                    self.keyword(form, member, &Path::Key(path, &key.text()))?;
                }
                require(kind == Kind::Object, path, "be an object")
            }
            Form::Count => require(value.count().is_some(), path, "be a whole number, 0 or more"),
            Form::Bound if kind == Kind::Boolean => Ok(()),
            Form::Bound | Form::Number => require(kind == Kind::Number, path, "be a number"),
            Form::Positive => {
                require(value.decimal().is_some_and(|number| number.is_positive()), path, "be above 0")
            }
            Form::Names => {
                let is_names = kind == Kind::Array && value.items().all(|name| name.kind() == Kind::String);
                require(is_names, path, "be an array of property names")
            }
            Form::Types => {
                let is_type = |name: Json| TYPES.iter().any(|known| name.is(known));
                let is_types = if kind == Kind::Array { value.items().all(is_type) } else { is_type(value) };
                require(is_types, path, "be string, number, integer, boolean, null, array or object")
            }
            Form::Pattern => {
                let compiles = kind == Kind::String && self.patterns.matches(&value.text(), "").is_some();
                require(compiles, path, "hold a valid regular expression")
            }
            Form::Reference => self.reference(value, path),
            Form::Any => Ok(()),
            Form::Unsupported => Err(format!("{path} is not supported")),
        }
    }

    fn reference(&mut self, value: Json, path: &Path) -> Result<(), String> {
        let reference = value.text();
        let Some(target) = resolve(self.root, &reference).filter(|_| !self.under_id) else {
            return Err(format!(
                "{path} is {}, but must point into this schema from its root, as \"#/$defs/name\" does",
                value.raw()
            ));
        };
        if self.known.insert(place(target), 0).is_none() {
            self.targets.push((reference.into_owned(), target));
        }
        Ok(())
    }
}

fn require(holds: bool, path: &Path, what: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(format!("{path} must {what}")) }
}
