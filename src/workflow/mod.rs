//! Workflows: steps in a fixed arrangement, with the same history, events, budget and labels as sub-agents.

mod data;
mod runner;
mod step;
mod steps_run;

pub use runner::Workflow;
pub use step::{NamedSteps, Step, StepFunction, Task};
