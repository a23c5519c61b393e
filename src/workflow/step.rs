//! The arrangement of a workflow's steps.

use futures::future::LocalBoxFuture;

use super::path::key_part;
use super::task::Task;
use crate::error::Result;
use crate::json::{NameIndex, fingerprint};

/// From JSON to JSON. It gives the same value for the same input every time, so nothing of it is recorded.
pub type Conversion = Box<dyn Fn(&str) -> LocalBoxFuture<'static, Result<String>>>;

pub enum Step {
    Task { name: String, task: Task },
    Sequence(Vec<Step>),
    Parallel(NamedSteps),
    Branch { choose: Box<Step>, options: NamedSteps },
    Loop(Box<Step>, Loop),
    Map(Box<Step>, Map),
    Adapted(Box<Step>, Adapted),
}

pub struct Loop {
    pub until: Conversion,
    pub max_rounds: u64,
    /// Whether the names of its steps have the round's number, as an item's have.
    pub numbers_rounds: bool,
}

pub struct Map {
    pub concurrency: u64,
    /// Whether an item's failure is its output.
    pub collects_errors: bool,
}

/// What a definition lays around a step. It adds no child, and nothing to the step's key.
pub struct Adapted {
    pub name: String,
    pub convert_input: Option<Conversion>,
    /// It is given `[input, output]`.
    pub convert_output: Option<Conversion>,
    /// That of the whole definition, on its outermost step.
    pub fingerprint: Option<String>,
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
            index.insert(&key_part(name), position);
        }
        Self { steps, index }
    }

    pub fn all(&self) -> &[(String, Step)] {
        &self.steps
    }
}

impl Step {
    /// The steps directly in it, each with what tells its place there. Each check of a whole workflow goes through
    /// here, so none can miss a kind of step.
    fn for_each_inner<'a>(&'a self, visit: &mut dyn FnMut(&[u8], &'a Self)) {
        match self {
            Self::Task { .. } | Self::Parallel(_) => {}
            Self::Sequence(steps) => {
                (0u32..).zip(steps).for_each(|(index, step)| visit(&index.to_le_bytes(), step))
            }
            Self::Branch { choose: inner, .. }
            | Self::Loop(inner, _)
            | Self::Map(inner, _)
            | Self::Adapted(inner, _) => {
                visit(&[], inner);
            }
        }
        if let Self::Parallel(named) | Self::Branch { options: named, .. } = self {
            named.steps.iter().for_each(|(name, step)| visit(name.as_bytes(), step));
        }
    }

    pub fn tasks(&self) -> impl Iterator<Item = &Task> {
        let mut tasks = Vec::new();
        self.add_tasks(&mut tasks);
        tasks.into_iter()
    }

    fn add_tasks<'a>(&'a self, tasks: &mut Vec<&'a Task>) {
        if let Self::Task { task, .. } = self {
            tasks.push(task);
        }
        self.for_each_inner(&mut |_, inner| inner.add_tasks(tasks));
    }

    /// Of all the definitions in it, each at its place. It is 0 for code alone. Paused runs have stored it.
    pub fn fingerprint(&self) -> u64 {
        let mut sum = match self {
            Self::Adapted(_, Adapted { fingerprint: Some(own), .. }) => fingerprint(0, own.as_bytes()),
            _ => 0,
        };
        // A sum, since a database may change the order of an object's keys.
        self.for_each_inner(&mut |place, inner| match inner.fingerprint() {
            0 => {}
            within => sum = sum.wrapping_add(fingerprint(within, place)),
        });
        sum
    }

    /// Follows the key of a [`StepPath`](super::path::StepPath).
    pub fn task_at(&self, key: &str) -> Option<&Task> {
        let mut step = self.unadapted();
        for part in key.split('/').skip(1) {
            let inner = match (step, part.parse::<usize>().ok()) {
                (Self::Sequence(steps), index) => steps.get(index?)?,
                (Self::Parallel(named) | Self::Branch { options: named, .. }, None) => {
                    &named.steps.get(named.index.get(part)?)?.1
                }
                (
                    Self::Branch { choose: inner, .. } | Self::Loop(inner, _) | Self::Map(inner, _),
                    Some(_),
                ) => inner,
                _ => return None,
            };
            step = inner.unadapted();
        }
        if let Self::Task { task, .. } = step { Some(task) } else { None }
    }

    fn unadapted(&self) -> &Self {
        if let Self::Adapted(inner, _) = self { inner.unadapted() } else { self }
    }
}
