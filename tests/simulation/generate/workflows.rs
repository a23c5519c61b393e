//! The five arrangements, over agents and functions.

use serde_json::{Value, json};

use super::agents::Manner;
use super::{DEEPEST, Generator};
use crate::checks::injection;
use crate::faulty::{BRANCH_KEYS, function};
use crate::marks::Marks;
use crate::tally::Seen;

impl Generator<'_> {
    pub(super) fn workflow(&self, depth: u64) -> Value {
        let kind = *self.stage.pick(&[Seen::Sequence, Seen::Parallel, Seen::Branch, Seen::Loop, Seen::Map]);
        let step = || self.step(depth + 1, kind);
        let keyed_steps = || Value::from_iter(BRANCH_KEYS.map(|key| (key, step())));
        match kind {
            Seen::Sequence => Value::from_iter([("sequence", vec![step(), step()])]),
            Seen::Parallel => Value::from_iter([("parallel", keyed_steps())]),
            Seen::Branch => Value::from_iter([("branch", keyed_steps()), ("choose", self.chooser())]),
            Seen::Map => {
                let list = function(self.stage, |stage, seen| {
                    let argument: Value = serde_json::from_str(seen).unwrap();
                    (0..stage.roll(0..=3)).map(|_| argument["input"].clone()).collect()
                });
                let (concurrency, collects) = (self.stage.roll(1..=2), self.stage.chance(50));
                let earlier_agents = self.stage.agents.borrow().len();
                let map = json!({ "map": step(), "concurrency": concurrency, "collects": collects });
                for agent in &mut self.stage.agents.borrow_mut()[earlier_agents..] {
                    agent.overlaps_itself |= concurrency > 1;
                }
                json!({ "sequence": [{ "function": list }, map] })
            }
            _ => {
                let until = function(self.stage, |stage, _| stage.chance(40).into());
                let options = json!({ "until": until, "maxRounds": self.stage.roll(1..=3) });
                Value::from_iter([("loop", step()), ("options", options)])
            }
        }
    }

    /// A function counts its `arrangement` when it runs.
    fn step(&self, depth: u64, arrangement: Seen) -> Value {
        if depth < DEEPEST && self.stage.chance(20) {
            return self.workflow(depth);
        }
        if self.stage.chance(60) {
            return Value::from_iter([("agent", self.agent(depth, Manner::any(self.stage)))]);
        }
        let body = function(self.stage, move |stage, seen| {
            stage.count(arrangement);
            let argument: Value = serde_json::from_str(seen).unwrap();
            if let Some(input) = argument["input"].as_str().filter(|input| input.starts_with("call ")) {
                injection::check_use(stage, input, injection::Use::Child);
            }
            format!("made{}", Marks::found_in(seen)).into()
        });
        json!({ "function": body })
    }

    fn chooser(&self) -> Value {
        if self.stage.chance(50) {
            return Value::from_iter([("agent", self.agent(DEEPEST, Manner::Key))]);
        }
        json!({ "function": function(self.stage, |stage, _| json!(stage.pick(&BRANCH_KEYS))) })
    }
}
