//! Workflows: steps in a fixed arrangement, on the same tree, events, budget and scopes as sub-agents.

mod flow;
mod leaf;
mod step;

use super::Desk;
use super::start::Start;
use crate::error::{Code, Error, Result};
use crate::event::{RunResult, Status};
use crate::field::Field;
use crate::history::RunStart;
use crate::host::Millis;
use crate::json::{self, Document, Json, Kind};
use crate::message::{Assistant, Content, Message, Role, Value};
use crate::scope::Scopes;
use crate::usage::Budget;
use flow::{Flow, Halt, Spot};
pub use step::Leaf;
use step::Step;

/// The key under which the whole workflow's output is kept. Those of steps start with a slash.
const OUTPUT_KEY: &str = "output";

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
        let scopes = Scopes::read_option(&run.get("scope"))?;
        Ok(Self {
            root: Step::read(&Field::new(all.get("workflow"), "workflow", Code::InvalidConfig))?,
            scopes,
            budget: Budget::read(&budget.get("tokens"), &budget.get("cost"))?,
            timeout: timeouts.get("runMs").duration()?.unwrap_or(Millis::MAX),
            input: (input.kind() != Kind::Absent).then(|| input.to_json()),
        })
    }

    /// Its lane holds the input and the output, as a user's message and a reply.
    pub async fn run(self, desk: Desk, start: Start, scopes: Scopes) -> Result<RunResult> {
        let flow = if matches!(start, Start::Resume(_)) { Flow::resumed(&desk) } else { Flow::new(&desk) };
        let mut has_begun = false;
        let work = async {
            if let Some(output) = flow.recall(OUTPUT_KEY) {
                return Ok(Ok(output));
            }
            let input = self.begin(&desk, start, scopes)?;
            has_begun = true;
            desk.flush().await?;
            desk.check_crashes()?;
            Ok(flow.run(&self.root, &Spot::default(), input).await)
        };
        let outcome = desk.unless_interrupted(self.timeout, work).await;
        let outcome = outcome.and_then(|flowed| match flowed {
            Some(Ok(output)) => Ok((Status::Completed, Some(output))),
            Some(Err(Halt::Stopped(status))) => Ok((status, None)),
            Some(Err(Halt::Failed(error))) => Err(error),
            None => Ok((Status::Aborted, None)),
        });
        if has_begun {
            if let Ok((_, Some(output))) = &outcome {
                flow.remember(OUTPUT_KEY, output);
                desk.add(vec![output.to_reply()], &output.scopes)?;
            }
            let status = outcome.as_ref().ok().map(|(status, _)| *status);
            if status != Some(Status::Paused) {
                desk.cut_work_short();
            }
            desk.end(status);
        }
        let (steps, usage, pending) = (flow.steps.get(), desk.spending().reported, desk.pending());
        desk.release().await?;
        let (status, output) = outcome?;
        let result = output.map_or_else(RunResult::default, Data::into_result);
        Ok(RunResult { status, steps, usage, pending, ..result })
    }

    pub fn leaf_at(&self, key: &str) -> Option<&Leaf> {
        self.root.leaf_at(key)
    }

    /// Records the start, and gives the input.
    fn begin(&self, desk: &Desk, start: Start, mut scopes: Scopes) -> Result<Data> {
        scopes.add(&self.scopes);
        scopes.add(&desk.branch().scopes());
        let terms = RunStart { scopes, budget: self.budget, ..RunStart::default() };
        match start {
            Start::Input(input) => {
                let data = Data {
                    json: self.input.clone().map_or_else(|| text_of(&input), Ok)?,
                    scopes: Scopes::default(),
                };
                desk.begin(vec![data.to_input()], RunStart { input: Some(data.json), ..terms })?;
            }
            Start::Resume(answers) if desk.progress().start.input.is_some() => {
                desk.take_up(RunStart { input: desk.progress().start.input.clone(), ..terms }, answers)
            }
            Start::Resume(_) => {
                return Err(Error::new(Code::InvalidInput, "this context's last run was no workflow's"));
            }
        }
        let RunStart { input, scopes, .. } = RunStart::clone(&desk.progress().start);
        Ok(Data { json: input.unwrap_or_default(), scopes })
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
