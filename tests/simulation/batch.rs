//! Runs a range of seeds, and tells how to replay the first that fails.

use std::env;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::checks::Check;
use crate::schedule;
use crate::stage::{Report, Stage};
use crate::tally::Tally;

/// As many as a debug build runs in about ten seconds.
pub const QUICK_COUNT: u64 = 2_000;
const PROGRESS_INTERVAL: u64 = 50_000;

pub struct Batch {
    first: u64,
    pub count: u64,
    /// The name of the one check that can fail the batch. Without it, all can.
    only: Option<String>,
}

impl Batch {
    pub fn from_environment() -> Self {
        let number = |name| env::var(name).ok().map(|text| text.parse().expect(name));
        Self {
            first: number("SIMULATION_SEED").unwrap_or(0),
            count: number("SIMULATION_COUNT").unwrap_or(QUICK_COUNT),
            only: env::var("SIMULATION_CHECK").ok(),
        }
    }

    /// A batch of one seed prints its trace.
    pub fn run(&self) -> Tally {
        let mut total = Tally::default();
        for seed in self.first..self.first + self.count {
            let report = simulate(seed, self.count == 1);
            print!("{}", report.trace);
            if let Some((check, problem)) = report.violations.iter().find(|(check, _)| self.heeds(*check)) {
                panic!(
                    "seed {seed} fails {check:?}: {problem}\nReplay it with:\n\
                     SIMULATION_SEED={seed} SIMULATION_COUNT=1 cargo test --test simulation invariants -- --nocapture"
                );
            }
            total.add(&report.tally);
            let passed = seed - self.first + 1;
            if passed.is_multiple_of(PROGRESS_INTERVAL) {
                println!("{passed} seeds passed");
            }
        }
        total
    }

    fn heeds(&self, check: Check) -> bool {
        self.only.as_ref().is_none_or(|name| name.eq_ignore_ascii_case(&format!("{check:?}")))
    }
}

pub fn simulate(seed: u64, is_traced: bool) -> Report {
    let stage = Stage::new(seed, is_traced);
    if catch_unwind(AssertUnwindSafe(|| schedule::play(&stage))).is_err() {
        stage.fail(Check::Conduct, "a panic or a deadlock, whose message is above".into());
    }
    stage.end()
}
