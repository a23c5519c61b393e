//! Usage and cost, as records and options hold them.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::Amount;
use crate::usage::{COST_DIGITS, Usage};

pub type CostJson = Amount<COST_DIGITS>;

/// Usage as records hold it and adapters give it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct UsageJson {
    input: Option<u64>,
    output: Option<u64>,
    cache_read: Option<u64>,
    cache_write: Option<u64>,
    reasoning: Option<u64>,
    cost: Option<CostJson>,
    #[serde(rename = "*")]
    _others: IgnoredAny,
}

impl From<UsageJson> for Usage {
    fn from(usage: UsageJson) -> Self {
        Self {
            input: usage.input.unwrap_or_default(),
            output: usage.output.unwrap_or_default(),
            cache_read: usage.cache_read.unwrap_or_default(),
            cache_write: usage.cache_write.unwrap_or_default(),
            reasoning: usage.reasoning.unwrap_or_default(),
            cost: usage.cost.map(|cost| cost.0),
        }
    }
}
