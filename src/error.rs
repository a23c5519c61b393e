//! Failures, each with a code that programs can rely on.

use std::fmt;
use std::sync::Arc;

use crate::usage::Usage;

/// A result whose error is agentfold's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// What kind of failure an [`Error`] is. It prints as the code that JavaScript sees, such as `rate_limited`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Code {
    /// An option, a tool or a schema cannot be used.
    #[error("invalid_config")]
    InvalidConfig,
    /// A message, an id or stored data cannot be used.
    #[error("invalid_input")]
    InvalidInput,
    /// No registered model has that id.
    #[error("unknown_model")]
    UnknownModel,
    /// The provider refused the key.
    #[error("auth")]
    Auth,
    /// The account is out of credit.
    #[error("quota")]
    Quota,
    /// The provider asks you to slow down.
    #[error("rate_limited")]
    RateLimited,
    /// The request does not fit the model's context window.
    #[error("context_overflow")]
    ContextOverflow,
    /// The provider refused the request for another reason.
    #[error("bad_request")]
    BadRequest,
    /// The provider, or an adapter, failed.
    #[error("provider")]
    Provider,
    /// The request did not get through, or its reply was cut off.
    #[error("network")]
    Network,
    /// A time-out passed.
    #[error("timeout")]
    Timeout,
    /// The reply is not valid in the model's protocol.
    #[error("invalid_response")]
    InvalidResponse,
    /// The model's answer does not fit the `output` schema.
    #[error("invalid_output")]
    InvalidOutput,
    /// No model is cleared for the request's data.
    #[error("scope_violation")]
    ScopeViolation,
    /// A hook, or another of the caller's functions, threw.
    #[error("hook_failed")]
    HookFailed,
    /// A workflow's tool step or a model's script failed. After a script, the run goes on.
    #[error("tool_failed")]
    ToolFailed,
    /// Another run, here or elsewhere, is writing to the context.
    #[error("context_busy")]
    ContextBusy,
    /// The store failed, or holds what cannot be read.
    #[error("store")]
    Store,
    /// Something is larger than the documented limits allow.
    #[error("limit_exceeded")]
    LimitExceeded,
    /// A fault in agentfold itself.
    #[error("internal")]
    Internal,
}

impl Code {
    /// The codes that a model can fail with, and so those that an adapter may name.
    const OF_MODELS: [Self; 10] = [
        Self::Auth,
        Self::Quota,
        Self::RateLimited,
        Self::ContextOverflow,
        Self::BadRequest,
        Self::Provider,
        Self::Network,
        Self::Timeout,
        Self::InvalidResponse,
        Self::LimitExceeded,
    ];

    const OTHERS: [Self; 10] = [
        Self::InvalidConfig,
        Self::InvalidInput,
        Self::UnknownModel,
        Self::InvalidOutput,
        Self::ScopeViolation,
        Self::HookFailed,
        Self::ToolFailed,
        Self::ContextBusy,
        Self::Store,
        Self::Internal,
    ];

    pub(crate) fn of_model(name: &str) -> Option<Self> {
        Self::named(name).filter(|code| Self::OF_MODELS.contains(code))
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::OF_MODELS.iter().chain(&Self::OTHERS).copied().find(|code| code.to_string() == name)
    }
}

/// Any failure. Branch on its [`code`](Self::code), and show or log its message, which never holds a key.
#[derive(Debug, Clone)]
pub struct Error(Box<Details>);

/// Boxed, so that a `Result` is no larger than its value.
#[derive(Debug, Clone)]
struct Details {
    code: Code,
    message: String,
    is_retryable: bool,
    status: Option<u64>,
    model: Option<String>,
    request_id: Option<String>,
    retry_after: Option<u64>,
    usage: Option<Usage>,
    cause: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

impl Error {
    /// It is retryable if its code is `RateLimited`, `Network` or `Timeout`.
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self::from_parts(code, message.into())
    }

    /// A failure of your own code, with the code `HookFailed`. It suits `map_err` in a tool or a hook.
    pub fn other(cause: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self::new(Code::HookFailed, cause.to_string()).with_cause(cause)
    }

    fn from_parts(code: Code, message: String) -> Self {
        let is_retryable = matches!(code, Code::RateLimited | Code::Network | Code::Timeout);
        let (status, model, request_id, retry_after, usage, cause) = Default::default();
        Self(Box::new(Details {
            code,
            message,
            is_retryable,
            status,
            model,
            request_id,
            retry_after,
            usage,
            cause,
        }))
    }

    /// What kind of failure it is.
    pub fn code(&self) -> Code {
        self.0.code
    }

    /// What went wrong, for a person to read.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Whether the same request may succeed later.
    pub fn is_retryable(&self) -> bool {
        self.0.is_retryable
    }

    /// The provider's HTTP status.
    pub fn status(&self) -> Option<u64> {
        self.0.status
    }

    /// The id of the model that failed.
    pub fn model(&self) -> Option<&str> {
        self.0.model.as_deref()
    }

    /// The provider's id for the request that failed, which its support asks for.
    pub fn request_id(&self) -> Option<&str> {
        self.0.request_id.as_deref()
    }

    /// How many milliseconds the provider asked you to wait before the next request.
    pub fn retry_after_ms(&self) -> Option<u64> {
        self.0.retry_after
    }

    /// The tokens that a failed run used, across pauses and including its sub-agents.
    pub fn usage(&self) -> Option<Usage> {
        self.0.usage
    }

    /// Says whether a model that fails with this error is tried again.
    pub fn with_retryable(mut self, is_retryable: bool) -> Self {
        self.0.is_retryable = is_retryable;
        self
    }

    /// Sets the error that [`source`](std::error::Error::source) returns.
    pub fn with_cause(mut self, cause: impl std::error::Error + Send + Sync + 'static) -> Self {
        self.0.cause = Some(Arc::new(cause));
        self
    }

    pub(crate) fn without_cause(mut self) -> Self {
        self.0.cause = None;
        self
    }

    pub(crate) fn with_code(mut self, code: Code) -> Self {
        self.0.code = code;
        self
    }

    pub(crate) fn with_message(mut self, message: String) -> Self {
        self.0.message = message;
        self
    }

    pub(crate) fn with_status(mut self, status: Option<u64>) -> Self {
        self.0.status = status;
        self
    }

    pub(crate) fn with_retry_after(mut self, delay: Option<u64>) -> Self {
        self.0.retry_after = delay;
        self
    }

    pub(crate) fn with_request_id(mut self, id: Option<String>) -> Self {
        self.0.request_id = id;
        self
    }

    pub(crate) fn with_usage(mut self, usage: Usage) -> Self {
        self.0.usage = Some(usage);
        self
    }

    pub(crate) fn with_model_id(mut self, id: Option<String>) -> Self {
        self.0.model = id;
        self
    }

    /// Names the model, in the message too.
    pub(crate) fn with_model(self, id: &str) -> Self {
        self.with_model_id(Some(id.to_owned())).prefixed(id)
    }

    /// Says where the failure happened, ahead of what it was.
    pub(crate) fn prefixed(self, place: &str) -> Self {
        let message = format!("{place}: {}", self.0.message);
        self.with_message(message)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.0.cause.as_deref()?)
    }
}

pub(crate) fn invalid_config(message: impl Into<String>) -> Error {
    Error::new(Code::InvalidConfig, message)
}
