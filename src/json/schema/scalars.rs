//! Keywords for any value, for numbers and for strings.

use super::equality::equal;
use super::validate::{Keyword, Validator};
use crate::json::{Json, Kind, Path, clipped};

pub const TYPES: [&str; 7] = ["null", "boolean", "number", "integer", "string", "array", "object"];

impl Validator<'_> {
    /// Gives whether the keyword is one of these.
    pub fn any_value(&mut self, keyword: &Keyword, value: Json, path: &Path) -> bool {
        let operand = keyword.operand;
        let (fits, wording) = match keyword.name {
            "type" if operand.kind() == Kind::Array => {
                (operand.items().any(|name| has_type(value, name)), "one of the types ")
            }
            "type" => (has_type(value, operand), "type "),
            "const" => (equal(operand, value), ""),
            "enum" => (operand.items().any(|option| equal(option, value)), "one of "),
            _ => return false,
        };
        if !fits {
            self.mismatch(wording, operand, value, path);
        }
        true
    }

    pub fn number(&mut self, keyword: &Keyword, value: Json, path: &Path) {
        let Some(limit) = keyword.operand.decimal() else { return };
        let Some(number) = value.decimal() else { return };
        // Draft-04 marks a bound as exclusive with a flag beside it.
        let is_flagged = |flag| keyword.schema.get(flag).is_true();
        let (fits, wording) = match keyword.name {
            "minimum" if !is_flagged("exclusiveMinimum") => (number >= limit, "at least "),
            "maximum" if !is_flagged("exclusiveMaximum") => (number <= limit, "at most "),
            "minimum" | "exclusiveMinimum" => (number > limit, "more than "),
            "maximum" | "exclusiveMaximum" => (number < limit, "less than "),
            "multipleOf" => (number.is_multiple_of(&limit), "a multiple of "),
            _ => return,
        };
        if !fits {
            self.mismatch(wording, keyword.operand, value, path);
        }
    }

    pub fn string(&mut self, keyword: &Keyword, value: Json, path: &Path) {
        match keyword.name {
            "minLength" | "maxLength" => self.size(keyword, value.text().chars().count(), "characters", path),
            "pattern" if !self.is_match(keyword.operand, value) => {
                self.mismatch("a match for the pattern ", keyword.operand, value, path);
            }
            _ => {}
        }
    }

    pub fn is_match(&self, pattern: Json, text: Json) -> bool {
        self.patterns.matches(&pattern.text(), &text.text()) == Some(true)
    }

    fn mismatch(&mut self, wording: &str, expected: Json, value: Json, path: &Path) {
        let (expected, value) = (clipped(expected.raw(), 400), clipped(value.raw(), 60));
        self.report(path, format_args!("expected {wording}{expected}, got {value}"));
    }
}

fn has_type(value: Json, name: Json) -> bool {
    match value.kind() {
        Kind::Absent => false,
        Kind::Null => name.is("null"),
        Kind::Boolean => name.is("boolean"),
        Kind::Number if name.is("integer") => value.decimal().is_some_and(|number| number.is_integer()),
        Kind::Number => name.is("number"),
        Kind::String => name.is("string"),
        Kind::Array => name.is("array"),
        Kind::Object => name.is("object"),
    }
}
