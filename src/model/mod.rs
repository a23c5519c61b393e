//! Models, and the way from a request to one of them.

mod adapter;
mod embed;
mod http;
mod intake;
mod limit;
mod price;
mod registry;
mod router;
mod warmup;
mod watch;

pub use registry::{Chain, ModelInfo, Registry};
pub use router::{Answer, Observer, Retry, Router, Timeouts};

use std::rc::Rc;

use crate::error::{Code, Error, Result};
use crate::field::Field;
use crate::json::Writer;
use crate::scope::Scopes;
use crate::usage::{Spend, Usage};
use crate::wire::Endpoint;
use adapter::Adapter;
use limit::Limits;
use price::Price;

const CONFIG_KEYS: [&str; 12] = [
    "protocol",
    "model",
    "baseURL",
    "apiKey",
    "headers",
    "body",
    "stream",
    "fetch",
    "id",
    "allowScopes",
    "limits",
    "price",
];

pub struct Model {
    pub id: String,
    clearance: Scopes,
    limits: Limits,
    price: Option<Price>,
    /// Private, so that nothing can be sent but through the router, which checks the clearance.
    transport: Transport,
}

enum Transport {
    Http(Box<Endpoint>),
    Adapter(Adapter),
}

impl Model {
    fn read(config: &Field) -> Result<Rc<Self>> {
        let (id, transport) = if config.get("$adapter").is_set() {
            config.object(&["id", "allowScopes", "limits", "price"])?;
            let id = config.get("id").name()?;
            let adapter = Adapter::read(config, &id)?;
            (id, Transport::Adapter(adapter))
        } else {
            config.object(&CONFIG_KEYS)?;
            let endpoint = Endpoint::read(config)?;
            let id =
                if config.get("id").is_set() { config.get("id").name()? } else { endpoint.model.clone() };
            (id, Transport::Http(Box::new(endpoint)))
        };
        Ok(Rc::new(Self {
            id,
            clearance: Scopes::read_list(&config.get("allowScopes"))?,
            limits: Limits::read(config)?,
            price: Price::read(&config.get("price"))?,
            transport,
        }))
    }

    pub fn has_price(&self) -> bool {
        self.price.is_some()
    }

    pub fn wraps_output(&self) -> bool {
        match &self.transport {
            Transport::Http(endpoint) => endpoint.protocol.wraps_output(),
            Transport::Adapter(adapter) => adapter.wraps_output,
        }
    }

    /// Writes what a trace says of the model.
    pub fn identify(&self, out: &mut Writer) {
        out.field("id", &self.id);
        if let Transport::Http(endpoint) = &self.transport {
            out.field("protocol", endpoint.protocol.name())
                .field("model", &endpoint.model)
                .field("baseURL", endpoint.public_url());
        }
    }

    fn priced(&self, mut usage: Usage, is_estimate: bool) -> Spend {
        usage.cost = self.price.map(|price| price.cost(&usage)).or(usage.cost);
        Spend { usage, is_estimate }
    }

    fn check_clearance(&self, scopes: &Scopes) -> Result<()> {
        match scopes.beyond(&self.clearance) {
            Some(label) => Err(Error::new(
                Code::ScopeViolation,
                format!("{} has no \"{label}\" in its allowScopes", self.id),
            )),
            None => Ok(()),
        }
    }
}
