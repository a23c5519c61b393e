//! Checks for agents, tools and models. They keep nothing here, so none of them needs freeing.

use wasm_bindgen::prelude::*;

use super::platform::Platform;
use crate::agent::Program;
use crate::error::{Code, Result};
use crate::field::{Field, parse};
use crate::model::Registry;
use crate::tool;

/// Checks an agent or a workflow. With `models_may_come`, a registry has until a run to get a model.
#[wasm_bindgen(js_name = checkProgram)]
pub fn check_program(options: &str, models_may_come: bool) -> Result<()> {
    match Program::parse(options) {
        Err(error) if error.code == Code::UnknownModel && models_may_come => Ok(()),
        outcome => outcome.map(drop),
    }
}

/// Gives the tool's parameters as a JSON Schema.
#[wasm_bindgen(js_name = defineTool)]
pub fn define_tool(definition: &str) -> Result<String> {
    let document = parse(definition, "the tool", Code::InvalidConfig)?;
    tool::define_tool(&Field::new(document.root(), "", Code::InvalidConfig), &Platform)
}

#[wasm_bindgen(js_name = checkOutput)]
pub fn check_output(schema: &str) -> Result<()> {
    tool::check_output(schema, &Platform)
}

/// Describes the models, or only the one with `id`.
#[wasm_bindgen(js_name = listModels)]
pub fn list_models(configs: &str, id: Option<String>) -> Result<JsValue> {
    let registry = read_registry(configs)?;
    let models = match id {
        Some(id) => std::slice::from_ref(registry.get(&id)?),
        None => &registry.models,
    };
    let infos: Vec<_> = models.iter().map(|model| model.info()).collect();
    // Plain structs cannot fail to convert.
    Ok(serde_wasm_bindgen::to_value(&infos).unwrap_or(JsValue::UNDEFINED))
}

pub(super) fn read_registry(configs: &str) -> Result<Registry> {
    let document = parse(configs, "the model", Code::InvalidConfig)?;
    Registry::read(&Field::new(document.root(), "models", Code::InvalidConfig))
}
