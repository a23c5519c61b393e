//! The children of the steps that have begun and have no output, so that those of one item can be found.

use std::ops::Range;

use crate::run::LaneRun;

/// In the order of their keys. Each key ends in a slash here, so `/1/` is no start of `/10/`.
#[derive(Default)]
pub struct OpenSteps(Vec<(String, LaneRun)>);

impl OpenSteps {
    /// Replaces what the key had.
    pub fn insert(&mut self, key: &str, child: LaneRun) {
        self.take_under(key);
        self.0.insert(self.range_under(key).start, (format!("{key}/"), child));
    }

    pub fn has_any_under(&self, key: &str) -> bool {
        !self.range_under(key).is_empty()
    }

    /// Removes the step with this key, or the steps in it.
    pub fn take_under(&mut self, key: &str) -> Vec<LaneRun> {
        let mut taken = Vec::new();
        for index in self.range_under(key).rev() {
            taken.push(self.0.remove(index).1);
        }
        taken
    }

    fn range_under(&self, key: &str) -> Range<usize> {
        let prefix = format!("{key}/");
        let start = self.0.partition_point(|(other, _)| *other < prefix);
        let count = self.0.iter().skip(start).take_while(|(other, _)| other.starts_with(&prefix)).count();
        start..start + count
    }
}
