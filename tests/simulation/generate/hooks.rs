//! Hooks. Those that write text keep the marks of what they read, and label only the marks that they add.

use serde_json::{Map, Value, json};

use super::Generator;
use crate::checks::effects::is_denied_by_hook;
use crate::checks::guardrails::{self, ASIDE, RISKY, SECRETS};
use crate::checks::injection;
use crate::faulty::{after_run, function, transform, usage_hook};
use crate::marks::{Marks, child_input, number_after};
use crate::sim::with;
use crate::stage::Stage;
use crate::tally::Seen;

/// So few that a parent and its child often have the same.
const USAGE_HOOKS: usize = 3;

impl Generator<'_> {
    /// One set or an array of two, for the agent with this number.
    pub(super) fn hooks(&self, agent: usize) -> Value {
        let first = self.hook_set(agent, &Value::Null);
        if self.stage.chance(60) {
            return first;
        }
        self.stage.count(Seen::HookArray);
        let second = self.hook_set(agent, &first);
        json!([first, second])
    }

    /// It also applies to each agent that is generated below the current one.
    pub(super) fn usage_hook(&self) -> Value {
        let number = self.stage.index(USAGE_HOOKS);
        self.usage_hooks.borrow_mut().push(number);
        usage_hook(self.stage, number)
    }

    fn hook_set(&self, agent: usize, earlier: &Value) -> Value {
        let stage = self.stage;
        let model = self.chain();
        let follows = |name| earlier.get(name).is_some();
        let (is_later_run, is_later_tool) = (follows("beforeRun"), follows("beforeTool"));
        let hooks = [
            ("beforeRun", function(stage, move |stage, seen| before_run(stage, seen, agent, is_later_run))),
            ("beforeStep", function(stage, move |stage, _| before_step(stage, &model))),
            ("beforeTool", function(stage, move |stage, seen| before_tool(stage, seen, is_later_tool))),
            ("afterTool", function(stage, after_tool)),
            ("afterRun", after_run(stage)),
        ];
        let chosen = hooks.into_iter().filter(|_| stage.chance(50));
        let mut set: Map<_, _> = chosen.map(|(name, hook)| (name.to_owned(), hook)).collect();
        if stage.chance(40) {
            let secret = SECRETS[usize::from(follows("transformText"))];
            stage.agents.borrow_mut()[agent].secrets.push(secret);
            set.insert("transformText".into(), transform(stage, secret));
        }
        if stage.chance(50) { with(set.into(), self.usage_hook()) } else { set.into() }
    }
}

/// `is_later` says that an earlier set has this hook too.
fn before_run(stage: &Stage, seen: &str, agent: usize, is_later: bool) -> Value {
    child_input(seen).into_iter().for_each(|input| injection::check_use(stage, input, injection::Use::Child));
    let (marks, name) = (Marks::found_in(seen), guardrails::name_of_input(seen));
    if guardrails::is_blocked_by_hook(stage, agent, name) {
        guardrails::check_chain_end(stage, is_later, seen);
        json!({ "block": format!("blocked{marks}") })
    } else if stage.happens(50, Seen::HookRewritesInput) {
        let name = name.map(|name| name.to_string()).unwrap_or_default();
        let added = Marks::maybe_one(stage, 30);
        stage.count_if(!added.is_empty(), Seen::HookLabelsInput);
        injection::enter(stage, added);
        let content = format!("rewritten {name}{}", marks.and(added));
        json!({ "messages": [{ "role": "user", "content": content, "scopes": added.labels() }] })
    } else {
        Value::Null
    }
}

fn before_step(stage: &Stage, model: &Value) -> Value {
    if stage.happens(8, Seen::HookStops) {
        return json!({ "stop": true });
    }
    let mut change = json!({});
    if stage.happens(40, Seen::HookChoosesModel) {
        change["model"] = model.clone();
    }
    if stage.chance(40) {
        let marks = Marks::maybe_one(stage, 60);
        stage.count_if(!marks.is_empty(), Seen::LabelledExtraMessage);
        injection::enter(stage, marks);
        let message =
            json!({ "role": "user", "content": format!("{ASIDE}{marks}"), "scopes": marks.labels() });
        change["extraMessages"] = json!([message]);
    }
    change
}

/// The first of two denies the risky arguments that the second may make.
fn before_tool(stage: &Stage, seen: &str, is_later: bool) -> Value {
    // A call to `unfold` has no number.
    let Some(call) = number_after("call ", seen) else { return Value::Null };
    let marks = Marks::found_in(seen);
    if is_denied_by_hook(stage, call) {
        guardrails::check_chain_end(stage, is_later, seen);
        json!({ "deny": format!("not allowed{marks}") })
    } else if seen.contains(RISKY) {
        stage.count(Seen::EarlierHookDenies);
        json!({ "deny": format!("too risky{marks}") })
    } else if stage.happens(50, Seen::HookEditsArgs) {
        let risk = if is_later && stage.chance(50) { RISKY } else { "" };
        // Different each time, so that a second pass after an approval would show.
        json!({ "args": { "input": format!("call {call}{marks} edit {}{risk}", stage.roll(0..=999)) } })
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
