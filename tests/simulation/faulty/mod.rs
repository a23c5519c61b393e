//! All that the core calls: providers, the caller's functions and the store, each of which can fail.

mod functions;
mod prompt;
mod reply;
mod server;
mod store;
mod stream;
mod transform;

pub use functions::{Approval, Clearance, Tool, after_run, function, usage_hook};
pub use prompt::{Item, Prompt};
pub use reply::{ANSWER_IN_JSON, ANSWER_WITH_KEY, BRANCH_KEYS, RESTRICTED};
pub use server::{Model, Protocol, Search, Server};
pub use store::{Link, Store};
pub use transform::transform;

use agentfold::internals::js::Thrown;

fn thrown(message: impl Into<String>) -> Thrown {
    Thrown { message: message.into(), ..Thrown::default() }
}
