//! An agent or a workflow as a tool. The parent's model sees only its answer.

use super::{Agent, Desk, Program};
use crate::error::{Code, Handle, Result};
use crate::event::{RunResult, Status};
use crate::host::Host;
use crate::json::Document;
use crate::message::{Message, ToolCall, Value};
use crate::scope::Scopes;
use crate::time::{before, deadline};
use crate::tool::{Outcome, Tool};

impl Agent {
    /// `None` if the child paused. Adds to `scopes` the labels of all that it saw, since even its failure may
    /// tell of that.
    pub(super) async fn run_child(
        &self,
        desk: &Desk,
        tool: &Tool,
        describe: Handle,
        call: &ToolCall,
        scopes: &mut Scopes,
    ) -> Result<Option<Outcome>> {
        let input = Message::user(Document::trusted(&call.args).root().get("input").text().into_owned());
        let run = async {
            let program = describe_child(desk.host(), describe).await?;
            program.run(desk.clone(), desk.start_on(input), scopes.clone()).await
        };
        // A child's requests and tools have time-outs of their own, so it gets none unless one was asked for.
        let timeout = tool.timeout.or(self.settings.chosen_tool_timeout).unwrap_or(u64::MAX);
        let outcome = before(desk.host(), deadline(desk.host(), timeout), run).await;
        scopes.add(&desk.session.context.borrow().all_scopes(&desk.lane));
        let Some(outcome) = outcome else {
            desk.abort_child();
            return Ok(Some(tool.timed_out(timeout)));
        };
        desk.end_child(&outcome);
        Ok(Some(match outcome {
            Ok(RunResult { status: Status::Paused, .. }) => return Ok(None),
            Ok(RunResult { status: Status::Completed, output, text, .. }) => {
                let answer =
                    output.map_or_else(|| Outcome::text(&text), |it| Outcome::value(Value::new(it.json)));
                tool.check_result(self.checker(), answer).await
            }
            Ok(result) => {
                Outcome::error(&format!("{} stopped without an answer: {}", tool.name, result.status.name()))
            }
            // The store is the whole run's.
            Err(error) if matches!(error.code, Code::Store | Code::ContextBusy) => return Err(error),
            Err(error) => Outcome::error(&format!("{} failed with {}: {error}", tool.name, error.code)),
        }))
    }
}

/// A child's options are asked for only when needed, so that an agent can be among its own tools.
pub async fn describe_child(host: &dyn Host, describe: Handle) -> Result<Program> {
    let options = host.call(describe, "null").await;
    Program::parse(&options.map_err(|thrown| thrown.into_error(Code::InvalidConfig, "its options"))?)
}
