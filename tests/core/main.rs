//! Whole agents on a simulated host, and the parsers against outside data. One binary, so that it links once.

#![cfg(not(target_arch = "wasm32"))]

mod agent_loop;
mod context;
mod interruptions;
mod json;
mod openai_chat;
mod outside_data;
mod recordings;
mod schema;
mod sim;
