//! Tools, hooks and steps. They take time, and what they throw tells of what they read.

use std::future::pending;
use std::rc::Rc;

use agentfold::internals::js::{OnValue, Thrown};
use serde_json::{Value, json};

use super::thrown;
use crate::checks::effects::Execution;
use crate::checks::{injection, metering};
use crate::marks::{Marks, number_after};
use crate::media;
use crate::sim::Returned;
use crate::stage::Stage;
use crate::tally::Seen;

#[derive(Clone, Copy)]
pub struct Tool {
    pub approval: Approval,
    pub is_idempotent: bool,
    pub is_serial: bool,
    pub scope: Marks,
    /// The `scope` of each agent that a call to it starts without a further call.
    pub child_scopes: Marks,
    pub clearance: Option<Clearance>,
}

/// `allowScopes`, and whether `ifNotCleared` is "ask".
#[derive(Clone, Copy)]
pub struct Clearance {
    pub allowed: Marks,
    pub asks: bool,
}

#[derive(Clone, Copy)]
pub enum Approval {
    Never,
    Always,
    /// Decided by a function.
    EvenCalls,
}

impl Approval {
    pub fn is_needed(self, call: usize) -> bool {
        match self {
            Self::Never => false,
            Self::Always => true,
            Self::EvenCalls => call.is_multiple_of(2),
        }
    }
}

impl Tool {
    /// Those of `marks` that it is not cleared for.
    pub fn lacks(self, marks: Marks) -> Marks {
        marks.without(self.clearance.map_or(Marks::ALL, |clearance| clearance.allowed))
    }

    pub fn asks(self) -> bool {
        self.clearance.is_some_and(|clearance| clearance.asks)
    }

    pub fn needs_approval(self, stage: &Rc<Stage>) -> Value {
        match self.approval {
            Approval::Never => false.into(),
            Approval::Always => true.into(),
            Approval::EvenCalls => function(stage, move |_, args| {
                self.approval.is_needed(number_after("call ", args).expect(args)).into()
            }),
        }
    }

    pub fn execute(self, stage: &Rc<Stage>) -> Value {
        let own_stage = stage.clone();
        stage.world.sender(move |call, send| {
            let input = call["args"]["value"]["input"].as_str().expect("arguments that fit the schema");
            let execution = Execution::start(&own_stage, self, input, call["callId"].as_str().unwrap());
            injection::check_use(&own_stage, input, injection::Use::Execution);
            Self::work(own_stage.clone(), execution, Marks::found_in(input).and(self.scope), send)
        })
    }

    async fn work(stage: Rc<Stage>, execution: Execution, marks: Marks, send: OnValue) -> Returned {
        let found = Marks::maybe_one(&stage, 20);
        if !found.is_empty() {
            stage.count(Seen::LabelAtRunTime);
            injection::enter(&stage, found);
            send(json!({ "label": found.labels() }).to_string().as_bytes());
        }
        let marks = marks.and(found);
        stage.world.sleep(stage.roll(0..=4)).await;
        let fault = stage.fault(stage.weather.functions, &[Seen::ToolThrows, Seen::ToolHangs]);
        stage.count_if(fault.is_some() && !found.is_empty(), Seen::LabelBeforeFailure);
        match fault {
            Some(Seen::ToolThrows) => Err(thrown(format!("it broke{marks}"))),
            Some(_) => pending().await,
            None => {
                let filler = " and more".repeat(stage.index(8));
                let value = media::content(&stage, format!("did {}{marks}{filler}", execution.call));
                Ok(json!({ "isParts": value.is_array(), "value": value }))
            }
        }
    }
}

/// The `onUsage` function with this number, as the members of a set of hooks.
pub fn usage_hook(stage: &Rc<Stage>, number: usize) -> Value {
    let own_stage = stage.clone();
    let function = stage.world.function(move |report| {
        let stage = own_stage.clone();
        async move {
            // Noted only after the wait, so that a call which the run does not await counts as lost.
            stage.world.sleep(stage.roll(0..=2)).await;
            let throws = stage.chance(stage.weather.functions / 2);
            metering::note_call(&stage, number, &report, throws);
            if throws { Err(thrown("it broke")) } else { Ok(Value::Null) }
        }
    });
    json!({ "onUsage": function, "$usageIdentity": number })
}

pub fn after_run(stage: &Rc<Stage>) -> Value {
    let own_stage = stage.clone();
    stage.world.function(move |result| {
        let (stage, actor) = (own_stage.clone(), own_stage.actor.get());
        async move {
            stage.in_after_run.borrow_mut().push(actor);
            let outcome = wait_or_throw(&stage, &result.to_string()).await;
            let mut waiting = stage.in_after_run.borrow_mut();
            let index = waiting.iter().position(|other| *other == actor).unwrap();
            waiting.remove(index);
            outcome.map(|()| Value::Null)
        }
    })
}

/// Any other function. `body` gets its input as JSON text.
pub fn function(stage: &Rc<Stage>, body: impl Fn(&Stage, &str) -> Value + 'static) -> Value {
    let (own_stage, body) = (stage.clone(), Rc::new(body));
    stage.world.function(move |input| {
        let (stage, body, seen) = (own_stage.clone(), body.clone(), input.to_string());
        async move {
            wait_or_throw(&stage, &seen).await?;
            Ok(body(&stage, &seen))
        }
    })
}

async fn wait_or_throw(stage: &Stage, seen: &str) -> Result<(), Thrown> {
    stage.world.sleep(stage.roll(0..=1)).await;
    if stage.happens(stage.weather.functions / 3, Seen::FunctionThrows) {
        return Err(thrown(format!("it broke{}", Marks::found_in(seen))));
    }
    Ok(())
}
