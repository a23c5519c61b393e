//! The options that choose among models: a chain, and a registry.

use std::rc::Rc;

use serde::Deserialize;

use super::bridge::Callback;
use super::definitions::read_shared;
use super::model::CheckedModel;
use crate::error::{Error, Result};
use crate::json::{Encode, Raw, Writer};
use crate::model::{Model, ModelRef, PRICE_DIGITS, Price, Registry};

/// An id, a configuration, an adapter, or a list of those.
#[derive(Deserialize)]
#[serde(try_from = "OneOrMany")]
pub struct ChainOption(pub Vec<ModelRef>);

#[derive(Deserialize)]
enum OneOrMany {
    #[serde(rename = "<array>")]
    Many(Vec<IdOrModel>),
    #[serde(rename = "<any>")]
    One(IdOrModel),
}

#[derive(Deserialize)]
#[serde(rename = "a model's id, its configuration or an adapter")]
enum IdOrModel {
    #[serde(rename = "<string>")]
    Id(String),
    #[serde(rename = "<object>")]
    Model(CheckedModel),
}

impl TryFrom<OneOrMany> for ChainOption {
    type Error = &'static str;

    fn try_from(option: OneOrMany) -> std::result::Result<Self, Self::Error> {
        let models = match option {
            OneOrMany::Many(models) if models.is_empty() => return Err("must list at least one model"),
            OneOrMany::Many(models) => models,
            OneOrMany::One(model) => vec![model],
        };
        let to_reference = |model| match model {
            IdOrModel::Id(id) => ModelRef::Id(id),
            IdOrModel::Model(CheckedModel(model)) => ModelRef::Model(model),
        };
        Ok(Self(models.into_iter().map(to_reference).collect()))
    }
}

/// The option `models`.
#[derive(Deserialize)]
pub enum ModelsOption {
    /// The function describes the models that a registry has now.
    #[serde(rename = "{$registry}")]
    Registry {
        #[serde(rename = "$registry")]
        describe: Callback,
    },
    #[serde(rename = "<any>")]
    List(ModelList),
}

#[derive(Deserialize)]
#[serde(try_from = "Vec<CheckedModel>")]
pub struct ModelList(Rc<Registry>);

impl TryFrom<Vec<CheckedModel>> for ModelList {
    type Error = Error;

    fn try_from(models: Vec<CheckedModel>) -> Result<Self> {
        Registry::new(models.into_iter().map(|model| model.0).collect()).map(Rc::new).map(Self)
    }
}

impl ModelsOption {
    pub fn current(&self) -> Result<Rc<Registry>> {
        match self {
            Self::List(ModelList(registry)) => Ok(registry.clone()),
            Self::Registry { describe } => read_registry(&describe.describe()?),
        }
    }
}

pub fn read_registry(json: &str) -> Result<Rc<Registry>> {
    Ok(read_shared::<ModelList, _>(json, "models", Ok)?.0.clone())
}

/// What `ModelRegistry.get` gives.
impl Encode for Rc<Model> {
    fn encode(&self, out: &mut Writer) {
        let (identity, limits) = (self.identity(), self.limits());
        out.object(|out| {
            out.field("id", identity.id)
                .field("protocol", identity.protocol.unwrap_or("adapter"))
                .field("model", identity.model)
                .field("baseURL", identity.base_url)
                .field("allowScopes", self.clearance().labels());
            out.key("limits").object(|out| {
                out.field("concurrency", limits.concurrency).field("requestsPerMinute", limits.per_minute);
            });
            out.field("price", self.price());
        });
    }
}

impl Encode for Price {
    fn encode(&self, out: &mut Writer) {
        let lines = [
            ("input", Some(self.input)),
            ("output", Some(self.output)),
            ("cacheRead", self.cache_read),
            ("cacheWrite", self.cache_write),
        ];
        out.object(|out| {
            for (key, price) in lines {
                out.field(key, price.map(|price| format!("{price}e-{PRICE_DIGITS}")).as_deref().map(Raw));
            }
        });
    }
}
