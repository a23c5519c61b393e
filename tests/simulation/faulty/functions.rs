//! Tools, hooks and steps. They take time, and what they throw tells of what they read.

use std::future::pending;
use std::rc::Rc;

use serde_json::{Value, json};

use super::thrown;
use crate::checks::effects::Execution;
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
        stage.world.function(move |call| {
            let input = call["args"]["value"]["input"].as_str().expect("arguments that fit the schema");
            let execution = Execution::start(&own_stage, self, input, call["callId"].as_str().unwrap());
            Self::work(own_stage.clone(), execution, Marks::found_in(input).and(self.scope))
        })
    }

    async fn work(stage: Rc<Stage>, execution: Execution, marks: Marks) -> Returned {
        stage.world.sleep(stage.roll(0..=4)).await;
        match stage.fault(stage.weather.functions, &[Seen::ToolThrows, Seen::ToolHangs]) {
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

/// Any function but a tool's. `body` gets its input as JSON text.
pub fn function(stage: &Rc<Stage>, body: impl Fn(&Stage, &str) -> Value + 'static) -> Value {
    let (own_stage, body) = (stage.clone(), Rc::new(body));
    stage.world.function(move |input| {
        let (stage, body, seen) = (own_stage.clone(), body.clone(), input.to_string());
        async move {
            stage.world.sleep(stage.roll(0..=1)).await;
            if stage.happens(stage.weather.functions / 3, Seen::FunctionThrows) {
                return Err(thrown(format!("it broke{}", Marks::found_in(&seen))));
            }
            Ok(body(&stage, &seen))
        }
    })
}
