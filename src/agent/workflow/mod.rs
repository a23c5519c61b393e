//! Workflows: steps in a fixed arrangement, on the same tree, events, budget and scopes as sub-agents.

mod flow;
mod leaf;
mod step;

use std::cell::Cell;

use super::Desk;
use crate::context::{Body, Claim};
use crate::error::{Code, Error, Result};
use crate::event::{RunResult, Status};
use crate::field::Field;
use crate::host::Millis;
use crate::json::{self, Document, Json, Kind};
use crate::message::{Assistant, Content, Message, Role, Value};
use crate::scope::Scopes;
use crate::usage::Budget;
use flow::{Flow, Halt};
use step::Step;

pub struct Workflow {
    root: Step,
    scopes: Scopes,
    budget: Budget,
    timeout: Millis,
    /// The run's input, as JSON, if it was no string.
    input: Option<String>,
}

/// What passes from one step to the next: JSON, with the labels of all that it was made from.
#[derive(Clone)]
struct Data {
    json: String,
    scopes: Scopes,
}

impl Workflow {
    /// Reads `{ workflow, run, input }`.
    pub fn read(all: Json) -> Result<Self> {
        let run = Field::new(all.get("run"), "", Code::InvalidConfig);
        run.optional_object(&["scope", "budget", "timeouts"])?;
        let (budget, timeouts, input) = (run.get("budget"), run.get("timeouts"), all.get("input"));
        budget.optional_object(&["tokens", "cost"])?;
        timeouts.optional_object(&["runMs"])?;
        Ok(Self {
            root: Step::read(&Field::new(all.get("workflow"), "workflow", Code::InvalidConfig))?,
            scopes: Scopes::read_one(&run.get("scope"))?,
            budget: Budget::read(&budget.get("tokens"), &budget.get("cost"))?,
            timeout: timeouts.get("runMs").duration()?.unwrap_or(Millis::MAX),
            input: (input.kind() != Kind::Absent).then(|| input.to_json()),
        })
    }

    /// Its lane holds the input and the output, as a user's message and a reply.
    pub async fn run(
        self,
        desk: Desk,
        claim: Option<Claim>,
        input: Vec<Message>,
        mut scopes: Scopes,
    ) -> Result<RunResult> {
        if desk.is_top() {
            // It has no next step that could take a message up.
            desk.session.end_steering();
        }
        scopes.add(&self.scopes);
        scopes.add(&desk.branch().scopes());
        let data = Data { json: self.input.clone().map_or_else(|| text_of(&input), Ok)?, scopes };
        desk.begin(vec![data.to_input()], data.scopes.clone(), 0, self.budget)?;

        let flow = Flow { desk: &desk, steps: Cell::new(0) };
        let work = async { Ok(flow.run(&self.root, "", data).await) };
        let outcome = desk.unless_interrupted(self.timeout, work).await;
        if let Ok(Some(Ok(output))) = &outcome {
            desk.add(vec![output.to_reply()], &output.scopes)?;
        }
        desk.record(Body::RunEnd);
        drop(claim);

        let (status, output) = match outcome? {
            Some(Ok(output)) => (Status::Completed, Some(output)),
            Some(Err(Halt::Stopped(status))) => (status, None),
            Some(Err(Halt::Failed(error))) => return Err(error),
            None => (Status::Aborted, None),
        };
        let (steps, usage) = (flow.steps.get(), desk.branch().progress().usage);
        Ok(RunResult { status, steps, usage, ..output.map_or_else(RunResult::default, Data::into_result) })
    }
}

/// As a tool, a workflow is given a string.
fn text_of(input: &[Message]) -> Result<String> {
    match input {
        [Message { role: Role::User(Content::Text(text)), .. }] => Ok(json::encode(text)),
        _ => Err(Error::new(Code::InvalidInput, "a workflow's input must be JSON")),
    }
}

impl Data {
    /// A string is itself, and anything else its JSON.
    fn text(&self) -> String {
        let document = Document::trusted(&self.json);
        if document.root().kind() == Kind::String {
            document.root().text().into_owned()
        } else {
            self.json.clone()
        }
    }

    fn to_input(&self) -> Message {
        Message::user(self.text())
    }

    fn to_reply(&self) -> Message {
        Message {
            role: Role::Assistant(Assistant { text: self.text(), ..Assistant::default() }),
            scopes: Scopes::default(),
        }
    }

    fn into_result(self) -> RunResult {
        RunResult { text: self.text(), output: Some(Value::new(self.json)), ..RunResult::default() }
    }
}
