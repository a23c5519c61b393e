//! A step that does work itself, in a lane of its own, where it sees only its input.

use std::rc::Rc;

use futures::future::LocalBoxFuture;

use super::data::Data;
use crate::agent::{AgentConfig, ToolStep};
use crate::error::Result;
use crate::event::{Outcome, RunKind, RunResult, Status, Trace};
use crate::run::{LaneRun, Program, life_cycle};
use crate::scope::Scopes;

/// Takes the JSON of a step's input with its labels, and gives that of its output.
pub type StepFunction = Box<dyn Fn(&str, &Scopes) -> LocalBoxFuture<'static, Result<String>>>;

pub enum Task {
    Agent(Rc<AgentConfig>),
    Tool(ToolStep),
    Function(StepFunction),
}

impl Task {
    /// What has the task's tools.
    pub fn owner_of_tools(&self) -> Option<&dyn Program> {
        match self {
            Self::Agent(agent) => Some(&**agent),
            Self::Tool(tool) => Some(tool.owner()),
            Self::Function(_) => None,
        }
    }

    pub async fn run(&self, child: &LaneRun, input: &Data) -> Result<RunResult> {
        match self {
            Self::Agent(agent) => {
                life_cycle::run_child(agent.clone(), child, input.value.clone(), input.scopes.clone()).await
            }
            Self::Tool(tool) => tool.run(child, &input.value, &input.scopes).await,
            Self::Function(function) => call_function(child, function, input).await,
        }
    }
}

async fn call_function(child: &LaneRun, function: &StepFunction, input: &Data) -> Result<RunResult> {
    child.trace(|_| Trace::Start(RunKind::Function));
    if child.branch().last_message().is_none() {
        child.add(vec![input.to_input()], &input.scopes)?;
    }
    child.flush().await?;
    let output = input.derive(function(input.json(), &input.scopes).await?);
    child.add(vec![output.to_reply()], &output.scopes)?;
    child.record_end(Outcome::Ended(Status::Completed));
    Ok(RunResult {
        text: output.value.to_plain_text(),
        output: Some(output.value.clone()),
        ..RunResult::default()
    })
}
