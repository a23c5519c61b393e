//! Runs an agent or a function as a step, in a lane of its own, where it sees only its input.

use super::Data;
use super::flow::{Flow, Flowed, Halt, Spot};
use super::step::Leaf;
use crate::agent::{Desk, Program};
use crate::error::{Code, Error, Handle, Result};
use crate::event::{RunResult, Status};
use crate::field::parse;
use crate::history::EntryKind;
use crate::json::{self, Raw};

impl Flow<'_> {
    pub async fn run_leaf(&self, leaf: &Leaf, name: &str, spot: &Spot, input: Data) -> Flowed {
        let output = match self.recall(&spot.key) {
            Some(output) => output,
            None => {
                let output = self.work(leaf, name, spot, input).await?;
                self.remember(&spot.key, &output);
                self.desk.flush().await?;
                output
            }
        };
        self.steps.set(self.steps.get() + 1);
        Ok(output)
    }

    async fn work(&self, leaf: &Leaf, name: &str, spot: &Spot, input: Data) -> Flowed {
        // A key says more than a step's own name, and that more than a number.
        let is_numbered = spot.label.bytes().next().is_none_or(|first| first.is_ascii_digit());
        let name = if is_numbered && !name.is_empty() { name } else { &spot.label };
        let desk = self.desk.start_child(&self.begun, None, &spot.key, name)?;
        let outcome = match leaf {
            Leaf::Function(function) => call(&desk, *function, &input).await,
            Leaf::Agent(settings) => {
                let start = desk.start_on(input.to_input());
                Program::Agent(settings.clone()).run(desk.clone(), start, input.scopes.clone()).await
            }
        };
        desk.end_child(&outcome);

        let fail = |error: Error| Halt::Failed(error.prefixed(&format!("step \"{name}\"")));
        let result = outcome.map_err(fail)?;
        let json = match result.output {
            _ if result.status != Status::Completed => return Err(Halt::Stopped(result.status)),
            Some(output) => output.json,
            None if matches!(leaf, Leaf::Agent(settings) if settings.output.is_some()) => {
                return Err(fail(Error::new(
                    Code::InvalidOutput,
                    format!("it ended without its output: {}", result.text),
                )));
            }
            None => json::encode(&result.text),
        };
        Ok(Data { json, scopes: desk.session.context.borrow().all_scopes(&desk.lane) })
    }
}

async fn call(desk: &Desk, function: Handle, input: &Data) -> Result<RunResult> {
    desk.trace_start("function");
    if desk.branch().last_message().is_none() {
        desk.add(vec![input.to_input()], &input.scopes)?;
    }
    desk.flush().await?;
    let argument =
        json::object(|out| out.field("input", Raw(&input.json)).key("scopes").value(&input.scopes));
    let reply = desk.host().call(function, &argument).await;
    let reply = reply.map_err(|thrown| thrown.into_error(Code::HookFailed, "it threw"))?;
    let json = parse(&reply, "its output", Code::InvalidOutput)?.root().to_json();
    let output = Data { json, scopes: input.scopes.clone() };
    desk.add(vec![output.to_reply()], &output.scopes)?;
    desk.record(EntryKind::RunEnd);
    Ok(output.into_result())
}
