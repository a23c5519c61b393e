//! All that the core calls: providers, the caller's functions and the store, each of which can fail.

mod functions;
mod prompt;
mod reply;
mod server;
mod store;
mod stream;

pub use functions::{Approval, Tool, function};
pub use prompt::{Item, Prompt};
pub use reply::{ANSWER_IN_JSON, ANSWER_WITH_KEY, BRANCH_KEYS};
pub use server::{Model, Protocol, Server};
pub use store::{Link, Store};

use agentfold::internals::js::Thrown;

fn thrown(message: impl Into<String>) -> Thrown {
    Thrown { message: message.into(), ..Thrown::default() }
}
