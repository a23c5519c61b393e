//! The calls that a script has made, and their results in the order in which they came.
//!
//! A script learns of a result only from here. So it reads the same, in the same order, when it is replayed.

use std::rc::Rc;

use super::calls::fate_of;
use super::{Child, Entry, EntryKind, History, Lane};
use crate::host::Millis;
use crate::json::{NameIndex, Positions};
use crate::message::{SharedMessage, ToolCall};

/// Of calls to one tool with one fate, in a description.
const MOST_SERIES: usize = 20;

#[derive(Default)]
pub struct ScriptLog {
    /// It is random, and stays the same through every resume.
    pub seed: u64,
    pub start_date: Millis,
    pub calls: Vec<ToolCall>,
    pub results: Vec<ScriptResult>,
    /// A lane takes no calls while it has open ones, so such calls get a lane of their own below the script's.
    pub side_lanes: Vec<Rc<Child>>,
    /// How many calls are open in the script's own lane.
    pub open_in_own_lane: usize,
    lane: Lane,
    /// The hashes of `side_lanes`.
    is_side_lane: Positions,
    /// By id.
    call_numbers: NameIndex,
    /// The entries before this position are read.
    read: usize,
}

pub struct ScriptResult {
    pub call_number: usize,
    pub message: SharedMessage,
    pub date: Millis,
}

impl ScriptLog {
    /// For the script whose run starts at `start_position` in `lane`.
    pub fn read(history: &History, lane: &Lane, start_position: usize) -> Self {
        let mut log = Self { lane: lane.clone(), read: start_position, ..Self::default() };
        log.catch_up(history);
        log
    }

    /// Reads what the history has gained since the last call.
    pub fn catch_up(&mut self, history: &History) {
        let new: Vec<_> = history.lineage().take_while(|entry| entry.id.position >= self.read).collect();
        new.into_iter().rev().for_each(|entry| self.add(entry));
        self.read = history.next_position();
    }

    /// What became of each call, so that a model which tries again does not repeat an effect. All must have a result.
    pub fn describe_calls(&self) -> String {
        let mut fates: Vec<_> = self.calls.iter().map(|call| (call.name.as_str(), "")).collect();
        for result in &self.results {
            if let Some((_, fate)) = fates.get_mut(result.call_number) {
                *fate = fate_of(&result.message);
            }
        }
        let all_series = fates.chunk_by(|earlier, later| earlier == later);
        let lines: Vec<_> = all_series.map(describe_series).collect();
        if lines.is_empty() {
            return String::new();
        }
        let (earlier, shown) =
            lines.split_at_checked(lines.len().saturating_sub(MOST_SERIES)).unwrap_or_default();
        let gap = if earlier.is_empty() { "" } else { "\n(earlier calls)" };
        format!("\nIts calls, in order, of which none was undone:{gap}\n{}", shown.join("\n"))
    }

    fn add(&mut self, entry: &Entry) {
        let is_own = entry.lane == self.lane;
        match &entry.kind {
            EntryKind::RunStart(_) if is_own => (self.seed, self.start_date) = (entry.identity, entry.date),
            EntryKind::Child(child) if is_own && child.is_side_lane() => {
                self.is_side_lane.insert(child.lane.hash(), 0);
                self.side_lanes.push(child.clone());
            }
            EntryKind::Message(message, _) if is_own || self.is_side_lane.contains(entry.lane.hash()) => {
                for call in message.calls() {
                    self.call_numbers.insert(&call.id, self.calls.len());
                    self.calls.push(call.clone());
                    self.open_in_own_lane += usize::from(is_own);
                }
                if let Some(call_number) = message.result().and_then(|it| self.call_numbers.get(&it.call_id))
                {
                    self.results.push(ScriptResult {
                        call_number,
                        message: message.clone(),
                        date: entry.date,
                    });
                    self.open_in_own_lane -= usize::from(is_own);
                }
            }
            _ => {}
        }
    }
}

fn describe_series(series: &[(&str, &str)]) -> String {
    let (name, fate) = series.first().copied().unwrap_or_default();
    format!("{} × {name}: {fate}", series.len() as u64)
}
