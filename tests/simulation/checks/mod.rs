//! The invariants. Each is judged by what the providers, the tools, the store and the reader saw.

pub mod clearance;
pub mod conduct;
pub mod durability;
pub mod effects;
mod excerpts;
pub mod guardrails;
pub mod injection;
pub mod metering;
pub mod pairing;

#[derive(Clone, Copy, Debug)]
pub enum Check {
    Pairing,
    Effects,
    Clearance,
    Durability,
    Conduct,
    Injection,
    Metering,
    Guardrails,
}

/// What is wrong, if anything.
type Verdict = Result<(), String>;

macro_rules! ensure {
    ($condition:expr, $($problem:tt)+) => {
        if !$condition {
            return Err(format!($($problem)+));
        }
    };
}
use ensure;

impl Check {
    fn judge(self, stage: &crate::stage::Stage, verdict: Verdict) {
        if let Err(problem) = verdict {
            stage.fail(self, problem);
        }
    }
}
