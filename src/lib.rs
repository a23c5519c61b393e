//! The core of agentfold: async Rust over the traits in [`host`]. Only `js` knows of JavaScript.
//!
//! Modules import only from those listed above them.

// A panic in Wasm is a trap that takes every run in the instance with it.
#![deny(
    clippy::expect_used,
    clippy::indexing_slicing,
    clippy::panic,
    clippy::string_slice,
    clippy::unwrap_used
)]

pub mod json;

pub mod error;

pub mod field;
pub mod read;

pub mod scope;
pub mod usage;

pub mod message;

pub mod event;

pub mod host;

pub mod time;

pub mod history;

pub mod tool;

pub mod wire;

pub mod model;

pub mod agent;

#[cfg(target_arch = "wasm32")]
pub mod js;
