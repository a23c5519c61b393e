//! Keywords for objects.

use super::validate::{Keyword, Validator};
use crate::json::{Json, Kind, Path};

impl<'a> Validator<'a> {
    pub fn object(&mut self, keyword: &Keyword<'a>, object: Json, path: &Path) {
        let operand = keyword.operand;
        match keyword.name {
            "minProperties" | "maxProperties" => {
                self.size(keyword, object.members().count(), "properties", path);
            }
            "required" => self.require(operand, object, path),
            "dependencies" | "dependentRequired" | "dependentSchemas" => {
                for (_, consequence) in operand.members().filter(|(key, _)| has(object, *key)) {
                    match consequence.kind() {
                        Kind::Array => self.require(consequence, object, path),
                        _ => self.apply(consequence, object, path),
                    }
                }
            }
            "properties" | "patternProperties" | "additionalProperties" | "propertyNames" => {
                // A union's tag rules out most alternatives, wherever it stands, so what is nested waits for it.
                let is_probing = self.is_probing();
                let mut nested = Vec::new();
                for (key, value) in object.members() {
                    if is_probing && matches!(value.kind(), Kind::Array | Kind::Object) {
                        nested.push((key, value));
                    } else {
                        self.property(keyword, key, value, path);
                    }
                }
                nested.into_iter().for_each(|(key, value)| self.property(keyword, key, value, path));
            }
            _ => {}
        }
    }

    fn property(&mut self, keyword: &Keyword<'a>, key: Json, value: Json, path: &Path) {
        let Keyword { name, operand, schema } = *keyword;
        let key_text = key.text();
        let path = &Path::Key(path, &key_text);
        match name {
            "properties" => self.apply(operand.get(&key_text), value, path),
            "propertyNames" => self.apply(operand, key, path),
            "patternProperties" => {
                for (pattern, schema) in operand.members() {
                    if self.is_match(pattern, key) {
                        self.apply(schema, value, path);
                    }
                }
            }
            _ if self.is_declared(schema, key) => {}
            _ if operand.raw() == "false" => {
                let known: Vec<_> = schema.get("properties").members().map(|(key, _)| key.raw()).collect();
                self.report(path, format_args!("unknown property; expected only [{}]", known.join(",")));
            }
            _ => self.apply(operand, value, path),
        }
    }

    fn is_declared(&self, schema: Json, key: Json) -> bool {
        has(schema.get("properties"), key)
            || schema.get("patternProperties").members().any(|(pattern, _)| self.is_match(pattern, key))
    }

    fn require(&mut self, names: Json, object: Json, path: &Path) {
        for name in names.items().filter(|&name| !has(object, name)) {
            self.report(&Path::Key(path, &name.text()), format_args!("required, but missing"));
        }
    }
}

fn has(object: Json, key: Json) -> bool {
    object.get(&key.text()).kind() != Kind::Absent
}
