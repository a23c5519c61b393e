//! Keywords that apply other schemas to the same value.

use super::reference::resolve;
use super::validate::{Keyword, Validator};
use crate::json::{Json, Path, excerpt};

impl<'a> Validator<'a> {
    pub fn combinator(&mut self, keyword: &Keyword<'a>, value: Json, path: &Path) {
        let operand = keyword.operand;
        match keyword.name {
            "$ref" => self.apply(resolve(self.root, &operand.text()).unwrap_or_default(), value, path),
            "allOf" => operand.items().for_each(|schema| self.apply(schema, value, path)),
            "anyOf" | "oneOf" => self.alternatives(keyword, value, path),
            "not" if self.accepts(operand, value, path) => {
                self.report(path, format_args!("must not match {}", excerpt(operand.raw(), 400)));
            }
            "if" => {
                let branch = if self.accepts(operand, value, path) { "then" } else { "else" };
                self.apply(keyword.schema.get(branch), value, path);
            }
            _ => {}
        }
    }

    fn alternatives(&mut self, keyword: &Keyword<'a>, value: Json, path: &Path) {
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
            0 => self.report(path, format_args!("fits none of the alternatives:{}", excerpt(&reasons, 800))),
            1 => {}
            _ => self.report(path, format_args!("fits {matches} alternatives, but must fit exactly one")),
        }
    }
}
