//! Plays one seed: some tabs take turns on their conversations, polled in an order that the dice choose.

mod edits;
mod episode;
mod intent;
mod tab;

pub use episode::Episode;

use std::rc::Rc;

use crate::checks::{Check, conduct, durability};
use crate::faulty::Store;
use crate::generate::Program;
use crate::stage::Stage;
use tab::Tab;

/// Far more than any seed needs, unless a run never ends.
const MOST_TICKS: usize = 50_000;

pub fn play(stage: &Rc<Stage>) {
    stage.note(|| format!("{:?}", stage.weather));
    let program = Program::generate(stage);
    let store = stage.chance(75).then(|| Store::new(stage.chance(50)));
    let mut tabs = vec![Tab::new(stage, 0, store.clone())];
    if store.is_some() && stage.chance(18) {
        tabs.push(Tab::new(stage, 0, store.clone()));
    }
    // Another conversation, which shares only the models and their limits.
    if stage.chance(12) {
        tabs.push(Tab::new(stage, stage.next_conversation(), None));
    }

    for _ in 0..MOST_TICKS {
        let first = stage.index(tabs.len());
        tabs.rotate_left(first);
        let mut forks = Vec::new();
        tabs.retain_mut(|tab| {
            forks.extend(tab.fork());
            tab.advance(&program)
        });
        tabs.append(&mut forks);
        if tabs.is_empty() {
            program.servers.iter().for_each(|server| conduct::check_server(stage, server));
            if let Some(store) = &store {
                durability::open(stage, store);
            }
            return;
        }
        stage.world.advance();
    }
    stage.fail(Check::Conduct, "a run never ended".into());
}
