//! What is read from the end of a log tells the same as the whole log.

use agentfold::internals::history::{ExcerptReader, Extent, History, Phase, Shown, ShownKind};
use agentfold::internals::json;

use super::{Verdict, ensure};
use crate::stage::Stage;
use crate::tally::Seen;

pub fn check(stage: &Stage, log: &[String], whole: &History) -> Verdict {
    let excerpt = read(log, Extent::Run, None)?;
    stage.count_if(excerpt.has_gaps(), Seen::Excerpt);
    same("a run", for_a_run(&excerpt), for_a_run(whole))?;
    same("the last run", last_run(&excerpt), last_run(whole))?;

    let mut shown = Vec::new();
    let mut head = None;
    loop {
        let page = read(log, Extent::Page(1), head.as_deref())?;
        // Messages that were added after a run's end can make a page by themselves.
        let is_open = |history: &History| history.branch().progress().phase != Phase::Ended;
        if head.is_none() && (is_open(whole) || is_open(&page)) {
            same("the last page", last_run(&page), last_run(whole))?;
        }
        page.transcript().iter().try_for_each(|shown| check_edit(log, whole, shown))?;
        shown.splice(..0, page.transcript().iter().map(describe));
        let Some(above) = page.page_above() else { break };
        stage.count(Seen::PageAbove);
        head = Some(above.to_string());
    }
    same("the pages", shown, whole.transcript().iter().map(describe).collect())
}

fn read(log: &[String], extent: Extent, head: Option<&str>) -> Result<History, String> {
    let read = || {
        let mut reader = ExcerptReader::new(log.len(), extent, head)?;
        while let Some(position) = reader.next_position() {
            reader.add(&log[position])?;
        }
        reader.finish()
    };
    read().map_err(|error| format!("an excerpt does not open: {error}"))
}

fn same(what: &str, excerpt: Vec<String>, whole: Vec<String>) -> Verdict {
    ensure!(excerpt == whole, "for {what}, an excerpt has {excerpt:#?}, but the whole log has {whole:#?}");
    Ok(())
}

/// An edit runs on what the model saw before the question.
fn check_edit(log: &[String], whole: &History, shown: &Shown) -> Verdict {
    let ShownKind::Question { before, .. } = &shown.kind else { return Ok(()) };
    let mut restored = whole.fork();
    restored.restore(before).map_err(|error| error.to_string())?;
    same("an edit", for_a_run(&read(log, Extent::Run, Some(before))?), for_a_run(&restored))
}

fn for_a_run(history: &History) -> Vec<String> {
    let branch = history.branch();
    let foldable: Vec<_> = branch.foldable(1, usize::MAX).iter().map(|entry| entry.id).collect();
    let mut imported: Vec<_> =
        branch.imported_results().iter().map(|it| format!("{} {:?}", it.tool, it.scopes.labels())).collect();
    imported.sort();
    imported.dedup();
    vec![
        history.head_id(),
        json::encode(branch.messages().as_slice()),
        json::encode(branch.steering().as_slice()),
        format!("{foldable:?} {imported:?} {:?}", branch.reported_tokens()),
        format!("{} {} {}", branch.needs_view(), branch.ends_in_answer(), history.is_interrupted()),
    ]
}

fn last_run(history: &History) -> Vec<String> {
    let progress = history.branch().progress();
    let pending: Vec<_> = history.pending().into_iter().map(|(_, pending)| pending).collect();
    vec![
        json::encode(pending.as_slice()),
        json::encode(progress.ending),
        json::encode(history.spending(&Default::default(), progress.start_position).reported),
        format!("{} {:?} {}", progress.steps, progress.start.scopes.labels(), history.is_interrupted()),
    ]
}

fn describe(shown: &Shown) -> String {
    let said = match &shown.kind {
        ShownKind::Question { content, .. } => json::encode(*content),
        ShownKind::Step { reply, calls, .. } => {
            let results: Vec<_> = calls.iter().map(|call| json::encode(call.result)).collect();
            format!("{} {results:?}", reply.text)
        }
    };
    format!("{} {said} {} {}", shown.id, json::encode(shown.ending), json::encode(shown.usage))
}
