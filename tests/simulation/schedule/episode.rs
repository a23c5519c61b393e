//! One run or save, with all that was seen of it from outside.

use std::rc::Rc;

use agentfold::Code;
use serde_json::Value;

use crate::faulty::Link;
use crate::marks::Marks;
use crate::sim::Run;
use crate::stage::{Actor, Stage};
use crate::tally::Seen;

pub struct Episode {
    pub run: Run,
    pub actor: Actor,
    pub is_save: bool,
    pub link: Option<Rc<Link>>,
    /// The run's own scope, which covers what steers it.
    pub scope: Marks,
    /// The context's JSON before, if it had been changed outside a run and not stored since.
    pub unsaved: Option<String>,
    /// Its JSON at the end.
    pub after: String,
    /// How many records the context had, and how many of them the store had confirmed.
    pub length_before: usize,
    pub stored_before: usize,
    pub events: Vec<Value>,
    /// What `steer` accepted.
    pub steered: Vec<String>,
    /// `None` until it ends, and if it fails.
    pub result: Option<Value>,
}

impl Episode {
    /// Polls once, perhaps after an abort or a steer. Gives whether the run has ended.
    pub fn poll(&mut self, stage: &Stage) -> bool {
        if !self.is_save {
            self.meddle(stage);
        }
        let has_ended = self.run.poll();
        for event in self.run.take_events() {
            stage.note(|| format!("event {event}"));
            self.events.push(event);
        }
        if has_ended {
            self.after = self.run.context.borrow().to_json();
            self.result = self.failure().is_none().then(|| self.run.result());
            stage.note(|| match &self.result {
                Some(result) => format!("ends with {result}"),
                None => format!("fails with {}: {}", self.run.error().code, self.run.error()),
            });
        }
        has_ended
    }

    /// `None` until it ends, and if it fails.
    pub fn status(&self) -> Option<&str> {
        self.result.as_ref()?["status"].as_str()
    }

    pub fn failure(&self) -> Option<Code> {
        self.run.failure().map(|error| error.code)
    }

    pub fn has_begun(&self) -> bool {
        self.run.context.borrow().next_position() > self.length_before
    }

    /// A pause that could not be stored leaves no trace in the context.
    pub fn may_have_paused(&self) -> bool {
        !self.is_all_kept() || !self.run.context.borrow().pending().is_empty()
    }

    /// Whether no write failed, which would have taken the context back.
    pub fn is_all_kept(&self) -> bool {
        self.link.as_ref().is_none_or(|link| !link.is_in_doubt.get())
    }

    fn meddle(&mut self, stage: &Stage) {
        if stage.happens(stage.weather.abort, Seen::Abort) {
            self.run.abort();
        }
        if self.steered.len() < 2 && stage.chance(stage.weather.steer) {
            let text = format!("steer {} of run {}{}.", self.steered.len(), self.actor.run, self.scope);
            if self.run.steer(&text) {
                stage.count(Seen::Steer);
                self.steered.push(text);
            }
        }
    }
}
