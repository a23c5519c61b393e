//! The main promise: a model never receives data that it is not cleared for.
//!
//! The property is checked on marked text in what each model received, and not on the labels.

use std::cell::RefCell;
use std::rc::Rc;

use agentfold::Code;
use agentfold::internals::js::Thrown;
use fastrand::Rng;
use serde_json::{Value, json};

use crate::sim::{Ending, Response, World, calls, say, with};

const LABELS: [&str; 3] = ["red", "green", "blue"];

fn mark(label: &str) -> String {
    format!("SECRET-{label}")
}

/// The marks in `text`, which a model or a hook then repeats.
fn marks_in(text: &str) -> String {
    LABELS.map(mark).into_iter().filter(|mark| text.contains(mark)).collect::<Vec<_>>().join(" ")
}

#[derive(Clone)]
struct Scenario {
    world: World,
    random: Rc<RefCell<Rng>>,
    /// How many requests held marked text.
    deliveries: Rc<RefCell<usize>>,
}

impl Scenario {
    fn pick(&self, below: usize) -> usize {
        self.random.borrow_mut().usize(..below)
    }

    fn label(&self) -> Option<&'static str> {
        LABELS.get(self.pick(6)).copied()
    }

    fn receive(&self, clearance: &[&str], request: &str) -> String {
        for label in LABELS.iter().filter(|label| !clearance.contains(label)) {
            assert!(!request.contains(&mark(label)), "a model cleared for {clearance:?} got {request}");
        }
        *self.deliveries.borrow_mut() += usize::from(!marks_in(request).is_empty());
        marks_in(request)
    }

    fn model(&self) -> Value {
        let clearance: Vec<_> = LABELS.into_iter().filter(|_| self.pick(3) > 0).collect();
        let (scenario, traits) = (self.clone(), json!({ "id": "m", "allowScopes": clearance }));
        if self.pick(3) == 0 {
            let method = self.world.function(move |request| {
                let seen = scenario.receive(&clearance, &request.to_string());
                let reply = if request.is_array() { json!([[1.0]]) } else { json!({ "content": seen }) };
                std::future::ready(if scenario.pick(3) == 0 { Err(Thrown::default()) } else { Ok(reply) })
            });
            return with(traits, json!({ "$adapter": { "chat": method, "embed": method } }));
        }
        let provider = self.world.provider_with(move |_, request| {
            let seen = scenario.receive(&clearance, &request.text);
            let tool = LABELS[scenario.pick(3)];
            match scenario.pick(8) {
                0 => Response::error(500, "overloaded"),
                1 => Response::error(401, "who?"),
                2 => say(&seen).cut(1, Ending::Break),
                3 => say(&json!({ "seen": seen }).to_string()),
                4 => say(&seen),
                _ => calls(&[("", tool, &json!({ "note": seen }).to_string())]),
            }
        });
        provider.model_with(traits)
    }

    fn chain(&self) -> Value {
        (0..=self.pick(3)).map(|_| self.model()).collect()
    }

    fn tool(&self, label: &'static str) -> Value {
        let scenario = self.clone();
        let execute = self.world.function(move |_| {
            let thrown = Thrown { message: mark(label), ..Thrown::default() };
            std::future::ready(if scenario.pick(3) == 0 {
                Err(thrown)
            } else {
                Ok(json!({ "value": mark(label) }))
            })
        });
        with(self.world.tool(label), json!({ "scope": label, "execute": execute }))
    }

    /// Hooks that change the model, and that hand back what they saw without its labels.
    fn hooks(&self) -> Value {
        let chain = self.chain();
        let unlabelled = |input: Value| json!({ "messages": [{ "role": "user", "content": marks_in(&input.to_string()) }] });
        let hooks = [
            ("beforeRun", self.world.hook(unlabelled)),
            ("beforeStep", self.world.hook(move |_| json!({ "model": chain }))),
            (
                "afterTool",
                self.world.hook(|input| json!({ "result": { "value": marks_in(&input.to_string()) } })),
            ),
        ];
        hooks.into_iter().filter(|_| self.pick(3) == 0).collect()
    }

    fn agent(&self) -> Value {
        let scope = self.label();
        json!({
            "model": self.chain(),
            "roles": { "tools": self.chain(), "embed": self.chain() },
            "scope": scope,
            "system": scope.map(mark),
            "tools": LABELS.map(|label| self.tool(label)),
            "hooks": self.hooks(),
            "output": (self.pick(2) == 0).then(|| json!({ "json": r#"{"type":"object"}"# })),
            "maxSteps": 4,
        })
    }
}

#[test]
fn over_random_chains_labels_and_failures_no_model_receives_more_than_it_is_cleared_for() {
    let deliveries = Rc::new(RefCell::new(0));
    let mut violations = 0;
    for seed in 0..1_000 {
        println!("seed {seed}");
        let random = Rc::new(RefCell::new(Rng::with_seed(seed)));
        let scenario = Scenario { world: World::new(), random, deliveries: deliveries.clone() };
        let context = scenario.world.context();
        for _ in 0..3 {
            let label = scenario.label();
            let input = json!([{ "role": "user", "content": label.map_or("hi".into(), mark), "scopes": Vec::from_iter(label) }]);
            let run = scenario.world.start(scenario.agent(), input, &context).finish();
            violations += usize::from(run.failure().is_some_and(|error| error.code == Code::ScopeViolation));
        }
        let agent = scenario.agent();
        scenario.world.embed(agent.clone(), &[agent["system"].to_string()]);
    }
    assert!(
        *deliveries.borrow() > 1_000 && violations > 500,
        "{deliveries:?} deliveries, {violations} refusals"
    );
}

#[test]
fn a_labelled_result_moves_the_run_to_a_cleared_model_and_labels_all_after_it() {
    let world = World::new();
    let (cloud, local) =
        (world.provider(vec![calls(&[("a", "records", "{}")])]), world.provider(vec![say("ok")]));
    let chain = [cloud.model(), local.model_with(json!({ "id": "local", "allowScopes": ["pii"] }))];
    let tool = with(world.tool("records"), json!({ "scope": "pii" }));
    let run = world.run(json!({ "model": chain, "tools": [tool] }), "Go");
    let labels: Vec<_> = run.messages().iter().map(|message| message["scopes"].clone()).collect();
    assert_eq!(labels, [json!(null), json!(null), json!(["pii"]), json!(["pii"])]);
    assert_eq!(run.events_of("step_start")[1]["model"], "local");
    assert!(run.events_of("retry").is_empty());
}

#[test]
fn with_no_model_cleared_nothing_is_sent_and_the_error_names_the_label() {
    let world = World::new();
    let provider = world.provider(vec![]);
    let error = world.run(json!({ "model": provider.model(), "scope": "pii" }), "Go").error();
    assert_eq!((error.code, provider.requests().len()), (Code::ScopeViolation, 0));
    assert!(error.message.ends_with(r#"sim has no "pii" in its allowScopes"#));
}
