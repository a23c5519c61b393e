//! One step for each item of a list.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use futures::FutureExt;

use super::data::{Data, NoOutput, StepFuture, StepResult};
use super::path::StepPath;
use super::side_by_side::side_by_side;
use super::step::Map;
use super::tasks_run::TasksRun;
use crate::error::{Code, Error};
use crate::event::Status;
use crate::json::{self, Document, Kind, clipped};
use crate::run::check_metering;
use crate::tool::error_for_client;

type RunBody<'a> = &'a dyn Fn(StepPath, Rc<Data>) -> StepFuture<'a>;

struct MapRun<'a> {
    tasks: &'a TasksRun,
    path: &'a StepPath,
    run_body: RunBody<'a>,
    collects_errors: bool,
    is_out_of_budget: Cell<bool>,
}

pub async fn run_map<'a>(
    tasks: &'a TasksRun,
    options: &Map,
    path: &'a StepPath,
    input: &Data,
    run_body: RunBody<'a>,
) -> StepResult {
    let document = Document::trusted(input.json());
    let list = document.root();
    if list.kind() != Kind::Array {
        let message = format!("map needs an array, but its input is {}", clipped(input.json(), 80));
        return Err(Error::new(Code::InvalidInput, message).into());
    }
    let Map { concurrency, collects_errors } = *options;
    let map = MapRun { tasks, path, run_body, collects_errors, is_out_of_budget: Cell::new(false) };
    let items: Vec<_> = list.items().collect();
    let step_at = |index: usize| {
        let item = input.derive(items.get(index)?.to_json());
        Some(map.run_item(index as u64, item).boxed_local())
    };
    let outputs = side_by_side(&step_at, concurrency.min(items.len() as u64) as usize).await?;
    let mut array = json::Writer::default();
    array.array(|out| outputs.iter().for_each(|output| out.raw(output.json())));
    Ok(input.derive_with(&outputs, array.finish()))
}

impl MapRun<'_> {
    async fn run_item(&self, index: u64, item: Rc<Data>) -> StepResult {
        let path = StepPath { seen: Rc::new(RefCell::new(item.scopes.clone())), ..self.path.item(index) };
        // An item that has begun goes on, since it may hold an approved call.
        if self.is_out_of_budget.get() && !self.tasks.has_open(&path) {
            return Err(NoOutput::Stopped(Status::BudgetExceeded));
        }
        let error_key = format!("error {}", path.key);
        if let Some(collected) = self.tasks.earlier_output(&error_key) {
            self.path.seen.borrow_mut().add(&collected.scopes);
            return Ok(collected);
        }
        let mut outcome = (self.run_body)(path.clone(), item).await;
        if matches!(outcome, Err(NoOutput::Stopped(Status::BudgetExceeded))) {
            self.is_out_of_budget.set(self.tasks.run.is_over_budget());
        }
        if self.collects_errors {
            outcome = self.collect(outcome, &path, &error_key).await;
        }
        self.path.seen.borrow_mut().add(&path.seen.borrow());
        outcome
    }

    /// Gives `{ ok, value }` or `{ ok, error }`, unless the failure is the whole run's.
    async fn collect(&self, outcome: StepResult, path: &StepPath, error_key: &str) -> StepResult {
        let error = match outcome {
            Ok(output) => {
                let value = json::object(|out| out.field("ok", true).key("value").raw(output.json()));
                return Ok(output.derive(value));
            }
            Err(NoOutput::Stopped(Status::MaxSteps)) => {
                Error::new(Code::LimitExceeded, "an agent stopped without an answer: max_steps")
            }
            Err(NoOutput::Failed(error) | NoOutput::Declined(error))
                if !matches!(error.code(), Code::Store | Code::ContextBusy) =>
            {
                error
            }
            Err(other) => return Err(other),
        };
        self.tasks.forget_blocked_input();
        self.tasks.run.flush().await?;
        check_metering(&self.tasks.run)?;
        self.tasks.abort_open(path);
        // As an output it may reach a client, and no screening would know it for an error then.
        let message = error_for_client(error.message());
        let value = json::object(|out| {
            out.field("ok", false).key("error").object(|out| {
                out.field("code", error.code().to_string()).field("message", message);
            });
        });
        let collected = Data::new(value, path.seen.borrow().clone());
        self.tasks.record_output(error_key, &collected);
        Ok(collected)
    }
}
