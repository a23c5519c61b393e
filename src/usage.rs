//! Tokens spent, and what they cost.

use crate::json::{Encode, Writer};

/// Costs are whole numbers of 10^-12 of the price's currency, so that sums are exact.
pub const COST_DIGITS: i64 = 12;

/// The tokens that one or more requests used.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Usage {
    /// All that the model read, cached tokens included.
    pub input: u64,
    /// All that the model wrote, its reasoning included.
    pub output: u64,
    /// The part of `input` that came from the provider's cache.
    pub cache_read: u64,
    /// The part of `input` that the provider put in its cache.
    pub cache_write: u64,
    /// The part of `output` that was reasoning.
    pub reasoning: u64,
    pub(crate) cost: Option<u64>,
}

/// What one request to a model used, as [`Hooks::on_usage`](crate::Hooks::on_usage) receives it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct UsageReport {
    /// It differs for each reply, so it can serve as the key of a charge.
    pub id: String,
    /// The id of the model that was asked.
    pub model: String,
    /// The tokens that the provider reported.
    pub usage: Usage,
}

/// What one request took.
#[derive(Debug, Clone, Copy, Default)]
pub struct Spend {
    pub usage: Usage,
    /// Whether the provider reported nothing. A budget counts an estimate, but `usage` leaves it out.
    pub is_estimate: bool,
}

impl Spend {
    pub fn reported(&self) -> Usage {
        if self.is_estimate { Usage::default() } else { self.usage }
    }
}

/// What a number of requests took.
#[derive(Debug, Clone, Copy, Default)]
pub struct Spending {
    pub reported: Usage,
    /// What counts against a budget.
    pub with_estimates: Usage,
}

impl Spending {
    pub fn add(&mut self, spend: &Spend) {
        self.reported.add(&spend.reported());
        self.with_estimates.add(&spend.usage);
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Budget {
    pub tokens: Option<u64>,
    pub cost: Option<u64>,
}

impl Budget {
    pub fn is_spent(&self, spent: &Usage) -> bool {
        self.tokens.is_some_and(|limit| spent.tokens() >= limit)
            || self.cost.is_some_and(|limit| spent.cost.unwrap_or_default() >= limit)
    }

    /// The budget that leaves as much as this one has, once `spent` is gone.
    pub(crate) fn beyond(&self, spent: &Usage) -> Self {
        Self {
            tokens: self.tokens.map(|limit| limit.saturating_add(spent.tokens())),
            cost: self.cost.map(|limit| limit.saturating_add(spent.cost.unwrap_or_default())),
        }
    }
}

impl Usage {
    /// For a [`ChatModel`](crate::ChatModel) to report.
    pub fn new(input: u64, output: u64) -> Self {
        Self { input, output, ..Self::default() }
    }

    /// The sum of `input` and `output`.
    pub fn tokens(&self) -> u64 {
        self.input.saturating_add(self.output)
    }

    pub(crate) fn add(&mut self, other: &Self) {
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
                .field("reasoning", self.reasoning)
                .field("cost", self.cost.map(Cost));
        });
    }
}

impl Encode for Budget {
    fn encode(&self, out: &mut Writer) {
        out.object(|out| {
            out.field("tokens", self.tokens).field("cost", self.cost.map(Cost));
        });
    }
}

struct Cost(u64);

impl Encode for Cost {
    fn encode(&self, out: &mut Writer) {
        out.raw(&format!("{}e-{COST_DIGITS}", self.0));
    }
}
