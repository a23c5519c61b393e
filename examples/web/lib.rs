//! An agent in a Rust web app, with a tool written in Rust. `npm run example:rust` builds and serves it.

#![cfg(target_arch = "wasm32")]

use agentfold::{
    Agent, Context, Event, JsonText, ModelConfig, Result, Tool, ToolContext, ToolDefinition, ToolOutput,
    WebHost, async_trait,
};
use js_sys::Function;
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

const PLACE_SCHEMA: &str =
    r#"{ "type": "object", "properties": { "city": { "type": "string" } }, "required": ["city"] }"#;

struct Weather;

#[derive(Deserialize)]
struct Place {
    city: String,
}

#[derive(Serialize)]
struct Forecast {
    city: String,
    celsius: i32,
}

#[async_trait(?Send)]
impl Tool for Weather {
    fn definition(&self) -> ToolDefinition {
        ToolDefinition::new("weather", "Current weather", PLACE_SCHEMA)
    }

    async fn call(&self, args: JsonText, _: &ToolContext) -> Result<ToolOutput> {
        let Place { city } = args.parse()?;
        // A real tool would look it up.
        ToolOutput::json(&Forecast { city, celsius: 4 })
    }
}

/// Asks the server at `base_url`, calls `show` with each piece of the answer, and returns the whole answer.
#[wasm_bindgen]
pub async fn ask(base_url: String, question: String, show: Function) -> std::result::Result<String, JsError> {
    let agent =
        Agent::builder(ModelConfig::openai_compat("demo").base_url(base_url)).tool(Weather).build()?;
    let mut run = agent.run(&WebHost, &Context::new(), question);
    while let Some(event) = run.next().await {
        if let Event::TextDelta(delta) = event {
            show.call1(&JsValue::NULL, &delta.text.into()).map_err(|_| JsError::new("show threw"))?;
        }
    }
    Ok(run.result().await?.text)
}
