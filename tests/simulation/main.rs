//! Generated agents under generated faults, with invariants checked from outside the core.
//!
//! docs/simulation.md tells what is generated, and how to replay a seed.

#![cfg(not(target_arch = "wasm32"))]

mod batch;
mod checks;
mod events;
mod faulty;
mod generate;
mod history;
mod marks;
mod media;
mod schedule;
#[allow(dead_code, unused_imports, reason = "tests/core uses the rest")]
#[path = "../core/sim/mod.rs"]
mod sim;
mod stage;
mod tally;

use batch::{Batch, QUICK_COUNT, simulate};

#[test]
fn invariants_hold() {
    let batch = Batch::from_environment();
    let tally = batch.run();
    if batch.count >= QUICK_COUNT {
        println!("{tally}");
        assert_eq!(tally.missing(), [], "these never happened, so the batch says nothing of them");
    }
}

#[test]
fn a_seed_always_gives_the_same_trace() {
    let traces: Vec<_> = (0..20).map(|seed| simulate(seed, true).trace).collect();
    // Backwards, so that what one seed leaves behind cannot pass for part of the next.
    for (seed, trace) in traces.iter().enumerate().rev() {
        assert_eq!(&simulate(seed as u64, true).trace, trace, "seed {seed}");
        assert_eq!(traces.iter().filter(|other| *other == trace).count(), 1, "seed {seed} has a twin");
    }
}

#[test]
fn tracing_changes_nothing_that_happens() {
    for seed in 0..20 {
        assert_eq!(simulate(seed, true).tally, simulate(seed, false).tally, "seed {seed}");
    }
}
