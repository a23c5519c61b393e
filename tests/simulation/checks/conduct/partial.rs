//! With `keepPartial`, the text that was shown before an abort stays, and the run can be continued after it.

use crate::checks::{Verdict, ensure};
use crate::events::Event;
use crate::history::History;
use crate::schedule::Episode;
use crate::stage::Stage;
use crate::tally::Seen;

pub fn check(stage: &Stage, episode: &Episode, history: &History, events: &[Event]) -> Verdict {
    let written = history.run_since(episode.length_before);
    let status = episode.status();
    if written.is_empty() {
        let is_answered = status == Some("completed");
        ensure!(
            !is_answered || !history.ends_in_partial(history.head()),
            "a partial reply passed for an answer"
        );
        return Ok(());
    }
    stage.count_if(history.ends_in_partial(written.first().copied()), Seen::ResumeAfterPartial);

    let (agents, exchanges) = (stage.agents.borrow(), stage.exchanges.borrow());
    let keeps_partial = agents.first().is_some_and(|agent| agent.is_top && agent.keeps_partial);
    let last = exchanges.iter().rfind(|exchange| exchange.actor == episode.actor);
    for record in written.iter().filter(|record| record.is_partial()) {
        ensure!(keeps_partial && record.lane.is_empty(), "{} is partial, without keepPartial", record.id);
        ensure!(
            status.is_none_or(|status| status == "aborted"),
            "{} is partial, without an abort",
            record.id
        );
        let text = record.message.text();
        let is_start = !text.is_empty() && last.is_some_and(|exchange| exchange.text.starts_with(text));
        ensure!(is_start, "the partial reply {text:?} is not how the last reply began");
        ensure!(record.message.tool_calls.is_empty(), "the partial reply {} has calls", record.id);
        stage.count(Seen::PartialKept);
    }
    // The text of an attempt that failed is void.
    if keeps_partial && status == Some("aborted") && last.is_some_and(|exchange| exchange.is_whole) {
        let is_about_text = |event: &&Event| matches!(event.kind, "text_delta" | "retry" | "message");
        let last_told = events.iter().filter(|event| event.depth == 0).rfind(is_about_text);
        ensure!(last_told.is_none_or(|event| event.kind != "text_delta"), "text that was shown is not kept");
    }
    Ok(())
}
