//! An agent or a workflow as a tool. The parent's model sees only its answer.

use super::{Agent, Desk, Program};
use crate::error::{Code, Handle, Result};
use crate::event::{RunResult, Status};
use crate::json::Document;
use crate::message::{Message, ToolCall, Value};
use crate::scope::Scopes;
use crate::time::{before, deadline};
use crate::tool::{Outcome, Tool};

impl Agent {
    /// Adds to `scopes` the labels of all that the child saw, since even its failure may tell of that.
    pub(super) async fn run_child(
        &self,
        tool: &Tool,
        describe: Handle,
        call: &ToolCall,
        scopes: &mut Scopes,
    ) -> Outcome {
        let desk = match self.desk.open_child(&call.id, &tool.name) {
            Ok(desk) => desk,
            Err(error) => return Outcome::error(&error.message),
        };
        let input = Document::trusted(&call.args).root().get("input").text().into_owned();
        // A child's requests and tools have time-outs of their own, so it gets none unless one was asked for.
        let timeout = tool.timeout.or(self.settings.chosen_tool_timeout).unwrap_or(u64::MAX);
        let run = run_described(&desk, describe, Message::user(input), scopes.clone());
        let outcome = before(desk.host(), deadline(desk.host(), timeout), run).await;
        scopes.add(&desk.branch().all_scopes());
        let Some(outcome) = outcome else { return tool.timed_out(timeout) };
        desk.emit_end(&outcome);
        match outcome {
            Ok(RunResult { status: Status::Completed, output, text, .. }) => {
                let answer =
                    output.map_or_else(|| Outcome::text(&text), |it| Outcome::value(Value::new(it.json)));
                tool.check_result(self.checker(), answer).await
            }
            Ok(result) => {
                Outcome::error(&format!("{} stopped without an answer: {}", tool.name, result.status.name()))
            }
            Err(error) => Outcome::error(&format!("{} failed with {}: {error}", tool.name, error.code)),
        }
    }
}

/// The child's options are asked for only now, so that an agent can be among its own tools.
async fn run_described(desk: &Desk, describe: Handle, input: Message, scopes: Scopes) -> Result<RunResult> {
    let options = desk.host().call(describe, "null").await;
    let program =
        Program::parse(&options.map_err(|thrown| thrown.into_error(Code::InvalidConfig, "its options"))?)?;
    program.run(desk.clone(), None, vec![input], scopes).await
}
