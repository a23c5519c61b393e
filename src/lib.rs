//! An agent core for browsers and edge runtimes. It runs the ReAct loop over OpenAI, Anthropic, Gemini and compatible
//! servers, with your Rust code as tools.
//!
//! It needs no async runtime. A [`Host`] gives it HTTP and a clock, and any executor can poll it. In a browser, the
//! host is `WebHost`, and the executor is wasm-bindgen-futures.
//!
//! ```
//! use agentfold::{Agent, Context, Event, Host, ModelConfig, Result, Tool};
//!
//! async fn ask(host: &(impl Host + Clone + 'static), weather: impl Tool + 'static, key: &str) -> Result<()> {
//!     let agent = Agent::builder(ModelConfig::anthropic("claude-sonnet-5-6").api_key(key)).tool(weather).build()?;
//!     let context = Context::new();
//!     let mut run = agent.run(host, &context, "What should I wear in Oslo?");
//!     while let Some(event) = run.next().await {
//!         if let Event::TextDelta(delta) = event {
//!             print!("{}", delta.text);
//!         }
//!     }
//!     println!("\n{} tokens", run.result().await?.usage.tokens());
//!     Ok(())
//! }
//! ```
//!
//! | To                                   | Implement     |
//! | ------------------------------------ | ------------- |
//! | Give the model a function            | [`Tool`]      |
//! | Watch, guard or change a run         | [`Hooks`]     |
//! | Keep conversations through a crash   | [`Store`]     |
//! | Reach a model by your own transport  | [`ChatModel`] |
//! | Run on another platform              | [`Host`]      |

// A panic in Wasm is a trap that takes every run in the instance with it.
#![deny(
    clippy::expect_used,
    clippy::indexing_slicing,
    clippy::panic,
    clippy::string_slice,
    clippy::unwrap_used
)]
#![cfg_attr(not(feature = "internals"), deny(missing_docs))]
// Workflows, embeddings and some more are reached only through the npm binding, whose build finds what is dead.
#![cfg_attr(not(all(feature = "js", target_arch = "wasm32")), allow(dead_code, unused_imports))]

// A module imports only from those listed above it.

mod substring;

mod json;

mod usage;

mod error;

mod read;

mod scope;

mod message;

mod host;

mod event;
mod store;
mod wait;

mod history;

mod wire;

mod model;

mod run;

mod context;
mod tool;

mod agent;

mod workflow;

#[cfg(all(target_arch = "wasm32", any(feature = "js", feature = "web")))]
mod platform;

#[cfg(feature = "js")]
mod js;

#[cfg(all(target_arch = "wasm32", feature = "web"))]
mod web;

#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;

pub use agent::{
    Agent, AgentBuilder, HookContext, HookName, Hooks, RunPlan, StepPlan, TextStream, TextTransform, Verdict,
};
/// Put `#[async_trait(?Send)]` on each implementation of this crate's traits.
pub use async_trait::async_trait;
pub use context::Context;
pub use error::{Code, Error, Result};
pub use event::{Delta, Ending, Event, Outcome, Pending, RunResult, Status, Warning, WarningCode};
pub use host::{Host, HttpRequest, Millis, ResponseSink};
pub use message::{
    Args, Assistant, Content, FinishReason, JsonText, Media, Message, Part, ProviderCall, ProviderCallStatus,
    ResponseInfo, Role, SharedMessage, Source, ToolCall, ToolOutput, ToolResult,
};
pub use model::{ChatModel, ModelConfig, ProviderToolConfig, ReplySink};
pub use run::{Answers, Input, Run, RunHandle};
pub use scope::Scopes;
pub use store::{Store, StoreAbilities};
pub use tool::{IfNotCleared, Tool, ToolContext, ToolDefinition};
pub use usage::{Usage, UsageReport};
#[cfg(all(target_arch = "wasm32", feature = "web"))]
pub use web::WebHost;
pub use wire::{ChatRequest, ToolChoice, ToolDescription};
