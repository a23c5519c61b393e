//! The ReAct loop: ask the model, run the tools that it calls, and ask again.
//!
//! `agent_loop` is the place to start reading. It calls `step` for a reply and `calls` for that reply's tools.

mod agent_loop;
mod builder;
mod calls;
mod config;
mod fold;
mod hooks;
mod imported;
mod observer;
mod output;
mod resume;
mod shorten;
mod step;
mod unfold;

pub use builder::{Agent, AgentBuilder};
pub use config::{AgentConfig, Folding};
pub use hooks::{HookContext, HookName, Hooks, StepPlan, Verdict};
