//! Each parser on its samples, whole and damaged from seeds. docs/fuzzing.md tells how to replay and extend this.

#![cfg(not(target_arch = "wasm32"))]

mod checks;
mod damage;

use std::panic::catch_unwind;
use std::path::{Path, PathBuf};

type Check = fn(&[u8]) -> bool;

fn files(folder: &str, target: &str) -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/properties").join(folder).join(target);
    let mut paths: Vec<_> = folder.read_dir().into_iter().flatten().map(|it| it.unwrap().path()).collect();
    paths.sort();
    paths
}

fn holds(target: &str, check: Check, usual_seeds: u64) {
    for finding in files("findings", target) {
        let bytes = std::fs::read(&finding).unwrap();
        assert!(catch_unwind(|| check(&bytes)).is_ok(), "{} fails again", finding.display());
    }

    let samples: Vec<_> = files("samples", target).iter().map(|path| std::fs::read(path).unwrap()).collect();
    let seeds = std::env::var("AGENTFOLD_SEEDS").map_or(usual_seeds, |count| count.parse().unwrap());
    let mut accepted = 0;
    for seed in 0..seeds {
        let input = damage::damaged(&samples[seed as usize % samples.len()], seed);
        let Ok(is_accepted) = catch_unwind(|| check(&input)) else {
            let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{target}-{seed}"));
            std::fs::write(&path, input).unwrap();
            panic!("seed {seed} fails, with the input in {}", path.display());
        };
        accepted += u64::from(is_accepted);
    }
    assert!(accepted > seeds / 20 && accepted < seeds, "{accepted} of {seeds} inputs were accepted");
}

macro_rules! properties {
    ($($target:ident: $seeds:literal,)*) => {$(
        #[test]
        fn $target() {
            holds(stringify!($target), checks::$target, $seeds);
        }
    )*};
}

properties! {
    sse: 2_000,
    partial_json: 2_000,
    openai_chat: 1_000,
    openai_responses: 1_000,
    anthropic: 1_000,
    gemini: 1_000,
    schemas: 2_000,
    records: 300,
}
