//! Models, and the way from a request to one of them.

mod config;
mod custom;
mod embed;
mod http;
mod limit;
mod price;
mod registry;
mod response;
mod router;
mod timer;
mod warmup;

pub use config::{Model, ModelConfig, Transport};
pub use custom::{ChatModel, CustomModel, ReplySink};
pub use http::{Fetch, HttpModel};
pub use limit::Limits;
pub use price::{PRICE_DIGITS, Price};
pub use registry::{Chain, ModelRef, Registry};
pub use router::{ModelReply, Observer, Retry, Router};
pub use timer::{DEFAULT_TIMEOUT, Timeouts};
pub use warmup::warm_up;
