//! Checks schemas once, where they are defined.

use super::Tool;
use crate::error::{Code, Error, Result};
use crate::field::{Field, parse};
use crate::json::schema::{Patterns, check, has_keyword};
use crate::json::{self, Document, Json, Kind, Writer};

/// Checks a tool, and gives its parameters as a JSON Schema.
pub fn define_tool(field: &Field, patterns: &dyn Patterns) -> Result<String> {
    let tool = Tool::read(field)?;
    if let Some(output) = tool.output.as_ref().filter(|output| !output.is_standard()) {
        check_output(&output.json, patterns)?;
    }
    let document = parse(&tool.parameters.json, "parameters", Code::InvalidConfig)?;
    let parameters = Field::new(document.root(), "parameters", Code::InvalidConfig);
    let schema = match (parameters.json.get("type").is("object"), tool.parameters.is_standard()) {
        (true, true) => return Ok(parameters.json.to_json()),
        (true, false) => parameters.json.to_json(),
        (false, true) => {
            return Err(parameters.error(
                "must be one object, as providers take nothing else: put a union or a list under a property",
            ));
        }
        (false, false) => expand_shorthand(&parameters)?,
    };
    let checked = check(Document::trusted(&schema).root(), &parameters.path, patterns);
    checked.map_err(|problem| Error::new(Code::InvalidConfig, problem))?;
    Ok(schema)
}

/// Checks the JSON Schema of a tool's or an agent's `output`.
pub fn check_output(schema: &str, patterns: &dyn Patterns) -> Result<()> {
    let document = parse(schema, "output", Code::InvalidConfig)?;
    let output = Field::new(document.root(), "output", Code::InvalidConfig);
    if !output.is_object() {
        return Err(output.expected("a JSON Schema or a Standard Schema"));
    }
    if output.json.members().next().is_some() && !has_keyword(output.json) {
        return Err(output.error(
            "has no JSON Schema keyword, so it would check nothing: write { type: \"object\", properties: … }",
        ));
    }
    check(output.json, &output.path, patterns).map_err(|problem| Error::new(Code::InvalidConfig, problem))
}

/// Turns `{ city: { type, description, required } }` into the JSON Schema that it stands for.
fn expand_shorthand(parameters: &Field) -> Result<String> {
    if !parameters.is_object() {
        return Err(parameters.expected("a schema; use {} for a tool that takes nothing"));
    }
    parameters.each_member(&mut |_, property| {
        if !matches!(property.json.get("type").kind(), Kind::String | Kind::Array) {
            return Err(property.error(
                "must be like { type: \"string\" }, unless parameters is a JSON Schema with type: \"object\"",
            ));
        }
        // An array here is the keyword of a nested object.
        let required = property.get("required");
        if required.json.kind() == Kind::Array { Ok(()) } else { required.flag().map(drop) }
    })?;
    let properties = parameters.json.members();
    Ok(json::object(|out| {
        out.field("type", "object").key("properties").object(|out| {
            properties.clone().for_each(|(name, property)| write_property(property, out.key(&name.text())));
        });
        let required = properties.filter(|(_, property)| property.get("required").is_true());
        out.key("required").array(|out| required.for_each(|(name, _)| out.value(name)));
    }))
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
