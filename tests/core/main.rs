//! Whole agents on a simulated host, and the parsers against outside data. One binary, so that it links once.

#![cfg(not(target_arch = "wasm32"))]

mod agent_loop;
mod background;
mod children;
mod context;
mod definitions;
mod durability;
mod echoes;
mod embeddings;
mod endings;
mod findings;
mod fitting;
mod folding;
mod found_by_simulation;
mod hand_off;
mod interruptions;
mod joining_calls;
mod json;
mod library;
mod library_hooks;
mod limits;
mod openai_chat;
mod output;
mod outside_data;
mod pausing;
mod profiles;
mod protocols;
mod provider_tools;
mod recordings;
mod recovery;
mod refusals;
mod replies;
mod router;
mod scale;
mod schema;
mod scopes;
#[path = "../properties/checks/serde_value.rs"]
mod serde_value;
#[allow(dead_code, reason = "tests/simulation uses the rest")]
mod sim;
mod strict_schemas;
mod tool_lists;
mod tool_schemas;
mod tree;
