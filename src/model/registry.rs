//! Finds models by id.

use std::rc::Rc;

use super::config::Model;
use crate::error::{Code, Error, Result, invalid_config};

/// Models in the order in which they are tried.
pub type Chain = Vec<Rc<Model>>;

#[derive(Clone)]
pub enum ModelRef {
    /// The id of a model in the agent's registry.
    Id(String),
    Model(Rc<Model>),
}

#[derive(Default)]
pub struct Registry(Vec<Rc<Model>>);

impl Registry {
    /// An error's message starts with the index of the model that is wrong, as in `[1].id`.
    pub fn new(models: Vec<Rc<Model>>) -> Result<Self> {
        let mut registry = Self::default();
        for (index, model) in models.into_iter().enumerate() {
            if registry.find(model.id()).is_some() {
                return Err(invalid_config(format!("[{index}].id \"{}\" is registered already", model.id())));
            }
            registry.0.push(model);
        }
        Ok(registry)
    }

    pub fn models(&self) -> &[Rc<Model>] {
        &self.0
    }

    pub fn get(&self, id: &str) -> Result<&Rc<Model>> {
        self.find(id.trim()).ok_or_else(|| {
            let ids: Vec<_> = self.0.iter().map(|model| model.id()).collect();
            let known = if ids.is_empty() { "none".to_owned() } else { ids.join(", ") };
            Error::new(Code::UnknownModel, format!("no model has the id \"{id}\"; registered: {known}"))
        })
    }

    pub fn chain(&self, models: &[ModelRef]) -> Result<Chain> {
        let mut chain = Chain::new();
        for model in models {
            chain.push(match model {
                ModelRef::Id(id) => self.get(id)?.clone(),
                ModelRef::Model(model) => model.clone(),
            });
        }
        Ok(chain)
    }

    fn find(&self, id: &str) -> Option<&Rc<Model>> {
        self.0.iter().find(|model| model.id() == id)
    }
}
