//! A reader that comes late is told of the same replies, calls, results, folds and children's ends, lane by lane.

use std::collections::BTreeMap;

use agentfold::internals::json;
use serde_json::{Value, json};

use super::ending::is_after_end;
use crate::checks::{Verdict, ensure};
use crate::events::{Event, flatten};
use crate::history::History;
use crate::schedule::Episode;
use crate::stage::Stage;
use crate::tally::Seen;

#[derive(Default)]
struct Lane<'a> {
    events: Vec<Value>,
    /// A child's last `done` or `error`.
    end: Option<&'a Value>,
}

pub fn check(stage: &Stage, episode: &Episode, history: &History, events: &[Event]) -> Verdict {
    if !episode.has_begun() || !episode.is_all_kept() {
        return Ok(());
    }
    let context = episode.run.context.borrow();
    let replayed = json::encode(context.replay(episode.length_before, context.next_position()).as_slice());
    let replayed: Vec<Value> = serde_json::from_str(&replayed).unwrap();
    let (live, late) = (by_lane(events), by_lane(&flatten(&replayed)));
    let written = history.run_since(episode.length_before);
    let was_hook_cut = stage.in_after_run.borrow().contains(&episode.actor);
    let none = Lane::default();
    for child in live.keys().chain(late.keys().filter(|child| !live.contains_key(*child))) {
        let (live, late) = (live.get(child).unwrap_or(&none), late.get(child).unwrap_or(&none));
        ensure!(
            live.events == late.events,
            "child {child:?} gave {}, but its replay {}",
            json!(live.events),
            json!(late.events)
        );
        // A child that had ended before this run tells of its end again, but records nothing for a replay.
        let is_recorded = written.iter().any(|record| history.child_in(record.lane) == *child);
        ensure!(
            !is_recorded || is_same_end(live.end, late.end, was_hook_cut),
            "child {child:?} ended with {}, but its replay with {}",
            json!(live.end),
            json!(late.end)
        );
        stage.count(if child.is_empty() { Seen::Replay } else { Seen::ReplayOfChild });
    }
    Ok(())
}

fn by_lane<'a>(events: &[Event<'a>]) -> BTreeMap<&'a str, Lane<'a>> {
    let mut lanes = BTreeMap::<_, Lane>::new();
    for event in events {
        match event.kind {
            "message" | "tool_call" | "tool_result" | "fold" => {
                lanes.entry(event.child).or_default().events.push(without_files(event.fields));
            }
            "done" | "error" => lanes.entry(event.child).or_default().end = Some(event.fields),
            _ => {}
        }
    }
    lanes
}

/// A live result has a file as its tool wrote it, and the history has it in standard base64.
fn without_files(event: &Value) -> Value {
    let mut event = event.clone();
    if let Some(parts) = event.get_mut("result").and_then(Value::as_array_mut) {
        parts.truncate(1);
    }
    event
}

/// An error's message is not stored, so only its code can agree. A child's end is stored before its `afterRun`, which
/// can still throw, or be cut by an abort.
fn is_same_end(live: Option<&Value>, late: Option<&Value>, was_hook_cut: bool) -> bool {
    let (Some(live), Some(late)) = (live, late) else { return live == late };
    match (live["result"]["status"].as_str(), late["result"]["status"].as_str()) {
        (Some(told), Some(stored)) => told == stored || (told == "aborted" && was_hook_cut),
        (None, Some(stored)) => is_after_end(live["content"].as_str().unwrap(), stored),
        (_, None) => live["error"]["code"] == late["error"]["code"],
    }
}
