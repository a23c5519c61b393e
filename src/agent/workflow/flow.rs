//! Passes data through the four arrangements.

use std::cell::{Cell, RefCell};

use futures::FutureExt;
use futures::future::LocalBoxFuture;

use super::Data;
use super::step::Step;
use crate::agent::Desk;
use crate::error::{Code, Error, Handle};
use crate::event::Status;
use crate::json::{self, excerpt};
use crate::tool::run_together;

/// Why there is no output.
pub enum Halt {
    Failed(Error),
    /// An agent met a limit.
    Stopped(Status),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub type Flowed = Result<Data, Halt>;

pub struct Flow<'a> {
    pub desk: &'a Desk,
    /// How many agents and functions have given an output.
    pub steps: Cell<u64>,
}

impl Flow<'_> {
    /// `place` is what the step is called if it has no name of its own: its key, or its number.
    pub fn run<'s>(&'s self, step: &'s Step, place: &'s str, input: Data) -> LocalBoxFuture<'s, Flowed> {
        let flow = async move {
            match step {
                Step::Leaf { name, leaf } => self.run_leaf(leaf, name, place, input).await,
                Step::Sequence(steps) => self.sequence(steps, place, input).await,
                Step::Parallel(steps) => self.parallel(steps, input).await,
                Step::Branch { choose, options } => self.branch(choose, options, input).await,
                Step::Loop { body, until, max_rounds } => {
                    self.repeat(body, *until, *max_rounds, place, input).await
                }
            }
        };
        flow.boxed_local()
    }

    async fn sequence(&self, steps: &[Step], place: &str, mut data: Data) -> Flowed {
        let separator = if place.is_empty() { "" } else { "." };
        for (index, step) in steps.iter().enumerate() {
            data = self.run(step, &format!("{place}{separator}{}", index + 1), data).await?;
        }
        Ok(data)
    }

    /// A failure aborts the other steps. One that only met a limit lets them end.
    async fn parallel(&self, steps: &[(String, Step)], input: Data) -> Flowed {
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
            self.run(step, key, input.clone()).map(note).boxed_local()
        });
        run_together(tasks.collect()).await?;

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

    async fn branch(&self, choose: &Step, options: &[(String, Step)], input: Data) -> Flowed {
        let choice = self.run(choose, "choose", input.clone()).await?;
        let chosen = choice.text();
        let Some((key, step)) = options.iter().find(|(key, _)| key == chosen.trim()) else {
            let keys: Vec<_> = options.iter().map(|(key, _)| key.as_str()).collect();
            let message =
                format!("branch chose {}, but its keys are: {}", excerpt(&choice.json, 80), keys.join(", "));
            return Err(Error::new(Code::InvalidOutput, message).into());
        };
        // Which way it went tells something of what the chooser saw.
        self.run(step, key, Data { json: input.json, scopes: choice.scopes }).await
    }

    /// After the last round, its output is the loop's whether or not `until` holds.
    async fn repeat(
        &self,
        body: &Step,
        until: Handle,
        max_rounds: u64,
        place: &str,
        mut data: Data,
    ) -> Flowed {
        for _ in 0..max_rounds {
            data = self.run(body, place, data).await?;
            let verdict = self.desk.host().call(until, &data.json).await;
            if verdict.map_err(|thrown| thrown.into_error(Code::HookFailed, "until threw"))? == "true" {
                break;
            }
        }
        Ok(data)
    }
}
