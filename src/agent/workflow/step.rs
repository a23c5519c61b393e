//! The arrangement of a workflow's steps.

use std::rc::Rc;

use crate::agent::Settings;
use crate::error::{Error, Handle, Result};
use crate::field::Field;

pub enum Step {
    Leaf { name: String, leaf: Leaf },
    Sequence(Vec<Step>),
    Parallel(Vec<(String, Step)>),
    Branch { choose: Box<Step>, options: Vec<(String, Step)> },
    Loop { body: Box<Step>, until: Handle, max_rounds: u64 },
}

pub enum Leaf {
    Agent(Rc<Settings>),
    Function(Handle),
}

impl Step {
    pub fn read(field: &Field) -> Result<Self> {
        let Some((kind, _)) = field.json.members().next() else { return Err(not_a_step(field)) };
        let inner = field.get(kind.escaped());
        let named = |leaf| Ok(Self::Leaf { name: field.json.get("name").text().into_owned(), leaf });
        match kind.escaped() {
            "agent" => named(Leaf::Agent(Rc::new(Settings::read(field.json)?))),
            "function" => named(Leaf::Function(inner.as_function().ok_or_else(|| not_a_step(field))?)),
            "sequence" if inner.json.first().is_set() => inner.list(Self::read).map(Self::Sequence),
            "sequence" => Err(inner.error("needs at least one step")),
            "parallel" => read_named(&inner).map(Self::Parallel),
            "branch" => Ok(Self::Branch {
                choose: Box::new(Self::read(&field.get("choose"))?),
                options: read_named(&inner)?,
            }),
            "loop" => {
                let options = field.get("options");
                options.object(&["until", "maxRounds"])?;
                let (until, max_rounds) = (options.get("until"), options.get("maxRounds"));
                Ok(Self::Loop {
                    body: Box::new(Self::read(&inner)?),
                    until: until.function()?.ok_or_else(|| until.expected("a function"))?,
                    max_rounds: max_rounds.count(1)?.ok_or_else(|| max_rounds.expected("a whole number"))?,
                })
            }
            _ => Err(not_a_step(field)),
        }
    }

    /// Follows a key that `Spot` made.
    pub fn leaf_at(&self, key: &str) -> Option<&Leaf> {
        let mut step = self;
        for part in key.split('/').skip(1) {
            let index = part.parse::<usize>().ok();
            step = match (step, index) {
                (Self::Sequence(steps), _) => steps.get(index?)?,
                (Self::Parallel(steps) | Self::Branch { options: steps, .. }, None) => {
                    &steps.iter().find(|(name, _)| key_part(name) == part)?.1
                }
                (Self::Branch { choose: inner, .. } | Self::Loop { body: inner, .. }, Some(_)) => inner,
                _ => return None,
            };
        }
        if let Self::Leaf { leaf, .. } = step { Some(leaf) } else { None }
    }
}

fn read_named(field: &Field) -> Result<Vec<(String, Step)>> {
    let mut steps = Vec::new();
    field.each_member(&mut |name, step| Step::read(step).map(|step| steps.push((name.to_owned(), step))))?;
    if steps.is_empty() { Err(field.error("needs at least one step, by name")) } else { Ok(steps) }
}

fn not_a_step(field: &Field) -> Error {
    field.error("must be an agent, a workflow or a function")
}

/// A step's name within a key, where it can pass neither for a number nor for two parts.
pub fn key_part(name: &str) -> String {
    format!(":{}", name.replace('~', "~0").replace('/', "~1"))
}
