//! A model's options.

use std::rc::Rc;

use serde::{Deserialize, Deserializer};

use super::adapter::AdapterOptions;
use super::bridge::{self, Callback, Senders};
use crate::error::{Code, Error, Result, invalid_config};
use crate::host::AsyncFn;
use crate::json::{Document, Path, fingerprint};
use crate::model::{
    Backend, Fetch, Getters, HttpModel, Limits, Model, ModelTraits, PRICE_DIGITS, Price, Transport,
};
use crate::read::{self, Count, Members, Name, RawJson};
use crate::scope::{ScopeList, ScopeOption};
use crate::wire::{Cache, Endpoint, EndpointConfig, OPENAI_RESPONSES, PROTOCOLS, Protocol, ProviderTool};

#[derive(Deserialize)]
enum ModelOptions {
    #[serde(rename = "{$adapter}")]
    Adapter {
        #[serde(rename = "$adapter")]
        adapter: AdapterOptions,
        #[serde(rename = "...")]
        traits: TraitOptions,
    },
    #[serde(rename = "<any>")]
    Http(HttpOptions),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct HttpOptions {
    #[serde(rename = "...")]
    traits: TraitOptions,
    protocol: ProtocolOption,
    model: Name,
    #[serde(rename = "baseURL")]
    base_url: Option<Name>,
    api_key: Option<KeyOption>,
    headers: HeadersOption,
    body: Option<RawJson>,
    stream: Option<bool>,
    fetch: Option<Callback>,
    compat: Option<RawJson>,
    cache: Option<CacheOption>,
    transport: Option<TransportOption>,
}

#[derive(Deserialize)]
#[serde(rename = "webSocket() or polling() from agentfold/transports", rename_all = "camelCase")]
struct TransportOption {
    send: Callback,
    can_resume: bool,
}

#[derive(Deserialize)]
#[serde(try_from = "ProviderToolOptions")]
struct CheckedProviderTool(Rc<ProviderTool>);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ProviderToolOptions {
    definition: RawJson,
    scope: ScopeOption,
    allow_scopes: Option<ScopeList>,
}

impl TryFrom<ProviderToolOptions> for CheckedProviderTool {
    type Error = Error;

    fn try_from(
        ProviderToolOptions { definition, scope, allow_scopes }: ProviderToolOptions,
    ) -> Result<Self> {
        let tool = ProviderTool::new(&definition.0, scope.to_scopes(), allow_scopes.map(|list| list.0));
        tool.map(Rc::new).map(Self).map_err(|error| invalid_config(format!(".{error}")))
    }
}

#[derive(Deserialize)]
#[serde(try_from = "RawJson")]
struct ProtocolOption(&'static dyn Protocol);

/// In units of cost for one token.
struct PerMillion(u64);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TraitOptions {
    id: Option<Name>,
    allow_scopes: ScopeList,
    limits: Option<LimitsOptions>,
    price: Option<PriceOptions>,
    provider_tools: Vec<CheckedProviderTool>,
    /// The same for all models that are made from one object.
    #[serde(rename = "$identity")]
    identity: Option<u64>,
    /// Tells apart the functions that may choose the model's account, since what they will choose is not known.
    #[serde(rename = "$functions")]
    functions: Option<String>,
}

#[derive(Deserialize)]
enum KeyOption {
    #[serde(rename = "{$function}")]
    Function(Callback),
    #[serde(rename = "<any>")]
    Fixed(String),
}

#[derive(Deserialize)]
enum HeadersOption {
    #[serde(rename = "{$function}")]
    Function(Callback),
    #[serde(rename = "<any>")]
    Fixed(Members<String>),
}

#[derive(Deserialize)]
#[serde(rename = "false or an object")]
enum CacheOption {
    #[serde(rename = "<boolean>")]
    Flag(bool),
    #[serde(rename = "<object>")]
    Options { ttl: Option<CacheTtl> },
}

#[derive(Deserialize)]
enum CacheTtl {
    #[serde(rename = "5m")]
    FiveMinutes,
    #[serde(rename = "1h")]
    OneHour,
}

impl CacheOption {
    fn into_cache(self) -> Option<Cache> {
        match self {
            Self::Flag(false) => Some(Cache::Off),
            Self::Flag(true) | Self::Options { ttl: None } => None,
            Self::Options { ttl: Some(CacheTtl::FiveMinutes) } => Some(Cache::FiveMinutes),
            Self::Options { ttl: Some(CacheTtl::OneHour) } => Some(Cache::OneHour),
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct LimitsOptions {
    concurrency: Option<Count>,
    requests_per_minute: Option<Count>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PriceOptions {
    input: PerMillion,
    output: PerMillion,
    cache_read: Option<PerMillion>,
    cache_write: Option<PerMillion>,
}

#[derive(Deserialize)]
#[serde(try_from = "ModelOptions")]
pub(super) struct CheckedModel(pub Rc<Model>);

impl TryFrom<ModelOptions> for CheckedModel {
    type Error = Error;

    fn try_from(options: ModelOptions) -> Result<Self> {
        let (id, account, backend, traits) = match options {
            ModelOptions::Adapter { adapter, mut traits } => {
                let id =
                    traits.id.take().ok_or_else(|| invalid_config(".id is missing: it must be a string"))?.0;
                let model = adapter.into_model(&id)?;
                (id, traits.functions_hash(), Backend::Custom(model), traits)
            }
            ModelOptions::Http(options) => {
                let (id, model, traits) =
                    options.into_parts().map_err(|error| invalid_config(format!(".{error}")))?;
                let endpoint = model.endpoint();
                let unknown = if endpoint.credentials.key.is_some() { 0 } else { traits.functions_hash() };
                (id, endpoint.account_fingerprint() ^ unknown, Backend::Http(Box::new(model)), traits)
            }
        };
        let LimitsOptions { concurrency, requests_per_minute } = traits.limits.unwrap_or_default();
        // A Worker describes its models anew for each request, so limits go by what is described.
        let limits = Limits::shared(
            concurrency.map(|count| count.0),
            requests_per_minute.map(|count| count.0),
            fingerprint(account, id.as_bytes()),
        );
        let price = traits.price.map(|price| Price {
            input: price.input.0,
            output: price.output.0,
            cache_read: price.cache_read.map(|amount| amount.0),
            cache_write: price.cache_write.map(|amount| amount.0),
        });
        let provider_tools = traits.provider_tools.into_iter().map(|tool| tool.0).collect();
        let checked = ModelTraits { clearance: traits.allow_scopes.0, limits, price, provider_tools };
        Ok(Self(Rc::new(Model::new(id, traits.identity.unwrap_or_default(), backend, checked))))
    }
}

impl TraitOptions {
    fn functions_hash(&self) -> u64 {
        fingerprint(0, self.functions.as_deref().unwrap_or_default().as_bytes())
    }
}

impl HttpOptions {
    fn into_parts(mut self) -> Result<(String, HttpModel, TraitOptions)> {
        let (api_key, get_key) = match self.api_key {
            Some(KeyOption::Fixed(key)) => (Some(key), None),
            Some(KeyOption::Function(function)) => (None, Some(key_getter(function))),
            None => (None, None),
        };
        let (headers, get_headers) = match self.headers {
            HeadersOption::Fixed(headers) => (headers.0, None),
            HeadersOption::Function(function) => (Vec::new(), Some(headers_getter(function))),
        };
        let endpoint = Endpoint::new(EndpointConfig {
            protocol: self.protocol.0,
            model: self.model.0,
            base_url: self.base_url.map(|url| url.0),
            api_key,
            headers,
            body: self.body.map(|body| body.0),
            stream: self.stream.unwrap_or(true),
            compat: self.compat.map(|compat| compat.0).unwrap_or_default(),
            cache: self.cache.and_then(CacheOption::into_cache),
        })?;
        let id = self.traits.id.take().map_or_else(|| endpoint.model.clone(), |id| id.0);
        if self.transport.is_some() && endpoint.protocol.name() != OPENAI_RESPONSES.name() {
            return Err(invalid_config("transport needs the protocol openai-responses"));
        }
        let through = |transport| {
            let senders = Senders { fetch: self.fetch, transport };
            Rc::new(move |request, sink| bridge::fetch(senders, request, sink)) as Fetch
        };
        let fetch = self.fetch.map(|_| through(None));
        let transport =
            self.transport.map(|it| Transport { send: through(Some(it.send)), can_resume: it.can_resume });
        let getters = Getters { key: get_key, headers: get_headers };
        Ok((id, HttpModel::new(endpoint, getters, fetch, transport), self.traits))
    }
}

impl TryFrom<RawJson> for ProtocolOption {
    type Error = Error;

    fn try_from(RawJson(json): RawJson) -> Result<Self> {
        let names = PROTOCOLS.map(Protocol::name);
        let index =
            read::choice(&names, Document::trusted(&json).root(), &Path::Root(""), Code::InvalidConfig)?;
        PROTOCOLS.get(index).copied().map(Self).ok_or_else(|| invalid_config("is unknown"))
    }
}

impl<'de> Deserialize<'de> for PerMillion {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        let what = "a price per million tokens, 0 or more";
        read::checked(deserializer, what, |json| json.decimal()?.scaled(PRICE_DIGITS)).map(Self)
    }
}

fn key_getter(function: Callback) -> AsyncFn<(), String> {
    getter(function, "apiKey threw", |reply| {
        read::from_text(reply, "apiKey()", Code::InvalidConfig).map(Option::unwrap_or_default)
    })
}

fn headers_getter(function: Callback) -> AsyncFn<(), Vec<(String, String)>> {
    getter(function, "headers threw", |reply| {
        read::from_text(reply, "headers()", Code::InvalidConfig).map(|Members(all)| all)
    })
}

fn getter<T: 'static>(
    function: Callback,
    failure: &'static str,
    read: fn(&str) -> Result<T>,
) -> AsyncFn<(), T> {
    Rc::new(move |()| {
        function.ask("null", move |reply| {
            read(&reply.map_err(|thrown| thrown.into_error(Code::Auth).prefixed(failure))?)
        })
    })
}
