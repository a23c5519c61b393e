//! Keywords that apply other schemas to the same value.

use super::reference::resolve;
use super::validate::{Keyword, Validator, surface};
use crate::json::{Json, Path, clipped};

impl<'a> Validator<'a> {
    pub fn combinator(&mut self, keyword: &Keyword<'a>, value: Json, path: &Path) {
        let operand = keyword.operand;
        match keyword.name {
            "$ref" => self.apply(resolve(self.root, &operand.text()).unwrap_or_default(), value, path),
            "allOf" => operand.items().for_each(|schema| self.apply(schema, value, path)),
            "anyOf" | "oneOf" => self.alternatives(keyword, value, path),
            "not" if self.accepts(operand, value, path) => {
                self.report(path, format_args!("must not match {}", clipped(operand.raw(), 400)));
            }
            "if" => {
                let branch = if self.accepts(operand, value, path) { "then" } else { "else" };
                self.apply(keyword.schema.get(branch), value, path);
            }
            _ => {}
        }
    }

    fn alternatives(&mut self, keyword: &Keyword<'a>, value: Json, path: &Path) {
        // Where a tag leaves one alternative, its own problems say more than a line on each of the others.
        let mut meant = keyword.operand.items().filter(|&schema| !self.has_other_tag(schema, value, path));
        if let (Some(only), None) = (meant.next(), meant.next()) {
            return self.apply(only, value, path);
        }
        let mut matches = 0;
        let mut reasons = String::new();
        for (index, schema) in keyword.operand.items().enumerate() {
            match self.probe(schema, value, path) {
                Some(problem) => reasons.push_str(&format!(" ({}) {problem}", index + 1)),
                None if keyword.name == "anyOf" => return,
                None => matches += 1,
            }
        }
        match matches {
            0 => self.report(path, format_args!("fits none of the alternatives:{}", clipped(&reasons, 800))),
            1 => {}
            _ => self.report(path, format_args!("fits {matches} alternatives, but must fit exactly one")),
        }
    }

    /// Whether `value` has a property that `schema` limits to other values, as in `"type": { "const": "circle" }`.
    fn has_other_tag(&mut self, schema: Json<'a>, value: Json, path: &Path) -> bool {
        schema.get("properties").members().any(|(name, property)| {
            if !property.get("const").or(property.get("enum")).is_set() {
                return false;
            }
            self.spend(surface(value));
            let tag = value.get(&name.text());
            tag.is_set() && !self.accepts(property, tag, path)
        })
    }
}
