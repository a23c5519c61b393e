//! The binding to JavaScript: the core's traits over callbacks, and options read from JSON.
//!
//! Values cross as JSON text, in which a function is a [`Callback`](bridge::Callback). Only `wasm` needs a JavaScript
//! engine. The rest goes through [`Bridge`], so `cargo test` runs it too.

mod adapter;
mod agent;
mod batch;
mod bridge;
mod definitions;
mod events;
mod hooks;
mod job;
mod model;
mod model_choice;
mod program;
mod schema;
mod script;
mod store;
mod tool;
mod transform;
#[cfg(target_arch = "wasm32")]
pub mod wasm;

#[cfg(feature = "internals")]
pub use {
    bridge::{Bridge, Callback, OnValue, Senders, Task, Thrown, with_bridge},
    job::Job,
};
