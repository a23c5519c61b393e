//! An agent's options: its chain, tools, limits and folding.

use serde_json::{Value, json};

use super::{DEEPEST, Generator};
use crate::faulty::{ANSWER_IN_JSON, ANSWER_WITH_KEY, Approval, Tool, function};
use crate::marks::Marks;
use crate::stage::Stage;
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
        let number = stage.step_limits.borrow().len();
        stage.step_limits.borrow_mut().push(max_steps as usize);
        let mut agent = json!({
            "system": format!("You are agent {number}{scope}. {}", manner.instruction()),
            "scope": scope.label(),
            "maxSteps": max_steps,
            "timeouts": { "firstByteMs": 12, "idleMs": 12 },
            "retry": { "attempts": stage.roll(1..=3), "initialMs": 2 },
        });
        agent["model"] = self.chain();
        let tool_count = if depth == 0 { stage.roll(1..=3) } else { stage.roll(0..=2) };
        agent["tools"] = (0..tool_count).map(|index| self.tool(index, depth)).collect();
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
        if stage.chance(35) {
            agent["hooks"] = self.hooks();
        }
        without_nulls(agent)
    }

    fn tool(&self, index: u64, depth: u64) -> Value {
        let stage = self.stage;
        let tool = Tool {
            approval: *stage.pick(&[Approval::Never, Approval::Never, Approval::Always, Approval::EvenCalls]),
            is_idempotent: stage.chance(30),
            is_serial: stage.chance(15),
            scope: Marks::maybe_one(stage, 25),
        };
        let mut options = json!({
            // Whoever supplies a result marks it with what its tool's name says.
            "name": format!("tool{index}_{}", tool.scope.label().unwrap_or("open")),
            "parameters": { "json": PARAMETERS },
            "idempotent": tool.is_idempotent,
            "serial": tool.is_serial,
            "scope": tool.scope.label(),
            "timeoutMs": stage.chance(40).then(|| stage.roll(5..=30)),
            "needsApproval": tool.needs_approval(stage),
        });
        if depth < DEEPEST && stage.chance(18) {
            options["$child"] = self.child(depth + 1);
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

/// An option that is left out means the same, and the core need not read it at each run.
fn without_nulls(mut options: Value) -> Value {
    options.as_object_mut().unwrap().retain(|_, value| !value.is_null());
    options
}
