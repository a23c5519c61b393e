//! Keywords for arrays.

use super::equality::find_repeat;
use super::validate::{Keyword, Validator};
use crate::json::{Json, Kind, Path, clipped};

impl<'a> Validator<'a> {
    pub fn array(&mut self, keyword: &Keyword<'a>, array: Json, path: &Path) {
        let Keyword { name, operand, schema } = *keyword;
        match name {
            "minItems" | "maxItems" => self.size(keyword, array.items().count(), "items", path),
            "prefixItems" | "items" if operand.kind() == Kind::Array => {
                for (index, (schema, item)) in operand.items().zip(array.items()).enumerate() {
                    self.apply(schema, item, &Path::Index(path, index));
                }
            }
            "items" => self.items_after(schema.get("prefixItems"), operand, array, path),
            "additionalItems" if schema.get("items").kind() == Kind::Array => {
                self.items_after(schema.get("items"), operand, array, path);
            }
            "contains" => self.contains(keyword, array, path),
            "uniqueItems" if operand.is_true() => {
                // Hashing is slower than reading.
                self.spend(array.raw().len().saturating_mul(4));
                if let Some(item) = find_repeat(&mut array.items()) {
                    let item = clipped(item.raw(), 60);
                    self.report(path, format_args!("expected unique items, got {item} twice"));
                }
            }
            _ => {}
        }
    }

    fn items_after(&mut self, prefix: Json, schema: Json<'a>, array: Json, path: &Path) {
        for (index, item) in array.items().enumerate().skip(prefix.items().count()) {
            self.apply(schema, item, &Path::Index(path, index));
        }
    }

    fn contains(&mut self, keyword: &Keyword<'a>, array: Json, path: &Path) {
        let found = array.items().filter(|&item| self.accepts(keyword.operand, item, path)).count() as u64;
        let least = keyword.schema.get("minContains").count().unwrap_or(1);
        let most = keyword.schema.get("maxContains").count().unwrap_or(u64::MAX);
        if found < least || found > most {
            let (bound, limit) = if found < least { ("least", least) } else { ("most", most) };
            let wanted = clipped(keyword.operand.raw(), 400);
            self.report(path, format_args!("expected at {bound} {limit} items like {wanted}, got {found}"));
        }
    }
}
