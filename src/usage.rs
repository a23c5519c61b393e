//! Tokens spent, and what they cost.

use crate::error::Result;
use crate::field::Field;
use crate::json::{Encode, Writer};

/// Costs are whole numbers of 10^-12 of the price's currency, so that sums are exact.
pub const COST_DIGITS: i64 = 12;

/// `input` includes the cached tokens, and `output` the reasoning.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Usage {
    pub input: u64,
    pub output: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    pub reasoning: u64,
    pub cost: Option<u64>,
}

impl Usage {
    pub fn read(field: &Field) -> Result<Self> {
        if field.is_set() && !field.is_object() {
            return Err(field.expected("an object"));
        }
        let count = |key| field.get(key).count(0).map(Option::unwrap_or_default);
        Ok(Self {
            input: count("input")?,
            output: count("output")?,
            cache_read: count("cacheRead")?,
            cache_write: count("cacheWrite")?,
            reasoning: count("reasoning")?,
            cost: field.get("cost").amount(COST_DIGITS)?,
        })
    }

    pub fn tokens(&self) -> u64 {
        self.input.saturating_add(self.output)
    }

    pub fn add(&mut self, other: &Self) {
        self.input = self.input.saturating_add(other.input);
        self.output = self.output.saturating_add(other.output);
        self.cache_read = self.cache_read.saturating_add(other.cache_read);
        self.cache_write = self.cache_write.saturating_add(other.cache_write);
        self.reasoning = self.reasoning.saturating_add(other.reasoning);
        if let Some(cost) = other.cost {
            self.cost = Some(cost.saturating_add(self.cost.unwrap_or_default()));
        }
    }
}

impl Encode for Usage {
    fn encode(&self, out: &mut Writer) {
        out.object(|out| {
            out.field("input", self.input)
                .field("output", self.output)
                .field("cacheRead", self.cache_read)
                .field("cacheWrite", self.cache_write)
                .field("reasoning", self.reasoning);
            if let Some(cost) = self.cost {
                out.key("cost").raw(&format!("{cost}e-{COST_DIGITS}"));
            }
        });
    }
}
