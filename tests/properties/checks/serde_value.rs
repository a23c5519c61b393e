//! What we parsed, in serde_json's terms, so that the two can be compared.

use agentfold::internals::json::{Json, Kind};
use serde_json::Value;

pub fn to_value(json: Json) -> Value {
    match json.kind() {
        Kind::String => json.text().into(),
        Kind::Array => json.items().map(to_value).collect(),
        Kind::Object => json.members().map(|(key, value)| (key.text(), to_value(value))).collect(),
        _ => serde_json::from_str(json.raw()).unwrap(),
    }
}
