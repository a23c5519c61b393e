//! Walks a value and a schema together, and words what does not fit so that a model can correct it.

use std::fmt;

use super::Patterns;
use crate::json::{Json, Kind, MAX_DEPTH, Path};

/// More would only crowd the model's window.
const MAX_PROBLEMS: usize = 10;
/// A recursive schema applies a few subschemas at each level of the value.
const MAX_NESTING: usize = 4 * MAX_DEPTH;

/// What is wrong with `value`, each problem starting with its path from `name`. Empty if it is valid.
pub fn validate(schema: Json, value: Json, name: &str, patterns: &dyn Patterns) -> Vec<String> {
    let mut validator = Validator {
        root: schema,
        patterns,
        problems: Vec::new(),
        nesting: 0,
        steps_left: 1_000_000 + 100 * value.raw().len() as u64,
    };
    validator.apply(schema, value, &Path::Root(name));
    if validator.steps_left == 0 {
        return vec![format!("{name}: too complex to check against the schema; send something simpler")];
    }
    validator.problems
}

pub struct Validator<'a> {
    pub root: Json<'a>,
    pub patterns: &'a dyn Patterns,
    problems: Vec<String>,
    nesting: usize,
    /// Nested `anyOf` can take exponential time. This keeps it linear in the value's size.
    steps_left: u64,
}

impl<'a> Validator<'a> {
    pub fn apply(&mut self, schema: Json<'a>, value: Json, path: &Path) {
        if self.nesting == MAX_NESTING {
            self.steps_left = 0;
        }
        if self.steps_left == 0 || self.problems.len() == MAX_PROBLEMS {
            return;
        }
        self.steps_left -= 1;
        if schema.raw() == "false" {
            return self.report(path, format_args!("not allowed"));
        }
        // OpenAPI's way to allow null, which tools made from such specifications bring along.
        if value.kind() == Kind::Null && schema.get("nullable").is_true() {
            return;
        }
        self.nesting += 1;
        for (key, operand) in schema.members() {
            let keyword = Keyword { name: key.escaped(), operand, schema };
            self.any_value(&keyword, value, path);
            self.combinator(&keyword, value, path);
            match value.kind() {
                Kind::Number => self.number(&keyword, value, path),
                Kind::String => self.string(&keyword, value, path),
                Kind::Array => self.array(&keyword, value, path),
                Kind::Object => self.object(&keyword, value, path),
                _ => {}
            }
        }
        self.nesting -= 1;
    }

    /// The problems that `schema` would find, without reporting them.
    pub fn probe(&mut self, schema: Json<'a>, value: Json, path: &Path) -> Vec<String> {
        let reported = std::mem::take(&mut self.problems);
        self.apply(schema, value, path);
        std::mem::replace(&mut self.problems, reported)
    }

    pub fn accepts(&mut self, schema: Json<'a>, value: Json, path: &Path) -> bool {
        self.probe(schema, value, path).is_empty()
    }

    pub fn report(&mut self, path: &Path, problem: fmt::Arguments) {
        if self.problems.len() < MAX_PROBLEMS {
            self.problems.push(format!("{path}: {problem}"));
        }
    }

    /// Applies a keyword such as `minItems` or `maxLength`.
    pub fn size(&mut self, keyword: &Keyword, size: usize, unit: &str, path: &Path) {
        let limit = keyword.operand.count().unwrap_or_default();
        let is_minimum = keyword.name.starts_with("min");
        let (fits, bound) =
            if is_minimum { (size as u64 >= limit, "least") } else { (size as u64 <= limit, "most") };
        if !fits {
            self.report(path, format_args!("expected at {bound} {limit} {unit}, got {size}"));
        }
    }
}

pub struct Keyword<'a> {
    pub name: &'a str,
    pub operand: Json<'a>,
    /// The schema that holds the keyword, for those that depend on a sibling.
    pub schema: Json<'a>,
}
