//! What agents and workflows have in common: how a run starts, records its work, stores it and ends.
//!
//! [`life_cycle`] is the place to start reading.

mod children;
mod handle;
mod lane_run;
pub mod life_cycle;
mod meter;
mod metering;
mod program;
mod start;
mod state;
mod stateless;
mod store_writer;

pub use children::{abort_child, end_child, open_child, open_side_lane};
pub use handle::{Run, RunHandle};
pub use lane_run::LaneRun;
pub use meter::UsageHook;
pub use metering::{check_metering, finish_metering, report_usage};
pub use program::{Begun, Program, ProgramSource, Runner, StoreNeedSearch, cannot_resume_without};
pub use start::{Answers, Decisions, Input, Start};
pub use state::{RunOptions, RunState, Tracing};
pub use store_writer::StoreLink;
