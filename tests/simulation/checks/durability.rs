//! 4. A history always reopens, nothing that the store confirmed is lost, and a reload equals the live context.

use agentfold::Code;
use agentfold::internals::history::History;
use agentfold::internals::json;

use super::{Check, Verdict, ensure, excerpts};
use crate::faulty::Store;
use crate::schedule::Episode;
use crate::stage::Stage;
use crate::tally::Seen;

/// Loads the whole log, as a new process would. `None` if that fails.
pub fn open(stage: &Stage, store: &Store) -> Option<History> {
    let loaded = load(&store.log.borrow()).and_then(|mut context| {
        if let Some(torn) = store.torn_record.take() {
            let code = context.load_record(&torn).err().map(|error| error.code());
            ensure!(code == Some(Code::Store), "the torn record {torn} gave {code:?}");
        }
        Ok(context)
    });
    loaded.map_err(|problem| stage.fail(Check::Durability, problem)).ok()
}

/// Carries a context over to a new process, through its JSON. `None` if that fails.
pub fn round_trip(stage: &Stage, live: &History) -> Option<History> {
    let saved = live.to_json();
    let loaded = History::from_json(&saved).map_err(|error| format!("toJSON cannot be read back: {error}"));
    let checked = loaded.and_then(|copy| compare(live, &saved, &copy).map(|()| copy));
    checked.map_err(|problem| stage.fail(Check::Durability, problem)).ok()
}

/// After a run or a save that was not cut off by a crash.
pub fn check(stage: &Stage, episode: &Episode) {
    round_trip(stage, &episode.run.context.borrow());
    Check::Durability.judge(stage, check_stored(stage, episode));
}

fn check_stored(stage: &Stage, episode: &Episode) -> Verdict {
    let Some(link) = &episode.link else { return Ok(()) };
    let (log, failure) = (link.store.log.borrow(), episode.failure());
    let is_reported = matches!(failure, Some(Code::Store | Code::ContextBusy));
    ensure!(
        is_reported || !link.is_in_doubt.get(),
        "a write was not confirmed, but the run gave {failure:?}"
    );

    let confirmed = link.confirmed.get().unwrap_or(episode.stored_before);
    let has_written = confirmed > episode.stored_before;
    let is_saved = has_written || (episode.is_save && failure.is_none());
    if let Some(before) = episode.unsaved.as_ref().filter(|_| !is_saved) {
        stage.count_if(!link.is_in_doubt.get(), Seen::UnsavedRefusal);
        ensure!(episode.after == *before, "the context changed, though nothing was stored");
        return Ok(());
    }
    if has_written && !episode.is_save {
        let is_start =
            |record: &String| record.contains(r#""run_start""#) || record.contains(r#""run_resume""#);
        ensure!(log[episode.stored_before..confirmed].iter().any(is_start), "a run that never began wrote");
    }
    let stored: Vec<_> =
        log[..confirmed].iter().map(|text| text.replacen(r#""version":1,"#, "", 1)).collect();
    let records = format!(r#""records":[{}]}}"#, stored.join(","));
    ensure!(
        episode.after.ends_with(&records),
        "the store confirmed {records}, but memory has {}",
        episode.after
    );
    let reloaded = load(&log[..confirmed])?;
    compare(&episode.run.context.borrow(), &episode.after, &reloaded)?;
    excerpts::check(stage, &log[..confirmed], &reloaded)
}

fn load(records: &[String]) -> Result<History, String> {
    let mut context = History::default();
    for record in records {
        context.load_record(record).map_err(|error| format!("the log does not open: {error}"))?;
    }
    Ok(context)
}

fn compare(live: &History, live_json: &str, reloaded: &History) -> Verdict {
    let reloaded_json = reloaded.to_json();
    ensure!(reloaded_json == live_json, "a reload has {reloaded_json}, but memory has {live_json}");
    let (live, reloaded) = (view(live), view(reloaded));
    ensure!(live == reloaded, "a reload shows {reloaded:?}, but memory shows {live:?}");
    Ok(())
}

/// What a caller can read, which would differ if both sides left the same thing out of their records.
fn view(context: &History) -> (String, String, String, bool) {
    let branch = context.branch();
    let pending: Vec<_> = context.pending().into_iter().map(|(_, pending)| pending).collect();
    (
        json::encode(branch.messages().as_slice()),
        json::encode(pending.as_slice()),
        json::encode(context.spending(&Default::default(), 0).reported),
        context.is_interrupted(),
    )
}
