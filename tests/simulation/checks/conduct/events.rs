//! The order of the events of the top run and of each child.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::checks::{Verdict, ensure};
use crate::events::Event;
use crate::schedule::Episode;
use crate::stage::Stage;
use crate::tally::Seen;

/// What a reader knows of one run from its events so far.
#[derive(Default)]
struct Reader<'a> {
    step: Option<&'a Value>,
    streamed: String,
    open_calls: Vec<&'a str>,
    /// The status that it ended with, or "error".
    end: Option<&'a str>,
}

pub fn count(stage: &Stage, event: &Event) {
    let Event { fields, depth, .. } = *event;
    match event.kind {
        "retry" if fields["error"]["code"] == "invalid_output" => stage.count(Seen::Repair),
        "retry" if fields["delayMs"] != 0 => stage.count(Seen::Retry),
        "retry" if fields["error"]["code"] != "context_overflow" => stage.count(Seen::Fallback),
        "warning" if fields["code"] == "request_reshaped" => stage.count(Seen::Reshaped),
        "fold" => stage.count(Seen::Fold),
        "tool_result" if event.text("result").contains("outcome is unknown") => {
            stage.count(Seen::OutcomeUnknown)
        }
        "tool_result" if fields["name"] == "unfold" && fields["isError"] == false => {
            stage.count(Seen::Unfolded)
        }
        "approval_request" if depth > 0 => stage.count(Seen::PauseInChild),
        "done" if depth > 1 => stage.count(Seen::NestedChild),
        _ => {}
    }
}

pub fn check_order(episode: &Episode, events: &[Event]) -> Verdict {
    let mut readers = BTreeMap::<_, Reader>::new();
    for event in events {
        let outcome = readers.entry(event.child).or_default().read(event);
        outcome.map_err(|problem| format!("{problem}, at {} of child {:?}", event.fields, event.child))?;
    }
    // The host writes the top run's last event, from what its future gave. A run that has paused can still
    // fail, in its last write or in `afterRun`.
    let status = match &episode.result {
        Some(result) => result["status"].as_str().unwrap(),
        None if readers.values().any(Reader::is_waiting) && episode.may_have_paused() => "paused",
        None => "error",
    };
    readers.entry("").or_default().finish(status)?;
    for (child, reader) in &readers {
        ensure!(reader.end.is_some(), "the child {child} never ended");
        ensure!(reader.end != Some("paused") || status == "paused", "{child} is left paused");
    }
    Ok(())
}

impl<'a> Reader<'a> {
    fn read(&mut self, event: &Event<'a>) -> Verdict {
        // A child that paused is ended for good if its parent does not pause too.
        let is_closing = self.end == Some("paused") && matches!(event.kind, "tool_result" | "done");
        ensure!(self.end.is_none() || is_closing, "an event follows the end");
        match event.kind {
            "step_start" => {
                ensure!(self.step.is_none() && self.open_calls.is_empty(), "the step before is not over");
                self.step = Some(&event.fields["step"]);
                self.streamed.clear();
            }
            "text_delta" => self.streamed.push_str(event.text("content")),
            "retry" => self.streamed.clear(),
            "message" => {
                ensure!(self.step.is_some(), "no step has started");
                ensure!(self.streamed == event.text("content"), "the deltas were {:?}", self.streamed);
            }
            "tool_call" => self.open_calls.push(event.text("id")),
            "tool_result" => self.open_calls.retain(|id| *id != event.text("id")),
            "step_end" => ensure!(self.step.take() == Some(&event.fields["step"]), "that step is not open"),
            "done" => self.finish(event.fields["result"]["status"].as_str().unwrap())?,
            "error" => self.finish("error")?,
            _ => {}
        }
        Ok(())
    }

    fn is_waiting(&self) -> bool {
        self.end == Some("paused") || !self.open_calls.is_empty()
    }

    fn finish(&mut self, status: &'a str) -> Verdict {
        ensure!(self.end.is_none() || status == "aborted", "it ends twice");
        self.end = Some(status);
        ensure!(status == "paused" || self.open_calls.is_empty(), "{:?} got no tool_result", self.open_calls);
        let is_orderly = matches!(status, "completed" | "paused" | "max_steps");
        ensure!(!is_orderly || self.step.is_none(), "the last step got no step_end");
        Ok(())
    }
}
