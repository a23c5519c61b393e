//! What a user asks of the next run: new input, or to resume with answers for what waits.

use agentfold::Pending;
use agentfold::internals::history::History;
use serde_json::{Value, json};

use crate::checks::injection;
use crate::marks::Marks;
use crate::media;
use crate::stage::Stage;
use crate::tally::Seen;

pub struct Intent {
    /// `{ input }` or `{ resume }`.
    pub how: Value,
    /// A pending id among the answers that has been used.
    pub reused_id: Option<String>,
}

#[derive(Default)]
pub struct User {
    /// The pending ids that the latest run was given decisions for.
    decided: Vec<String>,
    /// Those of runs that took them.
    used: Vec<String>,
}

impl User {
    /// The latest run began, and all that it wrote was kept.
    pub fn confirm(&mut self) {
        self.used.append(&mut self.decided);
    }

    /// `text` is the input if there is to be any.
    pub fn intent(&mut self, stage: &Stage, context: &History, text: &str) -> Intent {
        self.decided.clear();
        let pending: Vec<_> = context.pending().into_iter().map(|(_, pending)| pending).collect();
        let is_paused = !pending.is_empty();
        let is_empty = context.branch().last_message().is_none();
        let resume_chance = if is_paused || context.is_interrupted() { 85 } else { 30 };
        if is_empty || !stage.chance(resume_chance) {
            stage.count_if(is_paused, Seen::InputOverPause);
            return Intent { how: json!({ "input": [labelled_message(stage, text)] }), reused_id: None };
        }

        stage.count_if(is_paused, Seen::ResumeAfterPause);
        stage.count_if(context.is_interrupted(), Seen::ResumeAfterCrash);
        if let Some(id) = self.used.last().filter(|_| stage.happens(30, Seen::ReusedId)) {
            let how = json!({ "resume": { "decisions": { id: true } } });
            return Intent { how, reused_id: Some(id.clone()) };
        }
        let mut answers = json!({});
        for waiting in pending.iter().filter(|_| stage.chance(85)) {
            let (group, answer) = self.answer(stage, waiting);
            answers[group][&waiting.id] = answer;
        }
        Intent { how: json!({ "resume": answers }), reused_id: None }
    }

    fn answer(&mut self, stage: &Stage, pending: &Pending) -> (&'static str, Value) {
        let marks = Marks::found_in(&pending.call.args);
        if !pending.needs_approval {
            stage.count(Seen::SuppliedResult);
            let of_tool = Marks::found_in(&pending.call.name.replace('_', "#"));
            return ("results", json!({ "value": format!("supplied{}", marks.and(of_tool)) }));
        }
        self.decided.push(pending.id.clone());
        if stage.happens(25, Seen::Denial) {
            return ("decisions", json!({ "approved": false, "reason": format!("No{marks}.") }));
        }
        stage.count(Seen::Approval);
        let args: Value = serde_json::from_str(&pending.call.args).unwrap();
        let input = args["input"].as_str().unwrap();
        stage.effects.borrow_mut().approve(&pending.id, input);
        injection::approve(stage, input, pending.scopes.labels());
        ("decisions", true.into())
    }
}

/// Sometimes with a label of its own, and that label's mark.
pub fn labelled_message(stage: &Stage, text: &str) -> Value {
    let marks = Marks::maybe_one(stage, 15);
    injection::enter(stage, marks);
    json!({ "role": "user", "content": media::content(stage, format!("{text}{marks}")), "scopes": marks.labels() })
}
