//! A sandbox whose interpreter JavaScript drives. `pkg-template/code/bridge.ts` is the other side.

use async_trait::async_trait;
use serde::Deserialize;

use super::bridge::{Callback, Task};
use super::tool::ToolList;
use crate::error::{Code, Result};
use crate::json::{self, Document, Json};
use crate::message::{ToolCall, ToolOutput};
use crate::tool::{Interpreter, Sandbox, Script, Turn, TurnOutcome};

#[derive(Deserialize)]
pub struct SandboxOptions {
    tools: ToolList,
    load: Callback,
    advance: Callback,
}

struct JsInterpreter {
    load: Callback,
    advance: Callback,
}

struct JsScript {
    advance: Callback,
    /// JavaScript knows the script by it.
    seed: u64,
    /// It never ends. Dropping it tells JavaScript to free the script.
    _loaded: Task<String>,
}

impl From<SandboxOptions> for Sandbox {
    fn from(SandboxOptions { tools, load, advance }: SandboxOptions) -> Self {
        Self { tools: tools.0, interpreter: Box::new(JsInterpreter { load, advance }) }
    }
}

impl Interpreter for JsInterpreter {
    fn load(&self, code: &str, seed: u64) -> Box<dyn Script> {
        let input = json::object(|out| out.field("code", code).key("seed").value(seed));
        Box::new(JsScript { advance: self.advance, seed, _loaded: self.load.call(&input) })
    }
}

#[async_trait(?Send)]
impl Script for JsScript {
    async fn advance(&self, Turn { result, date, is_replay }: Turn) -> Result<TurnOutcome> {
        let input = json::object(|out| {
            out.field("seed", self.seed).field("date", date).field("isReplay", is_replay);
            if let Some((number, output)) = &result {
                out.field("call", *number as u64)
                    .field("json", output.value().as_str())
                    .field("isError", output.is_error());
            }
        });
        let reply =
            self.advance.call(&input).await.map_err(|thrown| thrown.into_error(Code::InvalidConfig))?;
        let outcome = Document::trusted(&reply);
        let end = outcome.root().get("end");
        Ok(TurnOutcome {
            calls: outcome.root().get("calls").items().map(read_call).collect(),
            end: end.is_set().then(|| ToolOutput::parse_stored(&end.text())),
        })
    }
}

/// Its arguments come as a text, since a script can nest them too deeply to be read.
fn read_call(call: Json) -> ToolCall {
    let text = |key| call.get(key).text().into_owned();
    ToolCall { name: text("name"), args: text("args").into(), ..ToolCall::default() }
}
