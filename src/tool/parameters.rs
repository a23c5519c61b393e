//! Checks schemas once, where they are defined.

use super::schema::Schema;
use crate::error::{Code, Result, invalid_config};
use crate::json::schema::{Patterns, check, has_keyword};
use crate::json::{self, Document, Json, Kind, Path, Writer};
use crate::read;

const PARAMETERS: Path = Path::Root("parameters");

/// Gives a tool's parameters as a JSON Schema.
pub fn check_parameters(parameters: &Schema, patterns: &dyn Patterns) -> Result<String> {
    let document = read::parse(parameters.json(), 0, "parameters", Code::InvalidConfig)?;
    let root = document.root();
    let schema = match (root.get("type").is("object"), parameters.has_validator()) {
        (true, true) => return Ok(root.to_json()),
        (true, false) => root.to_json(),
        (false, true) => {
            return Err(invalid_config(
                "parameters must be one object, as providers take nothing else: put a union or a list under a property",
            ));
        }
        (false, false) => expand_shorthand(root)?,
    };
    check(Document::trusted(&schema).root(), &PARAMETERS, patterns).map_err(invalid_config)?;
    Ok(schema)
}

/// Checks the JSON Schema of a tool's or an agent's `output`.
pub fn check_output(schema: &str, patterns: &dyn Patterns) -> Result<()> {
    let document = read::parse(schema, 0, "output", Code::InvalidConfig)?;
    let (root, path) = (document.root(), Path::Root("output"));
    if root.kind() != Kind::Object {
        return Err(read::expected("a JSON Schema or a Standard Schema", root, &path, Code::InvalidConfig));
    }
    if root.members().next().is_some() && !has_keyword(root) {
        return Err(invalid_config(
            "output has no JSON Schema keyword, so it would check nothing: write { type: \"object\", properties: … }",
        ));
    }
    check(root, &path, patterns).map_err(invalid_config)
}

/// Turns `{ city: { type, description, required } }` into the JSON Schema that it stands for.
fn expand_shorthand(parameters: Json) -> Result<String> {
    if parameters.kind() != Kind::Object {
        let what = "a schema; use {} for a tool that takes nothing";
        return Err(read::expected(what, parameters, &PARAMETERS, Code::InvalidConfig));
    }
    for (name, property) in parameters.members() {
        check_property(property, &Path::Key(&PARAMETERS, &name.text()))?;
    }
    let properties = parameters.members();
    Ok(json::object(|out| {
        out.field("type", "object").key("properties").object(|out| {
            properties.clone().for_each(|(name, property)| write_property(property, out.key(&name.text())));
        });
        let required = properties.filter(|(_, property)| property.get("required").is_true());
        out.key("required").array(|out| required.for_each(|(name, _)| out.value(name)));
    }))
}

fn check_property(property: Json, path: &Path) -> Result<()> {
    if !matches!(property.get("type").kind(), Kind::String | Kind::Array) {
        return Err(invalid_config(format!(
            "{path} must be like {{ type: \"string\" }}, unless parameters is a JSON Schema with type: \"object\""
        )));
    }
    // An array here is the keyword of a nested object.
    match property.get("required") {
        required if required.kind() == Kind::Array => Ok(()),
        required => {
            read::from_json::<bool>(required, &Path::Key(path, "required"), Code::InvalidConfig).map(drop)
        }
    }
}

fn write_property(property: Json, out: &mut Writer) {
    out.object(|out| {
        for (keyword, value) in property.members() {
            if !(keyword.is("required") && value.kind() == Kind::Boolean) {
                out.key(&keyword.text()).raw(&value.to_json());
            }
        }
    });
}
