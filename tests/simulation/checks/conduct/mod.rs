//! 5. Limits hold, every slot comes back, and a run ends once, with events that agree with its history.

mod agreement;
mod ending;
mod events;
mod limits;
mod partial;
mod replay;

use super::Check;
use crate::events::flatten;
use crate::faulty::Server;
use crate::generate::Program;
use crate::history::History;
use crate::schedule::Episode;
use crate::stage::Stage;

/// After a run that was not cut off by a crash.
pub fn check_run(stage: &Stage, program: &Program, episode: &Episode) {
    let history = History::read(&episode.after);
    let events = flatten(&episode.events);
    events.iter().for_each(|event| events::count(stage, event));
    let verdicts = [
        ending::check(stage, episode),
        ending::check_stored(stage, episode, &history),
        partial::check(stage, episode, &history, &events),
        replay::check(stage, episode, &history, &events),
        events::check_order(episode, &events),
        agreement::check(stage, episode, &history, &events),
        limits::check_steps(stage, &history),
        limits::check_budget(stage, program, episode, &history),
    ];
    verdicts.into_iter().for_each(|verdict| Check::Conduct.judge(stage, verdict));
}

/// After the last run.
pub fn check_server(stage: &Stage, server: &Server) {
    Check::Conduct.judge(stage, limits::check_server(stage, server));
}
