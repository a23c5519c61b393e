//! The events and the result tell of the same replies, results and folds as the records that the run wrote.

use crate::checks::{Verdict, ensure};
use crate::events::Event;
use crate::history::{History, Record};
use crate::schedule::Episode;
use crate::stage::Stage;
use crate::tally::Seen;

#[derive(Debug, PartialEq)]
enum Fact<'a> {
    Reply(&'a str),
    Result { call_id: &'a str, is_error: bool },
    Fold(&'a str),
}

pub fn check(stage: &Stage, episode: &Episode, history: &History, events: &[Event]) -> Verdict {
    let written = history.run_since(episode.length_before);
    let recorded: Vec<_> =
        written.iter().filter_map(|it| Some((history.child_in(it.lane), recorded_fact(it)?))).collect();
    let told: Vec<_> = events.iter().filter_map(|event| Some((event.child, told_fact(event)?))).collect();
    let agrees = if episode.is_all_kept() { told == recorded } else { told.starts_with(&recorded) };
    ensure!(agrees, "the events tell of {told:?}, but the history of {recorded:?}");

    for record in &written {
        stage.count_if(record.kind == "shortened", Seen::Shortened);
        let Some(request) = record.request() else { continue };
        let exchange = &stage.exchanges.borrow()[request];
        ensure!(exchange.is_whole, "reply {request} failed, but is in the history");
        let text = record.message.text();
        ensure!(text == exchange.text, "reply {request} is kept as {text:?}, not as {:?}", exchange.text);
        ensure!(
            exchange.tokens() == record.reported_tokens(),
            "reply {request} has other usage than it reported"
        );
    }
    if written.is_empty() || !episode.is_all_kept() {
        return Ok(());
    }
    let ends =
        written.iter().filter(|record| record.is_main("run_end") || record.is_main("run_pause")).count();
    ensure!(ends == 1, "the history has {ends} ends of the run");
    check_result(episode, &history.last_run())
}

fn check_result(episode: &Episode, records: &[&Record]) -> Verdict {
    let Some(result) = &episode.result else { return Ok(()) };
    let tokens: u64 = records.iter().map(|record| record.reported_tokens()).sum();
    let usage = &result["usage"];
    let claimed = usage["input"].as_u64().unwrap() + usage["output"].as_u64().unwrap();
    ensure!(claimed == tokens, "the result has {claimed} tokens, but the history {tokens}");

    let replies: Vec<_> = records.iter().filter(|it| it.lane.is_empty() && it.turn.is_some()).collect();
    if let Some(last) = replies.last() {
        ensure!(result["steps"] == replies.len(), "{result} is of {} steps", replies.len());
        ensure!(result["text"] == last.message.text(), "{result} is not of the last reply");
    }
    Ok(())
}

fn recorded_fact<'a>(record: &'a Record) -> Option<Fact<'a>> {
    let message = &record.message;
    if record.kind == "fold" {
        Some(Fact::Fold(record.id))
    } else if message.role == "tool" {
        Some(Fact::Result { call_id: message.tool_call_id, is_error: message.is_error })
    } else {
        record.turn.as_ref().map(|_| Fact::Reply(message.text()))
    }
}

fn told_fact<'a>(event: &Event<'a>) -> Option<Fact<'a>> {
    match event.kind {
        "message" => Some(Fact::Reply(event.text("content"))),
        "tool_result" => {
            Some(Fact::Result { call_id: event.text("id"), is_error: event.fields["isError"] == true })
        }
        "fold" => Some(Fact::Fold(event.text("id"))),
        _ => None,
    }
}
