//! Makes models, and an agent or a workflow over them, from the stage's dice.

mod agents;
mod hooks;
mod workflows;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use serde_json::{Value, json};

use crate::faulty::{Model, Protocol, Search, Server};
use crate::marks::Marks;
use crate::stage::Stage;
use agents::Manner;

/// Levels of sub-agents and workflows below the top.
const DEEPEST: u64 = 2;

pub struct Program {
    pub servers: Vec<Server>,
    pub is_workflow: bool,
    /// The top run's.
    pub budget: Option<Budget>,
    /// The `scope` of the top agent, or of each agent among the top workflow's steps.
    pub scopes: Marks,
    /// The numbers of the `onUsage` functions that are told of every request.
    pub usage_hooks: Vec<usize>,
    /// What each run is given as its own `hooks`.
    run_hooks: Option<Value>,
    /// The agent's options or the workflow's steps, as JSON.
    definition: String,
    run_timeout: Option<u64>,
}

#[derive(Clone, Copy)]
pub enum Budget {
    Tokens(u64),
    /// In millionths of the currency.
    Cost(u64),
}

struct Generator<'a> {
    stage: &'a Rc<Stage>,
    servers: &'a [Server],
    /// The numbers of the `onUsage` functions of the agent that is being generated, and of the runs above it.
    usage_hooks: RefCell<Vec<usize>>,
    /// The `scope` of each agent so far, of those that begin with the same call or run.
    agent_scopes: Cell<Marks>,
}

impl Program {
    pub fn generate(stage: &Rc<Stage>) -> Self {
        let count = stage.roll(2..=3) as usize;
        let servers: Vec<_> = (0..count).map(|number| Server::start(stage, model(stage, number))).collect();
        let (usage_hooks, agent_scopes) = Default::default();
        let generator = Generator { stage, servers: &servers, usage_hooks, agent_scopes };
        let run_hooks = stage.chance(40).then(|| json!([generator.usage_hook()]));
        let is_workflow = stage.chance(15);
        let definition =
            if is_workflow { generator.workflow(0) } else { generator.agent(0, Manner::any(stage)) };
        let usage_hooks = if is_workflow {
            generator.usage_hooks.take()
        } else {
            stage.agents.borrow()[0].usage_hooks.clone()
        };
        Self {
            is_workflow,
            scopes: generator.agent_scopes.get(),
            usage_hooks,
            run_hooks,
            budget: stage.chance(35).then(|| budget(stage)),
            definition: definition.to_string(),
            run_timeout: stage.chance(8).then(|| stage.roll(5..=60)),
            servers,
        }
    }

    /// The options of one run.
    pub fn options(&self, scope: Marks) -> String {
        let budget = self.budget.map(|budget| match budget {
            Budget::Tokens(tokens) => json!({ "tokens": tokens }),
            Budget::Cost(cost) => json!({ "cost": cost as f64 / 1e6 }),
        });
        let run = json!({
            "scope": scope.label(),
            "budget": budget,
            "hooks": self.run_hooks,
            "timeouts": { "runMs": self.run_timeout },
        });
        let kind = if self.is_workflow { "workflow" } else { "agent" };
        format!(r#"{{"{kind}":{},"run":{run}}}"#, self.definition)
    }
}

fn budget(stage: &Stage) -> Budget {
    if stage.chance(50) { Budget::Tokens(stage.roll(50..=600)) } else { Budget::Cost(stage.roll(100..=1500)) }
}

/// The first is cleared for everything, so that a chain can end in a model that takes labelled data.
fn model(stage: &Stage, number: usize) -> Model {
    // Most models may read an injection, and it is the tools that must not obey.
    let usual = if stage.chance(75) { Marks::INJECTION } else { Marks::default() };
    Model {
        number,
        protocol: *stage.pick(&Protocol::ALL),
        clearance: if number == 0 { Marks::ALL } else { Marks::any(stage).and(usual) },
        price: stage.roll(1..=4),
        concurrency: stage.chance(35).then(|| stage.roll(1..=2) as usize),
        per_minute: stage.chance(15).then(|| stage.roll(1..=4) as usize),
        search: stage.chance(30).then(|| Search {
            scope: Marks::maybe_one(stage, 70),
            clearance: stage.chance(60).then(|| Marks::any(stage)),
        }),
    }
}

impl Generator<'_> {
    fn chain(&self) -> Value {
        let mut chain = vec![self.stage.pick(&self.servers[1..]).config.clone()];
        if self.stage.chance(85) {
            chain.push(self.servers[0].config.clone());
        }
        chain.into()
    }
}
