//! Finds models by id, and tells what may be told of them.

use std::rc::Rc;

use serde::Serialize;

use super::price::PRICE_DIGITS;
use super::{Model, Transport};
use crate::error::{Code, Error, Result};
use crate::field::Field;
use crate::json::Kind;

/// Models in the order in which they are tried.
pub type Chain = Vec<Rc<Model>>;

#[derive(Default)]
pub struct Registry {
    pub models: Vec<Rc<Model>>,
}

impl Registry {
    pub fn read(field: &Field) -> Result<Self> {
        let mut registry = Self::default();
        field.each(&mut |config| {
            let model = Model::read(config)?;
            if registry.get(&model.id).is_ok() {
                return Err(config.get("id").error(&format!("\"{}\" is registered already", model.id)));
            }
            registry.models.push(model);
            Ok(())
        })?;
        Ok(registry)
    }

    pub fn get(&self, id: &str) -> Result<&Rc<Model>> {
        self.models.iter().find(|model| model.id == id.trim()).ok_or_else(|| {
            let ids: Vec<_> = self.models.iter().map(|model| model.id.as_str()).collect();
            let known = if ids.is_empty() { "none".to_owned() } else { ids.join(", ") };
            Error::new(Code::UnknownModel, format!("no model has the id \"{id}\"; registered: {known}"))
        })
    }

    /// Reads an id, a configuration, an adapter, or a list of those. Empty if the field is not set.
    pub fn read_chain(&self, field: &Field) -> Result<Chain> {
        let read = |field: &Field| match field.json.kind() {
            Kind::String => self.get(&field.json.text()).cloned(),
            _ if field.is_object() => Model::read(field),
            _ => Err(field.expected("a model's id, its configuration or an adapter")),
        };
        match field.json.kind() {
            Kind::Absent | Kind::Null => Ok(Vec::new()),
            Kind::Array if !field.json.first().is_set() => Err(field.error("must list at least one model")),
            Kind::Array => field.list(read),
            _ => Ok(vec![read(field)?]),
        }
    }
}

/// Built field by field, so that a secret cannot come along by accident.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ModelInfo<'a> {
    id: &'a str,
    protocol: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<&'a str>,
    #[serde(rename = "baseURL", skip_serializing_if = "Option::is_none")]
    base_url: Option<String>,
    allow_scopes: &'a [String],
    limits: LimitsInfo,
    #[serde(skip_serializing_if = "Option::is_none")]
    price: Option<PriceInfo>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct LimitsInfo {
    #[serde(skip_serializing_if = "Option::is_none")]
    concurrency: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    requests_per_minute: Option<f64>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PriceInfo {
    input: f64,
    output: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    cache_read: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cache_write: Option<f64>,
}

impl Model {
    pub fn info(&self) -> ModelInfo<'_> {
        let endpoint = match &self.transport {
            Transport::Http(endpoint) => Some(endpoint),
            Transport::Adapter(_) => None,
        };
        let per_million = |price: u64| price as f64 / 10u64.pow(PRICE_DIGITS as u32) as f64;
        ModelInfo {
            id: &self.id,
            protocol: endpoint.map_or("adapter", |endpoint| endpoint.protocol.name()),
            model: endpoint.map(|endpoint| endpoint.model.as_str()),
            base_url: endpoint.map(|endpoint| endpoint.public_url()),
            allow_scopes: self.clearance.labels(),
            limits: LimitsInfo {
                concurrency: self.limits.concurrency.map(|limit| limit as f64),
                requests_per_minute: self.limits.per_minute.map(|limit| limit as f64),
            },
            price: self.price.map(|price| PriceInfo {
                input: per_million(price.input),
                output: per_million(price.output),
                cache_read: price.cache_read.map(per_million),
                cache_write: price.cache_write.map(per_million),
            }),
        }
    }
}
