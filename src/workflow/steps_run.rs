//! Passes data through a workflow's steps. Each output is recorded, so a resumed run does no finished step again.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use futures::FutureExt;
use futures::future::LocalBoxFuture;

use super::data::Data;
use super::step::{NamedSteps, Step, StepFunction, StepPath, Task};
use crate::error::{Code, Error};
use crate::event::{Outcome, RunKind, RunResult, Status, Trace};
use crate::history::{EntryKind, StepOutput, UnfinishedChildren};
use crate::host::AsyncFn;
use crate::json::{self, NameIndex, excerpt};
use crate::message::JsonText;
use crate::run::{LaneRun, end_child, life_cycle, open_child};
use crate::wait;

/// Why a step gave no output.
pub enum NoOutput {
    Failed(Error),
    /// An agent paused, or met a limit.
    Stopped(Status),
}

impl From<Error> for NoOutput {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub type StepResult = Result<Data, NoOutput>;

pub struct StepsRun {
    run: LaneRun,
    /// The steps that were at work before the run was resumed.
    begun: UnfinishedChildren,
    /// What steps gave before then, with an index by key.
    earlier_outputs: Vec<Rc<StepOutput>>,
    earlier_index: NameIndex,
    finished_tasks: Cell<u64>,
    is_input_blocked: Cell<bool>,
}

impl StepsRun {
    pub fn new(run: LaneRun) -> Self {
        let (begun, earlier_outputs, earlier_index, finished_tasks, is_input_blocked) = Default::default();
        Self { run, begun, earlier_outputs, earlier_index, finished_tasks, is_input_blocked }
    }

    /// Goes on from where the lane's latest run stands.
    pub fn resumed(run: LaneRun) -> Self {
        let branch = run.branch();
        let (earlier_outputs, mut earlier_index) = (branch.step_outputs(), NameIndex::default());
        for (index, output) in earlier_outputs.iter().enumerate() {
            earlier_index.insert(output.key.clone(), index);
        }
        Self { begun: branch.unfinished_children(), earlier_outputs, earlier_index, ..Self::new(run) }
    }

    /// How many agents and functions have given an output.
    pub fn finished_tasks(&self) -> u64 {
        self.finished_tasks.get()
    }

    /// Whether a step was given the workflow's own input, and blocked it.
    pub fn is_input_blocked(&self) -> bool {
        self.is_input_blocked.get()
    }

    pub fn earlier_output(&self, key: &str) -> Option<Data> {
        let output = self.earlier_outputs.get(*self.earlier_index.get(key)?)?;
        Some(Data { value: JsonText::new(output.json.clone()), scopes: output.scopes.clone() })
    }

    pub fn record_output(&self, key: &str, data: &Data) {
        let output = StepOutput {
            key: key.to_owned(),
            json: data.value.as_str().to_owned(),
            scopes: data.scopes.clone(),
        };
        self.run.record(EntryKind::StepOutput(Rc::new(output)));
    }

    pub fn step<'a>(
        &'a self,
        step: &'a Step,
        path: &'a StepPath,
        input: Data,
    ) -> LocalBoxFuture<'a, StepResult> {
        match step {
            Step::Task { name, task } => self.task(task, name, path, input).boxed_local(),
            Step::Sequence(steps) => self.sequence(steps, path, input).boxed_local(),
            Step::Parallel(steps) => self.parallel(steps, path, input).boxed_local(),
            Step::Branch { choose, options } => self.branch(choose, options, path, input).boxed_local(),
            Step::Loop { body, until, max_rounds } => {
                self.repeat(body, until, *max_rounds, path, input).boxed_local()
            }
        }
    }

    async fn sequence(&self, steps: &[Step], path: &StepPath, mut data: Data) -> StepResult {
        let separator = if path.label.is_empty() { "" } else { "." };
        for (index, step) in steps.iter().enumerate() {
            let path = path.numbered(index as u64, format!("{}{separator}{}", path.label, index + 1));
            data = self.step(step, &path, data).await?;
        }
        Ok(data)
    }

    /// A failure aborts the other steps. One that paused or met a limit lets them end.
    async fn parallel(&self, steps: &NamedSteps, path: &StepPath, input: Data) -> StepResult {
        let outcomes: Vec<_> = steps.all().iter().map(|_| RefCell::new(Err(Status::Aborted))).collect();
        let tasks = steps.all().iter().zip(&outcomes).map(|((name, step), outcome)| {
            let input = input.clone();
            let task = async move {
                let result = self.step(step, &path.named(name), input).await;
                *outcome.borrow_mut() = match result {
                    Ok(data) => Ok(data),
                    Err(NoOutput::Stopped(status)) => Err(status),
                    Err(NoOutput::Failed(error)) => return Err(error),
                };
                Ok(())
            };
            task.boxed_local()
        });
        wait::all(tasks.collect()).await?;

        // A pause outranks a limit, since only a paused run keeps its calls waiting.
        if outcomes.iter().any(|outcome| matches!(*outcome.borrow(), Err(Status::Paused))) {
            return Err(NoOutput::Stopped(Status::Paused));
        }
        let mut outputs = Vec::new();
        for outcome in outcomes {
            outputs.push(outcome.into_inner().map_err(NoOutput::Stopped)?);
        }
        let mut scopes = input.scopes;
        let object = json::object(|out| {
            for ((name, _), output) in steps.all().iter().zip(&outputs) {
                out.key(name).raw(output.value.as_str());
                scopes.add(&output.scopes);
            }
        });
        Ok(Data { value: JsonText::new(object), scopes })
    }

    async fn branch(&self, choose: &Step, options: &NamedSteps, path: &StepPath, input: Data) -> StepResult {
        let choice = self.step(choose, &path.numbered(0, "choose".to_owned()), input.clone()).await?;
        let chosen = choice.value.to_plain_text();
        let Some((name, step)) = options.all().iter().find(|(name, _)| name == chosen.trim()) else {
            let names: Vec<_> = options.all().iter().map(|(name, _)| name.as_str()).collect();
            let chosen = excerpt(choice.value.as_str(), 80);
            let message = format!("branch chose {chosen}, but its keys are: {}", names.join(", "));
            return Err(Error::new(Code::InvalidOutput, message).into());
        };
        // Which way it went tells something of what the chooser saw.
        self.step(step, &path.named(name), Data { value: input.value, scopes: choice.scopes }).await
    }

    /// After the last round, its output is the loop's whether or not `until` holds.
    async fn repeat(
        &self,
        body: &Step,
        until: &AsyncFn<JsonText, bool>,
        max_rounds: u64,
        path: &StepPath,
        mut data: Data,
    ) -> StepResult {
        for round in 0..max_rounds {
            let path = path.numbered(round, path.label.clone());
            data = self.step(body, &path, data).await?;
            if self.holds(until, &format!("until {}", path.key), &data).await? {
                break;
            }
        }
        Ok(data)
    }

    async fn holds(&self, until: &AsyncFn<JsonText, bool>, key: &str, data: &Data) -> Result<bool, Error> {
        if let Some(verdict) = self.earlier_output(key) {
            return Ok(verdict.value.as_str() == "true");
        }
        let holds = until(data.value.clone()).await?;
        self.record_output(
            key,
            &Data { value: JsonText::new(json::encode(holds)), scopes: data.scopes.clone() },
        );
        Ok(holds)
    }

    async fn task(&self, task: &Task, name: &str, path: &StepPath, input: Data) -> StepResult {
        let output = match self.earlier_output(&path.key) {
            Some(output) => output,
            None => {
                let output = self.run_task(task, name, path, input).await?;
                self.record_output(&path.key, &output);
                self.run.flush().await?;
                output
            }
        };
        self.finished_tasks.set(self.finished_tasks.get() + 1);
        Ok(output)
    }

    /// Runs it in a lane of its own, where it sees only its input.
    async fn run_task(&self, task: &Task, name: &str, path: &StepPath, input: Data) -> StepResult {
        // A key says more than a step's own name, and that more than a number.
        let is_numbered = path.label.bytes().next().is_none_or(|first| first.is_ascii_digit());
        let name = if is_numbered && !name.is_empty() { name } else { &path.label };
        let child = open_child(&self.run, &self.begun, None, &path.key, name)?;
        let is_workflows_input = self.run.progress().start.input.as_deref() == Some(input.value.as_str());
        let outcome = match task {
            Task::Function(function) => call_function(&child, function, input).await,
            Task::Agent(agent) => {
                life_cycle::run_child(agent.clone(), &child, input.value, input.scopes).await
            }
        };
        end_child(&child, &outcome);

        let fail = |error: Error| NoOutput::Failed(error.prefixed(&format!("step \"{name}\"")));
        let result = outcome.map_err(fail)?;
        let value = match result.output {
            _ if result.status != Status::Completed => return Err(NoOutput::Stopped(result.status)),
            _ if result.is_blocked => {
                self.is_input_blocked.set(is_workflows_input);
                return Err(fail(Error::new(
                    Code::InvalidInput,
                    format!("its input was blocked: {}", result.text),
                )));
            }
            // Only its JSON passes on, as it would after a resume.
            Some(output) => JsonText::new(output.into_string()),
            None if matches!(task, Task::Agent(agent) if agent.output.is_some()) => {
                let message = format!("it ended without its output: {}", result.text);
                return Err(fail(Error::new(Code::InvalidOutput, message)));
            }
            None => JsonText::string(&result.text),
        };
        Ok(Data { value, scopes: child.all_scopes() })
    }
}

async fn call_function(child: &LaneRun, function: &StepFunction, input: Data) -> Result<RunResult, Error> {
    child.trace(|_| Trace::Start(RunKind::Function));
    if child.branch().last_message().is_none() {
        child.add(vec![input.to_input()], &input.scopes)?;
    }
    child.flush().await?;
    let output = Data { value: function((input.value, input.scopes.clone())).await?, scopes: input.scopes };
    child.add(vec![output.to_reply()], &output.scopes)?;
    child.record_end(Outcome::Ended(Status::Completed));
    Ok(RunResult { text: output.value.to_plain_text(), output: Some(output.value), ..RunResult::default() })
}
