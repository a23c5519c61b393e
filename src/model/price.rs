//! What tokens cost.

use crate::usage::{COST_DIGITS, Usage};

/// Prices are given for a million tokens.
pub const PRICE_DIGITS: i64 = COST_DIGITS - 6;

/// In units of cost for one token.
#[derive(Clone, Copy)]
pub struct Price {
    pub input: u64,
    pub output: u64,
    pub cache_read: Option<u64>,
    pub cache_write: Option<u64>,
}

impl Price {
    pub fn cost(&self, usage: &Usage) -> u64 {
        let uncached = usage.input.saturating_sub(usage.cache_read).saturating_sub(usage.cache_write);
        let lines = [
            (uncached, self.input),
            (usage.cache_read, self.cache_read.unwrap_or(self.input)),
            (usage.cache_write, self.cache_write.unwrap_or(self.input)),
            (usage.output, self.output),
        ];
        lines.iter().fold(0, |sum, (tokens, price)| tokens.saturating_mul(*price).saturating_add(sum))
    }
}
