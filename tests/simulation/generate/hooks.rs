//! Hooks. Those that write text keep the marks of what they read, and give it no label.

use serde_json::{Value, json};

use super::Generator;
use crate::checks::effects::is_denied_by_hook;
use crate::faulty::function;
use crate::marks::{Marks, number_after};
use crate::stage::Stage;
use crate::tally::Seen;

impl Generator<'_> {
    pub(super) fn hooks(&self) -> Value {
        let stage = self.stage;
        let model = self.chain();
        let hooks = [
            ("beforeRun", function(stage, before_run)),
            ("beforeStep", function(stage, move |stage, _| before_step(stage, &model))),
            ("beforeTool", function(stage, before_tool)),
            ("afterTool", function(stage, after_tool)),
            ("afterRun", function(stage, |_, _| Value::Null)),
        ];
        hooks.into_iter().filter(|_| stage.chance(50)).collect()
    }
}

fn before_run(stage: &Stage, seen: &str) -> Value {
    if !stage.happens(50, Seen::HookRewritesInput) {
        return Value::Null;
    }
    json!({ "messages": [{ "role": "user", "content": format!("rewritten{}", Marks::found_in(seen)) }] })
}

fn before_step(stage: &Stage, model: &Value) -> Value {
    if stage.happens(8, Seen::HookStops) {
        json!({ "stop": true })
    } else if stage.happens(40, Seen::HookChoosesModel) {
        json!({ "model": model })
    } else {
        Value::Null
    }
}

fn before_tool(stage: &Stage, seen: &str) -> Value {
    // A call to `unfold` has no number.
    let Some(call) = number_after("call ", seen) else { return Value::Null };
    let marks = Marks::found_in(seen);
    if is_denied_by_hook(stage, call) {
        json!({ "deny": format!("not allowed{marks}") })
    } else if stage.happens(50, Seen::HookEditsArgs) {
        // Different each time, so that a second pass after an approval would show.
        json!({ "args": { "input": format!("call {call}{marks} edit {}", stage.roll(0..=999)) } })
    } else {
        Value::Null
    }
}

fn after_tool(stage: &Stage, seen: &str) -> Value {
    if !stage.happens(50, Seen::HookRewritesResult) {
        return Value::Null;
    }
    json!({ "result": { "value": format!("rewritten{}", Marks::found_in(seen)) } })
}
