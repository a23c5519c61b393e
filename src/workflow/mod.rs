//! Workflows: steps in a fixed arrangement, with the same history, events, budget and labels as sub-agents.

mod data;
mod map;
mod open_steps;
mod path;
mod runner;
mod side_by_side;
mod step;
mod steps_run;
mod task;
mod tasks_run;

pub use runner::Workflow;
pub use step::{Adapted, Conversion, Loop, Map, NamedSteps, Step};
pub use task::{StepFunction, Task};
