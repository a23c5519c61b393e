//! Passes data through the four arrangements.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use futures::FutureExt;
use futures::future::LocalBoxFuture;

use super::Data;
use super::step::{Step, key_part};
use crate::agent::Desk;
use crate::error::{Code, Error, Handle};
use crate::event::Status;
use crate::history::{Child, EntryKind, StepOutput};
use crate::json::{self, excerpt};
use crate::tool::run_together;

/// Why there is no output.
pub enum Halt {
    Failed(Error),
    /// An agent paused, or met a limit.
    Stopped(Status),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub type Flowed = Result<Data, Halt>;

/// Where a step stands in its workflow.
#[derive(Default)]
pub struct Spot {
    /// Distinct for each step and each round, and the same when a run is resumed.
    pub key: String,
    /// What the step is called if it has no name of its own: its key in an object, or its number.
    pub label: String,
}

impl Spot {
    fn numbered(&self, index: u64, label: String) -> Self {
        Self { key: format!("{}/{index}", self.key), label }
    }

    fn named(&self, name: &str) -> Self {
        Self { key: format!("{}/{}", self.key, key_part(name)), label: name.to_owned() }
    }
}

pub struct Flow<'a> {
    pub desk: &'a Desk,
    /// How many agents and functions have given an output.
    pub steps: Cell<u64>,
    /// The steps that were at work before the run was resumed.
    pub begun: Vec<Rc<Child>>,
    /// What was given before then, and is not recalled yet. Newest first.
    outputs: RefCell<Vec<Rc<StepOutput>>>,
}

impl<'a> Flow<'a> {
    pub fn new(desk: &'a Desk) -> Self {
        Self { desk, steps: Cell::new(0), begun: Vec::new(), outputs: RefCell::default() }
    }

    /// Goes on from where the desk's latest run stands.
    pub fn resumed(desk: &'a Desk) -> Self {
        let branch = desk.branch();
        let (begun, outputs) = (branch.unfinished_children().all, RefCell::new(branch.step_outputs()));
        Self { begun, outputs, ..Self::new(desk) }
    }

    /// What was given under `key` before the run was resumed. A run asks for each key once.
    pub fn recall(&self, key: &str) -> Option<Data> {
        let mut outputs = self.outputs.borrow_mut();
        let index = outputs.iter().rposition(|output| output.key == key)?;
        let output = outputs.remove(index);
        Some(Data { json: output.json.clone(), scopes: output.scopes.clone() })
    }

    pub fn remember(&self, key: &str, data: &Data) {
        let Data { json, scopes } = data.clone();
        self.desk.record(EntryKind::StepOutput(Rc::new(StepOutput { key: key.to_owned(), json, scopes })));
    }

    pub fn run<'s>(&'s self, step: &'s Step, spot: &'s Spot, input: Data) -> LocalBoxFuture<'s, Flowed> {
        let flow = async move {
            match step {
                Step::Leaf { name, leaf } => self.run_leaf(leaf, name, spot, input).await,
                Step::Sequence(steps) => self.sequence(steps, spot, input).await,
                Step::Parallel(steps) => self.parallel(steps, spot, input).await,
                Step::Branch { choose, options } => self.branch(choose, options, spot, input).await,
                Step::Loop { body, until, max_rounds } => {
                    self.repeat(body, *until, *max_rounds, spot, input).await
                }
            }
        };
        flow.boxed_local()
    }

    async fn sequence(&self, steps: &[Step], spot: &Spot, mut data: Data) -> Flowed {
        let separator = if spot.label.is_empty() { "" } else { "." };
        for (index, step) in steps.iter().enumerate() {
            let spot = spot.numbered(index as u64, format!("{}{separator}{}", spot.label, index + 1));
            data = self.run(step, &spot, data).await?;
        }
        Ok(data)
    }

    /// A failure aborts the other steps. One that paused or met a limit lets them end.
    async fn parallel(&self, steps: &[(String, Step)], spot: &Spot, input: Data) -> Flowed {
        let outcomes: Vec<_> = steps.iter().map(|_| RefCell::new(Err(Status::Aborted))).collect();
        let tasks = steps.iter().zip(&outcomes).map(|((key, step), outcome)| {
            let note = move |flowed| {
                *outcome.borrow_mut() = match flowed {
                    Ok(data) => Ok(data),
                    Err(Halt::Stopped(status)) => Err(status),
                    Err(Halt::Failed(error)) => return Err(error),
                };
                Ok(())
            };
            let input = input.clone();
            async move { note(self.run(step, &spot.named(key), input).await) }.boxed_local()
        });
        run_together(tasks.collect()).await?;

        // A pause outranks a limit, since only a paused run keeps its calls waiting.
        if outcomes.iter().any(|outcome| matches!(*outcome.borrow(), Err(Status::Paused))) {
            return Err(Halt::Stopped(Status::Paused));
        }
        let mut outputs = Vec::new();
        for outcome in outcomes {
            outputs.push(outcome.into_inner().map_err(Halt::Stopped)?);
        }
        let mut scopes = input.scopes;
        let json = json::object(|out| {
            for ((key, _), output) in steps.iter().zip(&outputs) {
                out.key(key).raw(&output.json);
                scopes.add(&output.scopes);
            }
        });
        Ok(Data { json, scopes })
    }

    async fn branch(&self, choose: &Step, options: &[(String, Step)], spot: &Spot, input: Data) -> Flowed {
        let choice = self.run(choose, &spot.numbered(0, "choose".to_owned()), input.clone()).await?;
        let chosen = choice.text();
        let Some((key, step)) = options.iter().find(|(key, _)| key == chosen.trim()) else {
            let keys: Vec<_> = options.iter().map(|(key, _)| key.as_str()).collect();
            let message =
                format!("branch chose {}, but its keys are: {}", excerpt(&choice.json, 80), keys.join(", "));
            return Err(Error::new(Code::InvalidOutput, message).into());
        };
        // Which way it went tells something of what the chooser saw.
        self.run(step, &spot.named(key), Data { json: input.json, scopes: choice.scopes }).await
    }

    /// After the last round, its output is the loop's whether or not `until` holds.
    async fn repeat(
        &self,
        body: &Step,
        until: Handle,
        max_rounds: u64,
        spot: &Spot,
        mut data: Data,
    ) -> Flowed {
        for round in 0..max_rounds {
            let spot = spot.numbered(round, spot.label.clone());
            data = self.run(body, &spot, data).await?;
            if self.holds(until, &format!("until {}", spot.key), &data).await? {
                break;
            }
        }
        Ok(data)
    }

    async fn holds(&self, until: Handle, key: &str, data: &Data) -> Result<bool, Error> {
        if let Some(verdict) = self.recall(key) {
            return Ok(verdict.json == "true");
        }
        let verdict = self.desk.host().call(until, &data.json).await;
        let json = verdict.map_err(|thrown| thrown.into_error(Code::HookFailed, "until threw"))?;
        let verdict = Data { json, scopes: data.scopes.clone() };
        self.remember(key, &verdict);
        Ok(verdict.json == "true")
    }
}
