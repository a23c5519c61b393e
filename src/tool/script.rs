//! What runs the scripts of a tool whose argument is code.

use async_trait::async_trait;

use crate::error::Result;
use crate::host::Millis;
use crate::message::{ToolCall, ToolOutput};

pub trait Interpreter {
    /// All the script's random numbers must follow from `seed`. Dropping the script frees it.
    fn load(&self, code: &str, seed: u64) -> Box<dyn Script>;
}

/// A script has no effect but the calls that it asks for. Given the same turns, it must ask for the same calls.
#[async_trait(?Send)]
pub trait Script {
    /// Runs it until it can only wait for a result. Its own failure is an `end`, and an error fails the whole run.
    async fn advance(&self, turn: Turn) -> Result<TurnOutcome>;
}

pub struct Turn {
    /// With the number of its call, from 0. The first turn has none.
    pub result: Option<(usize, ToolOutput)>,
    /// What the script's clock shows throughout the turn.
    pub date: Millis,
    /// Whether the script has come through this turn before, so that a slower machine must not fail it now.
    pub is_replay: bool,
}

pub struct TurnOutcome {
    /// They have no ids yet.
    pub calls: Vec<ToolCall>,
    /// A value comes only once every call has its result. An error can come at any time.
    pub end: Option<ToolOutput>,
}
