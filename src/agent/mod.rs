//! The ReAct loop: ask the model, run the tools that it calls, and ask again.
//!
//! `agent_loop` is the place to start reading. It calls `step` for a reply and `calls` for that reply's tools.

mod agent_loop;
mod background;
mod before_tool;
mod builder;
mod calls;
mod config;
mod deltas;
mod fold;
mod hook_chain;
mod hooks;
mod imported;
mod input;
mod observer;
mod output;
mod resume;
mod script_call;
mod script_program;
mod script_run;
mod shorten;
mod step;
mod tool_step;
mod transform;
mod unfold;

pub use builder::{Agent, AgentBuilder};
pub use config::{AgentConfig, Folding};
pub use hook_chain::HookChain;
pub use hooks::{HookContext, HookName, Hooks, RunPlan, StepPlan, TextStream, TextTransform, Verdict};
pub use tool_step::ToolStep;
