//! A model: how it is described, and what it is once that description is checked.

use std::rc::Rc;

use super::custom::{ChatModel, CustomModel};
use super::http::{Getters, HttpModel};
use super::limit::Limits;
use super::price::Price;
use super::provider_tool::ProviderToolConfig;
use crate::error::{Code, Error, Result, invalid_config};
use crate::event::ModelIdentity;
use crate::json::{self, extend_fingerprint, fingerprint};
use crate::read;
use crate::scope::Scopes;
use crate::usage::{Spend, Usage};
use crate::wire::{
    self, ChatRequest, Endpoint, EndpointConfig, FittedRequest, Profile, Protocol, ProviderTool,
};

/// Describes a model. [`AgentBuilder::build`](crate::AgentBuilder::build) checks it.
///
/// ```
/// use agentfold::ModelConfig;
///
/// let hosted = ModelConfig::anthropic("claude-sonnet-5-6").api_key("sk-…").concurrency(4);
/// let local = ModelConfig::openai_compat("qwen3").base_url("http://localhost:11434/v1").allow_scope("pii");
/// ```
#[derive(Clone)]
pub struct ModelConfig {
    backend: BackendConfig,
    clearance: Scopes,
    limits: Limits,
    provider_tools: Vec<ProviderToolConfig>,
}

#[derive(Clone)]
enum BackendConfig {
    Endpoint(EndpointConfig),
    Custom { id: String, model: Rc<dyn ChatModel> },
}

impl ModelConfig {
    /// A model behind OpenAI's Chat Completions API, or any server that is compatible with it.
    pub fn openai_compat(model: &str) -> Self {
        Self::over(wire::OPENAI_CHAT, model)
    }

    /// A model behind OpenAI's Responses API.
    pub fn openai_responses(model: &str) -> Self {
        Self::over(wire::OPENAI_RESPONSES, model)
    }

    /// A model behind Anthropic's Messages API.
    pub fn anthropic(model: &str) -> Self {
        Self::over(wire::ANTHROPIC, model)
    }

    /// A model behind Google's Gemini API.
    pub fn gemini(model: &str) -> Self {
        Self::over(wire::GEMINI, model)
    }

    /// A model that your own code calls. Events and errors name it by `id`. HTTP settings do not apply to it.
    pub fn custom(id: &str, model: impl ChatModel + 'static) -> Self {
        Self::new(BackendConfig::Custom { id: id.to_owned(), model: Rc::new(model) })
    }

    /// Sets the key. It never appears in errors, events or stored data.
    pub fn api_key(self, key: impl Into<String>) -> Self {
        self.with_endpoint(|endpoint| endpoint.api_key = Some(key.into()))
    }

    /// Sets the server's address, in place of the vendor's. In a page it can be a path, such as `/api/llm`.
    pub fn base_url(self, url: impl Into<String>) -> Self {
        self.with_endpoint(|endpoint| endpoint.base_url = Some(url.into()))
    }

    /// Adds a header to each request.
    pub fn header(self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.with_endpoint(|endpoint| endpoint.headers.push((name.into(), value.into())))
    }

    /// Says what the server takes, where the built-in profiles do not. `json` is the npm package's `compat` option.
    ///
    /// ```
    /// let proxied = agentfold::ModelConfig::openai_compat("small").compat(r#"{ "profile": "mistral" }"#);
    /// ```
    pub fn compat(self, json: impl Into<String>) -> Self {
        self.with_endpoint(|endpoint| endpoint.compat = json.into())
    }

    /// Clears the model for data with this label. By default it gets only data that has no label.
    pub fn allow_scope(mut self, label: &str) -> Self {
        self.clearance.insert(label.trim());
        self
    }

    /// Offers a tool that the provider runs, beside the agent's own. A custom model cannot have one.
    pub fn provider_tool(mut self, tool: ProviderToolConfig) -> Self {
        self.provider_tools.push(tool);
        self
    }

    /// Limits how many requests are under way at once, to 1 or more. Clones of this value share the limit.
    pub fn concurrency(mut self, requests: u64) -> Self {
        self.limits = Limits::unshared(Some(requests.max(1)));
        self
    }

    fn over(protocol: &'static dyn Protocol, model: &str) -> Self {
        Self::new(BackendConfig::Endpoint(EndpointConfig::new(protocol, model.to_owned())))
    }

    fn new(backend: BackendConfig) -> Self {
        Self {
            backend,
            clearance: Scopes::default(),
            limits: Limits::unshared(None),
            provider_tools: Vec::new(),
        }
    }

    fn with_endpoint(mut self, change: impl FnOnce(&mut EndpointConfig)) -> Self {
        if let BackendConfig::Endpoint(endpoint) = &mut self.backend {
            change(endpoint);
        }
        self
    }

    pub(crate) fn into_model(self) -> Result<Rc<Model>> {
        let (id, backend) = match self.backend {
            BackendConfig::Endpoint(config) => {
                if !config.compat.is_empty() {
                    read::parse(&config.compat, 0, "the model: compat", Code::InvalidConfig)?;
                }
                let endpoint = Endpoint::new(config).map_err(|error| error.prefixed("the model"))?;
                (
                    endpoint.model.clone(),
                    Backend::Http(Box::new(HttpModel::new(endpoint, Getters::default(), None, None))),
                )
            }
            BackendConfig::Custom { .. } if !self.provider_tools.is_empty() => {
                return Err(invalid_config("a custom model cannot have provider tools"));
            }
            BackendConfig::Custom { id, model } => {
                let backend = Backend::Custom(CustomModel::for_chat(&id, model)?);
                (id, backend)
            }
        };
        let tools = self.provider_tools.into_iter().map(|tool| tool.into_tool().map(Rc::new));
        let provider_tools =
            tools.collect::<Result<_>>().map_err(|error| error.prefixed("the model's provider tool"))?;
        let traits =
            ModelTraits { clearance: self.clearance, limits: self.limits, price: None, provider_tools };
        Ok(Rc::new(Model::new(id, traits.limits.group, backend, traits)))
    }
}

pub struct Model {
    id: String,
    key: u64,
    /// Only this module reads it, so nothing can be sent but through the router, which checks the clearance.
    pub(super) backend: Backend,
    traits: ModelTraits,
}

/// What any model may have, however it is reached.
pub struct ModelTraits {
    pub clearance: Scopes,
    pub limits: Limits,
    pub price: Option<Price>,
    pub provider_tools: Vec<Rc<ProviderTool>>,
}

pub enum Backend {
    Http(Box<HttpModel>),
    Custom(CustomModel),
}

impl Model {
    /// `identity` tells one description of a model from another.
    pub fn new(id: String, identity: u64, backend: Backend, traits: ModelTraits) -> Self {
        let (issuer, name) = match &backend {
            Backend::Http(model) => (&model.endpoint().issuer, &model.endpoint().model),
            Backend::Custom(model) => (&model.issuer, &id),
        };
        let key = fingerprint(fingerprint(identity, issuer.as_bytes()), name.as_bytes());
        Self { id, key, backend, traits }
    }

    /// What is learned about the model goes under this key. It stays the same when its options are read again.
    pub fn key(&self) -> u64 {
        self.key
    }

    pub(super) fn profile(&self) -> &Profile {
        match &self.backend {
            Backend::Http(model) => &model.endpoint().profile,
            Backend::Custom(model) => &model.profile,
        }
    }

    fn endpoint(&self) -> Option<&Endpoint> {
        match &self.backend {
            Backend::Http(model) => Some(model.endpoint()),
            Backend::Custom(_) => None,
        }
    }

    /// `learned` holds JSON objects of `Compat`'s fields.
    pub(super) fn fit(&self, mut request: ChatRequest, learned: &[&str]) -> FittedRequest {
        request.provider_tools.clone_from(&self.traits.provider_tools);
        FittedRequest::new(request, self.profile().with(learned), self.endpoint(), self.wraps_output())
    }

    /// The same for two requests only if the model would be sent the same.
    pub(super) fn fingerprint(&self, fitted: &FittedRequest) -> u64 {
        let mut hash = 0;
        self.write_body(fitted, &mut |block| hash = extend_fingerprint(hash, block));
        hash
    }

    /// What the server was sent. Empty for a custom model, whose own code writes that.
    pub(super) fn body(&self, fitted: &FittedRequest) -> String {
        let mut body = Vec::new();
        if self.endpoint().is_some() {
            self.write_body(fitted, &mut |block| body.extend_from_slice(block));
        }
        String::from_utf8(body).unwrap_or_default()
    }

    fn write_body(&self, fitted: &FittedRequest, write: &mut dyn FnMut(&[u8])) {
        match &self.backend {
            Backend::Http(model) => model.endpoint().protocol.encode(model.endpoint(), fitted).0.write(write),
            Backend::Custom(model) => {
                write(json::object(|out| fitted.request.write(&model.issuer, out)).as_bytes())
            }
        }
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn clearance(&self) -> &Scopes {
        &self.traits.clearance
    }

    /// All that its provider's tools can add to a reply.
    pub fn provider_tool_scopes(&self) -> Scopes {
        let mut scopes = Scopes::default();
        self.traits.provider_tools.iter().for_each(|tool| scopes.add(&tool.scopes));
        scopes
    }

    /// Who keeps its replies, if its transport can pick one up again.
    pub fn resumable_at(&self) -> Option<&str> {
        match &self.backend {
            Backend::Http(model) if model.can_resume() => Some(&model.endpoint().issuer),
            _ => None,
        }
    }

    pub fn limits(&self) -> &Limits {
        &self.traits.limits
    }

    pub fn price(&self) -> Option<Price> {
        self.traits.price
    }

    pub fn identity(&self) -> ModelIdentity {
        let endpoint = self.endpoint();
        ModelIdentity {
            id: self.id.clone(),
            protocol: endpoint.map(|endpoint| endpoint.protocol.name()),
            model: endpoint.map(|endpoint| endpoint.model.clone()),
            base_url: endpoint.map(Endpoint::public_url),
        }
    }

    /// See [`Protocol::wraps_output`].
    pub fn wraps_output(&self) -> bool {
        match &self.backend {
            Backend::Http(model) => model.endpoint().protocol.wraps_output(),
            Backend::Custom(model) => model.wraps_output,
        }
    }

    pub(super) fn priced(&self, mut usage: Usage, is_estimate: bool) -> Spend {
        usage.cost = self.traits.price.map(|price| price.cost(&usage)).or(usage.cost);
        Spend { usage, is_estimate }
    }

    pub(super) fn check_clearance(&self, scopes: &Scopes) -> Result<()> {
        match scopes.beyond(&self.traits.clearance) {
            Some(label) => Err(Error::new(
                Code::ScopeViolation,
                format!("{} has no \"{label}\" in its allowScopes", self.id),
            )),
            None => Ok(()),
        }
    }
}
