//! Walks a value and a schema together, and words what does not fit so that a model can correct it.

use std::fmt;

use super::Patterns;
use crate::json::{Json, Kind, MAX_DEPTH, Path};

/// More would only crowd the model's window.
const MAX_PROBLEMS: usize = 10;
/// The reasons of alternatives that lie deeper would be cut from the message, so they are not worded.
const MAX_SHOWN_PROBES: usize = 6;
/// A recursive schema applies a few subschemas at each level of the value.
const MAX_NESTING: usize = 4 * MAX_DEPTH;
/// Nested `anyOf` can take exponential time. A budget of steps keeps it linear in the value's size.
const BASE_STEPS: usize = 1_000_000;
const STEPS_PER_BYTE: usize = 100;
/// Reading this many bytes costs a step too.
const BYTES_PER_STEP: usize = 64;

/// What is wrong with `value`, each problem starting with its path from `name`. Empty if it is valid.
pub fn validate(schema: Json, value: Json, name: &str, patterns: &dyn Patterns) -> Vec<String> {
    let mut validator = Validator {
        root: schema,
        patterns,
        problems: Vec::new(),
        probes: 0,
        nesting: 0,
        steps_left: value.raw().len().saturating_mul(STEPS_PER_BYTE).saturating_add(BASE_STEPS),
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
    /// How many probes are under way, one within the other.
    probes: usize,
    nesting: usize,
    steps_left: usize,
}

impl<'a> Validator<'a> {
    pub fn apply(&mut self, schema: Json<'a>, value: Json, path: &Path) {
        if self.nesting == MAX_NESTING {
            self.steps_left = 0;
        }
        if self.is_done() {
            return;
        }
        self.spend(surface(value));
        if schema.raw() == "false" {
            return self.report(path, format_args!("not allowed"));
        }
        // OpenAPI's way to allow null, which tools made from such specifications bring along.
        if value.kind() == Kind::Null && schema.get("nullable").is_true() {
            return;
        }
        self.nesting += 1;
        for (key, operand) in schema.members() {
            if self.is_done() {
                break;
            }
            let keyword = Keyword { name: key.escaped(), operand, schema };
            if self.any_value(&keyword, value, path) {
                continue;
            }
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

    /// The first problem that `schema` would find, without reporting it.
    pub fn probe(&mut self, schema: Json<'a>, value: Json, path: &Path) -> Option<String> {
        let reported = std::mem::take(&mut self.problems);
        self.probes += 1;
        self.apply(schema, value, path);
        self.probes -= 1;
        std::mem::replace(&mut self.problems, reported).pop()
    }

    pub fn accepts(&mut self, schema: Json<'a>, value: Json, path: &Path) -> bool {
        self.probe(schema, value, path).is_none()
    }

    pub fn report(&mut self, path: &Path, problem: fmt::Arguments) {
        if !self.is_done() {
            let is_shown = self.probes <= MAX_SHOWN_PROBES;
            self.problems.push(if is_shown { format!("{path}: {problem}") } else { "…".to_owned() });
        }
    }

    /// Counts a step that reads so many bytes.
    pub fn spend(&mut self, bytes: usize) {
        self.steps_left = self.steps_left.saturating_sub(1 + bytes / BYTES_PER_STEP);
    }

    pub fn is_probing(&self) -> bool {
        self.probes > 0
    }

    fn is_done(&self) -> bool {
        self.steps_left == 0 || self.problems.len() == if self.is_probing() { 1 } else { MAX_PROBLEMS }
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

/// About how many bytes a keyword reads of a value, if it leaves the values within to other schemas.
pub fn surface(value: Json) -> usize {
    match value.kind() {
        Kind::Array => 4 * value.items().count(),
        Kind::Object => value.members().map(|(key, _)| key.raw().len()).sum(),
        _ => value.raw().len(),
    }
}

pub struct Keyword<'a> {
    pub name: &'a str,
    pub operand: Json<'a>,
    /// The schema that holds the keyword, for those that depend on a sibling.
    pub schema: Json<'a>,
}
