//! Test data that other projects made, which lives beside the checkout and not in it.

use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::Value;

/// The folder, or `None` after saying that the test is skipped, in a line that `scripts/test/cargo.mjs` reads.
pub fn folder(name: &str) -> Option<PathBuf> {
    let beside = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared");
    let setting = std::env::var_os("AGENTFOLD_TEST_DATA").filter(|it| !it.is_empty());
    let path = setting.map_or_else(beside, PathBuf::from).join(name);
    if !path.is_dir() {
        // The runner names each thread after its test.
        let thread = std::thread::current();
        let test = thread.name().unwrap();
        announce(&format!(
            "skipped {test}, which reads {name}: outside data is missing: set AGENTFOLD_TEST_DATA"
        ));
        return None;
    }
    Some(path)
}

/// Prints past the test runner, which hides what a passing test says.
pub fn announce(line: &str) {
    std::io::stderr().write_all(format!("{line}\n").as_bytes()).unwrap();
}

pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

pub fn read_json(path: &Path) -> Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}
