//! A model that is reached over HTTP, and one request to it.

use std::cell::{OnceCell, RefCell};
use std::error::Error as _;
use std::rc::Rc;

use futures::future::LocalBoxFuture;

use super::response::{Consumer, Response};
use super::timer::ReplyTimer;
use crate::error::{Code, Error, Result, invalid_config};
use crate::host::{AsyncFn, HttpRequest, Millis, ResponseSink};
use crate::json::{Json, Pieces, clipped};
use crate::message::LONGEST_RESPONSE_NAME;
use crate::wait::{race, within};
use crate::wire::{
    Credentials, Draft, Endpoint, FittedRequest, Payloads, ProviderTool, Reader, Secrets, clean_headers,
    clean_key,
};

/// How long to wait for the end of the body after the last event, so that the connection can be used again.
const CLOSE_GRACE: Millis = 50;

/// Stands in for [`Host::fetch`](crate::Host::fetch) in one model's requests.
pub type Fetch = Rc<dyn Fn(HttpRequest, Rc<dyn ResponseSink>) -> LocalBoxFuture<'static, Result<()>>>;

/// Carries a model's chat requests in a way of its own, and gives each reply as HTTP would.
pub struct Transport {
    pub send: Fetch,
    /// Whether it can pick a reply up again by its id.
    pub can_resume: bool,
}

pub struct HttpModel {
    endpoint: Endpoint,
    getters: Getters,
    fetch: Option<Fetch>,
    transport: Option<Transport>,
}

/// Each is asked for each request, and stands in for what the endpoint has.
#[derive(Default)]
pub struct Getters {
    pub key: Option<AsyncFn<(), String>>,
    pub headers: Option<AsyncFn<(), Vec<(String, String)>>>,
}

/// The credentials of one request, with all that must be kept out of what comes of it.
struct Access {
    credentials: Credentials,
    secrets: Rc<Secrets>,
    /// Set once the response has ended.
    request_id: OnceCell<String>,
}

impl Access {
    fn to_public(&self, error: Error) -> Error {
        self.secrets.redact(error).with_request_id(self.request_id.get().cloned())
    }
}

impl HttpModel {
    pub fn new(
        endpoint: Endpoint,
        getters: Getters,
        fetch: Option<Fetch>,
        transport: Option<Transport>,
    ) -> Self {
        Self { endpoint, getters, fetch, transport }
    }

    pub fn can_resume(&self) -> bool {
        self.transport.as_ref().is_some_and(|transport| transport.can_resume)
    }

    pub fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    /// Fills `draft`, and gives the reply's native data.
    pub(super) async fn chat(
        &self,
        request: &FittedRequest,
        resume_id: Option<String>,
        draft: &Rc<RefCell<Draft>>,
        timer: &Rc<ReplyTimer>,
    ) -> Result<Option<String>> {
        let (endpoint, access) = (&self.endpoint, self.access(&request.request.provider_tools, timer).await?);
        let (body, decoder) = endpoint.protocol.encode(endpoint, request);
        draft.borrow_mut().begin(request);
        if resume_id.is_some() {
            draft.borrow_mut().allow_for_tools(&request.left_out_tools);
        }
        let consumer = Consumer::Reply(Box::new(Reader::new(decoder, access.secrets.clone())), draft.clone());
        let sent = endpoint.request(&endpoint.protocol.chat_path(endpoint), &access.credentials, body);
        let fetch = self.transport.as_ref().map(|transport| &transport.send).or(self.fetch.as_ref());
        let outcome = self.send(HttpRequest { resume_id, ..sent }, fetch, &access, consumer, timer).await;
        draft.borrow_mut().response.request_id = access.request_id.get().cloned();
        outcome.and_then(Consumer::finish_reply).map_err(|error| access.to_public(error))
    }

    pub(super) async fn embed(
        &self,
        texts: &[String],
        deliver: &mut dyn FnMut(&[Json]) -> Result<()>,
        timer: &Rc<ReplyTimer>,
    ) -> Result<()> {
        let embedder = self.endpoint.protocol.embedder().ok_or_else(|| {
            invalid_config("its protocol has no embeddings: set roles.embed to a model that has")
        })?;
        let (path, body) = embedder.encode(&self.endpoint, texts);
        let access = self.access(&[], timer).await?;
        let request = self.endpoint.request(&path, &access.credentials, Pieces::new(body, Vec::new()));
        let reply = self.send(request, self.fetch.as_ref(), &access, Consumer::Bytes(Vec::new()), timer);
        let outcome = reply.await.and_then(|reply| {
            let mut payloads = Payloads::new(access.secrets.clone());
            payloads.read(&reply.into_bytes(), false, &mut |reply| deliver(&embedder.decode(reply)))
        });
        outcome.map_err(|error| access.to_public(error))
    }

    /// Reads the list of models to its end, which leaves the connection open for the next request.
    pub(super) async fn ping(&self, timer: &Rc<ReplyTimer>) -> Result<()> {
        let access = self.access(&[], timer).await?;
        let request = self.endpoint.request("/models", &access.credentials, Pieces::default());
        let reply = self.send(request, self.fetch.as_ref(), &access, Consumer::Bytes(Vec::new()), timer);
        reply.await.map(drop).map_err(|error| access.to_public(error))
    }

    async fn access(&self, tools: &[Rc<ProviderTool>], timer: &ReplyTimer) -> Result<Access> {
        let mut given = self.endpoint.credentials.clone();
        if let Some(get_key) = &self.getters.key {
            let key = timer.limit(get_key(())).await.map_err(|error| Secrets::default().redact(error))?;
            given.key = clean_key(&key, "apiKey()")?;
        }
        if let Some(get_headers) = &self.getters.headers {
            let headers = timer.limit(get_headers(())).await;
            let headers = headers.map_err(|error| self.endpoint.secrets(&given).redact(error))?;
            given.headers = clean_headers(headers, "headers()")?;
        }
        let mut secrets = self.endpoint.secrets(&given);
        tools.iter().for_each(|tool| tool.add_secrets_to(&mut secrets));
        Ok(Access { secrets: Rc::new(secrets), credentials: given, request_id: OnceCell::new() })
    }

    /// Gives the consumer back, with all of a successful response's body in it.
    async fn send(
        &self,
        request: HttpRequest,
        fetch: Option<&Fetch>,
        Access { secrets, request_id, .. }: &Access,
        consumer: Consumer,
        timer: &Rc<ReplyTimer>,
    ) -> Result<Consumer> {
        let response = Response::new(consumer, timer.clone());
        let mut transfer = match fetch {
            Some(fetch) => fetch(request, response.clone()),
            None => timer.host().fetch(request, response.clone()),
        };
        let until_decided = async {
            match race(&mut transfer, response.decided()).await {
                Ok(outcome) => {
                    outcome.map(|()| true).map_err(|error| self.transfer_error(error, &response, secrets))
                }
                Err(()) => Ok(false),
            }
        };
        let is_over = timer.limit(until_decided).await;
        if matches!(is_over, Ok(false)) && response.has_ended() {
            within(timer.host(), CLOSE_GRACE, transfer).await;
        }
        if let Some(id) = response.take_request_id() {
            request_id.get_or_init(|| clipped(&secrets.without_keys(id.into()), LONGEST_RESPONSE_NAME));
        }
        response.close(is_over.map(drop), secrets)
    }

    fn transfer_error(&self, mut error: Error, response: &Response, secrets: &Secrets) -> Error {
        // An HTTP client's error may hold its whole request.
        if error.source().is_some_and(|cause| secrets.are_in(&format!("{cause:?} {cause}"))) {
            error = error.without_cause();
        }
        if error.code() == Code::Network && !response.has_head() {
            error = error.prefixed(&format!("could not reach {}", self.endpoint.address.public()));
        }
        error
    }
}
