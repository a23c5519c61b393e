//! Passes data through a workflow's arrangement. A resumed run passes it through again, from the start.

use std::rc::Rc;

use futures::FutureExt;

use super::data::{Data, StepFuture, StepResult};
use super::map::run_map;
use super::path::StepPath;
use super::side_by_side::side_by_side;
use super::step::{Adapted, Loop, NamedSteps, Step};
use super::tasks_run::TasksRun;
use crate::error::{Code, Error};
use crate::json::{self, clipped};

/// A step at its place in one run.
#[derive(Clone, Copy)]
struct StepRun<'a> {
    tasks: &'a TasksRun,
    path: &'a StepPath,
}

pub fn run_step<'a>(tasks: &'a TasksRun, step: &'a Step, path: StepPath, input: Rc<Data>) -> StepFuture<'a> {
    let work = async move {
        let run = StepRun { tasks, path: &path };
        match step {
            Step::Task { name, task } => tasks.output_of(task, name, &path, &input).boxed_local().await,
            Step::Sequence(steps) => run.sequence(steps, input).await,
            Step::Parallel(steps) => run.parallel(steps, input).await,
            Step::Branch { choose, options } => run.branch(choose, options, input).await,
            Step::Loop(body, options) => run.repeat(body, options, input).await,
            Step::Map(body, options) => {
                run_map(tasks, options, &path, &input, &|path, item| run_step(tasks, body, path, item)).await
            }
            Step::Adapted(inner, adapted) => run.adapted(inner, adapted, input).await,
        }
    };
    work.boxed_local()
}

impl StepRun<'_> {
    async fn sequence(self, steps: &[Step], mut data: Rc<Data>) -> StepResult {
        let label = &self.path.label;
        let separator = if label.is_empty() { "" } else { "." };
        for (index, step) in (0..).zip(steps) {
            let path = self.path.numbered(index, &format!("{label}{separator}{}", index + 1));
            data = run_step(self.tasks, step, path, data).await?;
        }
        Ok(data)
    }

    async fn parallel(self, steps: &NamedSteps, input: Rc<Data>) -> StepResult {
        let steps = steps.all();
        let step_at = |index: usize| {
            let (name, step) = steps.get(index)?;
            Some(run_step(self.tasks, step, self.path.named(name), input.clone()))
        };
        let outputs = side_by_side(&step_at, steps.len()).await?;
        let object = json::object(|out| {
            for ((name, _), output) in steps.iter().zip(&outputs) {
                out.key(name).raw(output.json());
            }
        });
        Ok(input.derive_with(&outputs, object))
    }

    async fn branch(self, choose: &Step, options: &NamedSteps, input: Rc<Data>) -> StepResult {
        let choice = run_step(self.tasks, choose, self.path.numbered(0, "choose"), input.clone()).await?;
        let chosen = choice.value.to_plain_text();
        let Some((name, step)) = options.all().iter().find(|(name, _)| name == chosen.trim()) else {
            let names: Vec<_> = options.all().iter().map(|(name, _)| name.as_str()).collect();
            let chosen = clipped(choice.json(), 80);
            let message = format!("branch chose {chosen}, but its keys are: {}", names.join(", "));
            return Err(Error::new(Code::InvalidOutput, message).into());
        };
        // Which way it went tells something of what the chooser saw.
        run_step(self.tasks, step, self.path.named(name), choice.derive(input.json().to_owned())).await
    }

    /// After the last round, its output is the loop's whether or not `until` holds.
    async fn repeat(self, body: &Step, options: &Loop, mut data: Rc<Data>) -> StepResult {
        for round in 0..options.max_rounds {
            let path = if options.numbers_rounds {
                self.path.item(round)
            } else {
                self.path.numbered(round, &self.path.label)
            };
            let key = format!("until {}", path.key);
            data = run_step(self.tasks, body, path, data).await?;
            let verdict = match self.tasks.earlier_output(&key) {
                Some(verdict) => verdict,
                None => {
                    let verdict = data.derive((options.until)(data.json()).await?);
                    self.tasks.record_output(&key, &verdict);
                    verdict
                }
            };
            if verdict.json() == "true" {
                break;
            }
        }
        Ok(data)
    }

    async fn adapted(self, inner: &Step, adapted: &Adapted, input: Rc<Data>) -> StepResult {
        let mut given = input.clone();
        if let Some(convert) = &adapted.convert_input {
            given = input.derive(convert(input.json()).await?);
        }
        let path = StepPath { label: adapted.name.clone(), ..self.path.clone() };
        let mut output = run_step(self.tasks, inner, path, given).await?;
        if let Some(convert) = &adapted.convert_output {
            let both = format!("[{},{}]", input.json(), output.json());
            output = output.derive(convert(&both).await?);
        }
        Ok(output)
    }
}
