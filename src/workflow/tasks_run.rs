//! The tasks of one run. Each output is recorded, so a resumed run does no finished task again.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::data::{Data, NoOutput, StepResult};
use super::open_steps::OpenSteps;
use super::path::StepPath;
use super::task::Task;
use crate::agent::ToolStep;
use crate::error::{Code, Error};
use crate::event::Status;
use crate::history::{EntryKind, StepOutput, UnfinishedChildren};
use crate::json::{self, NameIndex};
use crate::run::{LaneRun, abort_child, end_child, open_child};

pub struct TasksRun {
    pub run: LaneRun,
    /// The steps that were at work before the run was resumed.
    begun: UnfinishedChildren,
    /// What steps gave before then, with an index by key.
    earlier_outputs: Vec<Rc<StepOutput>>,
    earlier_index: NameIndex,
    open: RefCell<OpenSteps>,
    finished_count: Cell<u64>,
    is_input_blocked: Cell<bool>,
}

impl TasksRun {
    pub fn new(run: LaneRun) -> Self {
        let (begun, earlier_outputs, earlier_index, open, finished_count, is_input_blocked) =
            Default::default();
        Self { run, begun, earlier_outputs, earlier_index, open, finished_count, is_input_blocked }
    }

    /// Goes on from where the lane's latest run stands.
    pub fn resumed(run: LaneRun) -> Self {
        let branch = run.branch();
        let mut tasks = Self {
            begun: branch.unfinished_children(),
            earlier_outputs: branch.step_outputs(),
            ..Self::new(run)
        };
        for (index, output) in tasks.earlier_outputs.iter().enumerate() {
            tasks.earlier_index.insert(&output.key, index);
        }
        for child in &tasks.begun.all {
            tasks.open.get_mut().insert(&child.key, tasks.run.of_child(child));
        }
        tasks
    }

    /// How many tasks have given an output.
    pub fn finished_count(&self) -> u64 {
        self.finished_count.get()
    }

    /// Whether a step was given the workflow's own input, and blocked it.
    pub fn is_input_blocked(&self) -> bool {
        self.is_input_blocked.get()
    }

    /// For a run that goes on all the same.
    pub fn forget_blocked_input(&self) {
        self.is_input_blocked.set(false);
    }

    pub fn earlier_output(&self, key: &str) -> Option<Rc<Data>> {
        let output = self.earlier_outputs.get(self.earlier_index.get(key)?)?;
        Some(Data::new(output.json.clone(), output.scopes.clone()))
    }

    pub fn record_output(&self, key: &str, data: &Data) {
        let output =
            StepOutput { key: key.to_owned(), json: data.json().to_owned(), scopes: data.scopes.clone() };
        self.run.record(EntryKind::StepOutput(Rc::new(output)));
    }

    /// Whether a task at `path`, or below it, has begun and has no output.
    pub fn has_open(&self, path: &StepPath) -> bool {
        self.open.borrow().has_any_under(&path.key)
    }

    /// Ends those tasks, and notes what they have seen.
    pub fn abort_open(&self, path: &StepPath) {
        for child in self.open.borrow_mut().take_under(&path.key) {
            abort_child(&child);
            path.seen.borrow_mut().add(&child.all_scopes());
        }
    }

    pub async fn output_of(&self, task: &Task, name: &str, path: &StepPath, input: &Data) -> StepResult {
        let output = match self.earlier_output(&path.key) {
            Some(output) => output,
            None => {
                let output = self.run_task(task, &path.name_of(name), &path.key, input).await?;
                self.open.borrow_mut().take_under(&path.key);
                self.record_output(&path.key, &output);
                self.run.flush().await?;
                output
            }
        };
        path.seen.borrow_mut().add(&output.scopes);
        self.finished_count.set(self.finished_count.get() + 1);
        Ok(output)
    }

    async fn run_task(&self, task: &Task, name: &str, key: &str, input: &Data) -> StepResult {
        let child = open_child(&self.run, &self.begun, None, key, name)?;
        self.open.borrow_mut().insert(key, child.clone());
        let is_workflows_input = self.run.progress().start.input.as_deref() == Some(input.json());
        let outcome = task.run(&child, input).await;
        end_child(&child, &outcome);

        let fail = |error: Error| {
            let error = error.prefixed(&format!("step \"{name}\""));
            let is_declined = matches!(task, Task::Tool(_)) && ToolStep::was_declined(&child);
            if is_declined { NoOutput::Declined(error) } else { NoOutput::Failed(error) }
        };
        let result = outcome.map_err(fail)?;
        let json = match result.output {
            _ if result.status != Status::Completed => return Err(NoOutput::Stopped(result.status)),
            _ if result.is_blocked => {
                self.is_input_blocked.set(is_workflows_input);
                return Err(fail(Error::new(
                    Code::InvalidInput,
                    format!("its input was blocked: {}", result.text),
                )));
            }
            // Only its JSON passes on, as it would after a resume.
            Some(output) => output.into_string(),
            None if matches!(task, Task::Agent(agent) if agent.output.is_some()) => {
                let message = format!("it ended without its output: {}", result.text);
                return Err(fail(Error::new(Code::InvalidOutput, message)));
            }
            None => json::encode(&result.text),
        };
        Ok(Data::new(json, child.all_scopes()))
    }
}
