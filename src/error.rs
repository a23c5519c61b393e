//! Failures, each with a code that programs can rely on.

use std::ops::{Deref, DerefMut};

use crate::json::{Encode, Writer};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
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
    /// The provider asks for a slower pace.
    #[error("rate_limited")]
    RateLimited,
    /// The request does not fit the model's window.
    #[error("context_overflow")]
    ContextOverflow,
    /// The provider refused the request as it stands.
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
    /// The reply is not in the protocol's form.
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

    pub fn of_model(name: &str) -> Option<Self> {
        Self::OF_MODELS.into_iter().find(|code| code.to_string() == name)
    }
}

/// Boxed, so that a `Result` is no larger than its value.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{}", .0.message)]
pub struct Error(Box<Details>);

#[derive(Debug, Clone)]
pub struct Details {
    pub code: Code,
    pub message: String,
    pub retryable: bool,
    pub status: Option<u64>,
    pub model: Option<String>,
    /// What the caller's code threw.
    pub cause: Option<Handle>,
    /// How many milliseconds the server asked us to wait.
    pub retry_after: Option<u64>,
}

/// A value that only the host can hold, such as a function or an exception.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Handle(pub u32);

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self::with_message(code, message.into())
    }

    fn with_message(code: Code, message: String) -> Self {
        let retryable = matches!(code, Code::RateLimited | Code::Network | Code::Timeout);
        let (status, model, cause, retry_after) = (None, None, None, None);
        Self(Box::new(Details { code, message, retryable, status, model, cause, retry_after }))
    }

    pub fn retryable(mut self, retryable: bool) -> Self {
        self.retryable = retryable;
        self
    }

    /// Says where the failure happened, ahead of what it was.
    pub fn prefixed(mut self, place: &str) -> Self {
        self.message = format!("{place}: {}", self.message);
        self
    }
}

impl Deref for Error {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl DerefMut for Error {
    fn deref_mut(&mut self) -> &mut Details {
        &mut self.0
    }
}

impl Encode for Error {
    fn encode(&self, out: &mut Writer) {
        out.object(|out| {
            out.field("code", self.code.to_string())
                .field("message", &self.message)
                .field("retryable", self.retryable)
                .field("status", self.status)
                .field("retryAfterMs", self.retry_after)
                .field("model", &self.model)
                .field("cause", self.cause);
        });
    }
}

impl Encode for Handle {
    fn encode(&self, out: &mut Writer) {
        out.value(u64::from(self.0));
    }
}
