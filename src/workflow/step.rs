//! The arrangement of a workflow's steps, and the keys by which the history knows them.

use std::rc::Rc;

use crate::agent::AgentConfig;
use crate::host::AsyncFn;
use crate::json::NameIndex;
use crate::message::JsonText;
use crate::scope::Scopes;
use crate::substring;

/// Takes a step's input with its labels, and gives its output.
pub type StepFunction = AsyncFn<(JsonText, Scopes), JsonText>;

pub enum Step {
    Task { name: String, task: Task },
    Sequence(Vec<Step>),
    Parallel(NamedSteps),
    Branch { choose: Box<Step>, options: NamedSteps },
    Loop { body: Box<Step>, until: AsyncFn<JsonText, bool>, max_rounds: u64 },
}

/// A step that does work itself, in a lane of its own.
pub enum Task {
    Agent(Rc<AgentConfig>),
    Function(StepFunction),
}

pub struct NamedSteps {
    steps: Vec<(String, Step)>,
    /// By `key_part` of the name.
    index: NameIndex,
}

impl NamedSteps {
    pub fn new(steps: Vec<(String, Step)>) -> Self {
        let mut index = NameIndex::default();
        for (position, (name, _)) in steps.iter().enumerate() {
            index.insert(key_part(name), position);
        }
        Self { steps, index }
    }

    pub fn all(&self) -> &[(String, Step)] {
        &self.steps
    }
}

impl Step {
    /// Every task in it. Each check of a whole workflow goes through here, so none can miss a kind of step.
    pub fn tasks(&self) -> Vec<&Task> {
        let (mut tasks, mut rest) = (Vec::new(), vec![self]);
        while let Some(step) = rest.pop() {
            match step {
                Self::Task { task, .. } => tasks.push(task),
                Self::Sequence(steps) => steps.iter().rev().for_each(|step| rest.push(step)),
                Self::Parallel(named) => named.steps.iter().rev().for_each(|(_, step)| rest.push(step)),
                Self::Branch { choose, options } => {
                    options.steps.iter().rev().for_each(|(_, step)| rest.push(step));
                    rest.push(choose);
                }
                Self::Loop { body, .. } => rest.push(body),
            }
        }
        tasks
    }

    /// Follows the key of a [`StepPath`].
    pub fn task_at(&self, key: &str) -> Option<&Task> {
        let mut step = self;
        for part in key.split('/').skip(1) {
            step = match (step, part.parse::<usize>().ok()) {
                (Self::Sequence(steps), index) => steps.get(index?)?,
                (Self::Parallel(named) | Self::Branch { options: named, .. }, None) => {
                    &named.steps.get(*named.index.get(part)?)?.1
                }
                (Self::Branch { choose: inner, .. } | Self::Loop { body: inner, .. }, Some(_)) => inner,
                _ => return None,
            };
        }
        if let Self::Task { task, .. } = step { Some(task) } else { None }
    }
}

/// Where a step is in its workflow.
#[derive(Default)]
pub struct StepPath {
    /// Such as `/2/:research`. It is distinct for each step and each round, and the same when a run is resumed.
    pub key: String,
    /// What the step is called if it has no name of its own: its key in an object, or its number.
    pub label: String,
}

impl StepPath {
    pub fn numbered(&self, index: u64, label: String) -> Self {
        Self { key: format!("{}/{index}", self.key), label }
    }

    pub fn named(&self, name: &str) -> Self {
        Self { key: format!("{}/{}", self.key, key_part(name)), label: name.to_owned() }
    }
}

/// A step's name within a key, where it can pass neither for a number nor for two parts.
fn key_part(name: &str) -> String {
    format!(":{}", substring::replace(&substring::replace(name, "~", "~0"), "/", "~1"))
}
