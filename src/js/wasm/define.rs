//! Checks and questions about agents, tools and models, outside any run.

use std::rc::Rc;

use wasm_bindgen::prelude::*;

use super::driver::{JsHost, Table, idle_host};
use crate::error::{Code, Result};
use crate::js::model_choice::read_registry;
use crate::js::program::read_program;
use crate::json;
use crate::run::StoreNeedSearch;
use crate::tool;

/// Checks an agent or a workflow. With `models_may_come`, a registry has until a run to get a model.
#[wasm_bindgen(js_name = checkProgram)]
pub fn check_program(table: Table, options: &str, models_may_come: bool) -> Result<()> {
    match Rc::new(JsHost::default()).with_table(table, || read_program(options))?.check() {
        Err(error) if error.code() == Code::UnknownModel && models_may_come => Ok(()),
        outcome => outcome,
    }
}

/// Gives `{ needs, needsWholeHistory }`. `needs` is all in an agent that cannot work on a history which the client
/// keeps, as `[{ reason, isAboutLabels, error }]`.
#[wasm_bindgen(js_name = findStoreNeeds)]
pub fn find_store_needs(table: Table, options: &str) -> Result<String> {
    let found = Rc::new(JsHost::default()).with_table(table, || {
        let program = read_program(options)?;
        StoreNeedSearch::run(&|search| program.find_store_needs(false, search))
    })?;
    Ok(json::object(|out| {
        out.field("needsWholeHistory", found.needs_whole_history).key("needs").array(|out| {
            for need in &found.needs {
                out.object(|out| {
                    out.field("reason", &need.reason)
                        .field("isAboutLabels", need.is_about_labels)
                        .field("error", need.to_error());
                });
            }
        });
    }))
}

/// Gives the tool's parameters as a JSON Schema. `table` has the definitions of a sandbox's tools.
#[wasm_bindgen(js_name = defineTool)]
pub fn define_tool(table: Table, definition: &str) -> Result<String> {
    Rc::new(JsHost::default()).with_table(table, || crate::js::tool::define_tool(definition, &idle_host()))
}

#[wasm_bindgen(js_name = checkOutput)]
pub fn check_output(schema: &str) -> Result<()> {
    tool::check_output(schema, &idle_host())
}

/// Describes the models, or only the one with `id`.
#[wasm_bindgen(js_name = listModels)]
pub fn list_models(configs: &str, id: Option<String>) -> Result<String> {
    let registry = read_registry(configs)?;
    Ok(json::encode(match id {
        Some(id) => std::slice::from_ref(registry.get(&id)?),
        None => registry.models(),
    }))
}
