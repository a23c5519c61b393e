//! Models, and the way from a request to one of them.

mod config;
mod custom;
mod embed;
mod facts;
mod http;
mod limit;
mod price;
mod provider_tool;
mod registry;
mod reshape;
mod response;
mod route;
mod router;
mod suspects;
mod timer;
mod warmup;

pub use config::{Backend, Model, ModelConfig, ModelTraits};
pub use custom::{ChatModel, CustomModel, ReplySink};
pub use http::{Fetch, Getters, HttpModel, Transport};
pub use limit::Limits;
#[cfg(feature = "internals")]
pub use limit::{count_tickets, forget_queues};
pub use price::{PRICE_DIGITS, Price};
pub use provider_tool::ProviderToolConfig;
pub use registry::{Chain, ModelRef, Registry};
pub use route::Retry;
pub use router::{ModelReply, Observer, Router};
pub use timer::{DEFAULT_TIMEOUT, Timeouts};
pub use warmup::warm_up;
