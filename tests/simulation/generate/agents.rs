//! An agent's options: its chain, tools, limits and folding.

use serde_json::{Value, json};

use super::{DEEPEST, Generator};
use crate::faulty::{ANSWER_IN_JSON, ANSWER_WITH_KEY, Approval, Clearance, RESTRICTED, Tool, function};
use crate::marks::Marks;
use crate::stage::{Agent, Stage};
use crate::tally::Seen;

const PARAMETERS: &str = r#"{"type":"object","properties":{"input":{"type":"string"}},"required":["input"]}"#;
const OUTPUT: &str = r#"{"type":"object","required":["note"]}"#;

/// What an agent's answer is.
#[derive(Clone, Copy, PartialEq)]
pub enum Manner {
    Text,
    Json,
    /// That of a workflow's branch.
    Key,
}

impl Manner {
    pub fn any(stage: &Stage) -> Self {
        if stage.chance(12) { Self::Json } else { Self::Text }
    }

    fn instruction(self) -> &'static str {
        match self {
            Self::Text => "",
            Self::Json => ANSWER_IN_JSON,
            Self::Key => ANSWER_WITH_KEY,
        }
    }
}

impl Generator<'_> {
    pub(super) fn agent(&self, depth: u64, manner: Manner) -> Value {
        let stage = self.stage;
        let (scope, max_steps) = (Marks::maybe_one(stage, 12), stage.roll(1..=4));
        let (number, keeps_partial) = (stage.agents.borrow().len(), stage.chance(70));
        stage.agents.borrow_mut().push(Agent {
            is_top: depth == 0,
            overlaps_itself: false,
            max_steps: max_steps as usize,
            keeps_partial,
            usage_hooks: Vec::new(),
            secrets: String::new(),
        });
        self.agent_scopes.set(self.agent_scopes.get().and(scope));
        let mut agent = json!({
            "system": format!("You are agent {number}{scope}. {}", manner.instruction()),
            "scope": scope.label(),
            "maxSteps": max_steps,
            "keepPartial": keeps_partial.then_some(true),
            "timeouts": { "firstByteMs": 12, "idleMs": 12 },
            "retry": { "attempts": stage.roll(1..=3), "initialMs": 2 },
        });
        agent["model"] = self.chain();
        let hooks_above = self.usage_hooks.borrow().len();
        if stage.chance(if depth == 0 { 35 } else { 50 }) {
            agent["hooks"] = self.hooks(number);
        }
        stage.agents.borrow_mut()[number].usage_hooks = self.usage_hooks.borrow().clone();
        let tool_count = if depth == 0 { stage.roll(1..=3) } else { stage.roll(0..=2) };
        agent["tools"] = (0..tool_count).map(|_| self.tool(depth)).collect();
        self.usage_hooks.borrow_mut().truncate(hooks_above);
        if manner == Manner::Json {
            agent["output"] = json!({ "json": OUTPUT });
        }
        if stage.chance(15) {
            agent["scheduling"] = "serial".into();
        }
        if stage.chance(30) {
            agent["fold"] = self.fold();
            agent["roles"]["summary"] = self.chain();
        }
        without_nulls(agent)
    }

    fn tool(&self, depth: u64) -> Value {
        let stage = self.stage;
        let outer_scopes = self.agent_scopes.take();
        let child = (depth < DEEPEST && stage.chance(18)).then(|| self.child(depth + 1));
        let tool = Tool {
            approval: *stage.pick(&[Approval::Never, Approval::Never, Approval::Always, Approval::EvenCalls]),
            is_idempotent: stage.chance(30),
            is_serial: stage.chance(15),
            scope: Marks::maybe_one(stage, 30),
            child_scopes: self.agent_scopes.replace(outer_scopes),
            clearance: stage.chance(35).then(|| clearance(stage)),
        };
        let number = stage.tools.borrow().len();
        stage.tools.borrow_mut().push(tool);
        let kind = if tool.clearance.is_some() { RESTRICTED } else { "tool" };
        let mut options = json!({
            // Whoever supplies a result marks it with what its tool's name says.
            "name": format!("{kind}{number}_{}", tool.scope.label().unwrap_or("open")),
            "parameters": { "json": PARAMETERS },
            "idempotent": tool.is_idempotent,
            "serial": tool.is_serial,
            "scope": tool.scope.label(),
            "allowScopes": tool.clearance.map(|clearance| clearance.allowed.labels()),
            "ifNotCleared": tool.clearance.and_then(|clearance| if_not_cleared(stage, clearance)),
            "timeoutMs": stage.chance(40).then(|| stage.roll(5..=30)),
            "needsApproval": tool.needs_approval(stage),
        });
        if let Some(child) = child {
            options["$child"] = child;
        } else if stage.chance(88) {
            options["execute"] = tool.execute(stage);
        }
        without_nulls(options)
    }

    fn child(&self, depth: u64) -> Value {
        let (kind, seen, definition) = if self.stage.chance(25) {
            ("workflow", Seen::WorkflowAsTool, self.workflow(depth))
        } else {
            ("agent", Seen::SubAgent, self.agent(depth, Manner::any(self.stage)))
        };
        let options = Value::from_iter([(kind, definition)]);
        let stage = self.stage.clone();
        self.stage.world.hook(move |_| {
            stage.count(seen);
            options.clone()
        })
    }

    fn fold(&self) -> Value {
        let stage = self.stage;
        let summarize = stage.chance(35).then(|| {
            function(stage, |stage, seen| {
                stage.count(Seen::OwnSummary);
                format!("summary{}", Marks::found_in(seen)).into()
            })
        });
        json!({
            "atTokens": stage.chance(80).then(|| stage.roll(20..=150)),
            "keepSteps": stage.roll(0..=1),
            "maxResultChars": stage.chance(50).then(|| stage.roll(10..=80)),
            "unfoldTool": stage.chance(60),
            "summarize": summarize,
        })
    }
}

/// Few tools are cleared for what may hold an injection.
fn clearance(stage: &Stage) -> Clearance {
    let refused = if stage.chance(80) { Marks::INJECTION } else { Marks::default() };
    Clearance { allowed: Marks::any(stage).without(refused), asks: stage.chance(50) }
}

fn if_not_cleared(stage: &Stage, clearance: Clearance) -> Option<&'static str> {
    if clearance.asks { Some("ask") } else { stage.chance(50).then_some("deny") }
}

/// An option that is left out means the same, and the core need not read it at each run.
fn without_nulls(mut options: Value) -> Value {
    options.as_object_mut().unwrap().retain(|_, value| !value.is_null());
    options
}
