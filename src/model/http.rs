//! One request over HTTP.

use std::cell::RefCell;
use std::rc::Rc;

use futures::StreamExt;

use super::Timeouts;
use super::intake::Intake;
use super::watch::Watch;
use crate::error::{Code, Error, Result};
use crate::field::Field;
use crate::host::{Chunks, Host, HttpResponse, Millis, Sink, Thrown};
use crate::json::{Document, Json, Pieces};
use crate::time::{before, deadline};
use crate::wire::{
    ApiKey, ChatRequest, Draft, Endpoint, MAX_RESPONSE, Payloads, Reader, Secrets, http_failure, too_large,
};

const MAX_ERROR_BODY: usize = 64 << 10;
/// A connection can be used again only if its body was read to the end, which follows the last event at once.
const CLOSE_GRACE: Millis = 50;

/// Gives the reply's native data.
pub async fn chat(
    host: &dyn Host,
    endpoint: &Endpoint,
    request: &ChatRequest,
    timeouts: Timeouts,
    draft: &Rc<RefCell<Draft>>,
) -> Result<Option<String>> {
    let (body, decoder) = endpoint.protocol.encode(endpoint, request);
    let mut exchange = Exchange::new(host, endpoint, timeouts);
    let reply = async {
        let mut response = exchange.send(&endpoint.protocol.chat_path(endpoint), body).await?;
        let Exchange { watch, secrets, .. } = &exchange;
        let intake = Intake::new(Reader::new(decoder, secrets.clone()), draft.clone(), watch.share());
        response.shortcut.open(intake.clone());
        while let Some(chunk) = watch.next(&mut response.body).await? {
            if !intake.take(&chunk.map_err(|it| network_error(it, secrets))?, host.now()) {
                response.shortcut.close();
                if intake.has_ended() {
                    before(host, deadline(host, CLOSE_GRACE), response.body.next()).await;
                }
                break;
            }
        }
        intake.finish()
    };
    reply.await.map_err(|error| exchange.secrets.redact(error))
}

pub async fn embed(
    host: &dyn Host,
    endpoint: &Endpoint,
    texts: &[String],
    timeouts: Timeouts,
    deliver: &mut dyn FnMut(&[Json]) -> Result<()>,
) -> Result<()> {
    let embedder = endpoint.protocol.embedder().ok_or_else(|| {
        Error::new(Code::InvalidConfig, "its protocol has no embeddings: set roles.embed to a model that has")
    })?;
    let (path, body) = embedder.encode(endpoint, texts);
    let mut exchange = Exchange::new(host, endpoint, timeouts);
    let reply = exchange.read_whole(&path, Pieces(vec![body.into()])).await;
    let outcome = reply.and_then(|reply| {
        Payloads::new(exchange.secrets.clone())
            .read(&reply, false, &mut |reply| deliver(&embedder.decode(reply)))
    });
    outcome.map_err(|error| exchange.secrets.redact(error))
}

/// Reads the list of models to its end, which leaves the connection open for the next request.
pub async fn ping(host: &dyn Host, endpoint: &Endpoint, timeouts: Timeouts) -> Result<()> {
    Exchange::new(host, endpoint, timeouts).read_whole("/models", Pieces::default()).await.map(drop)
}

struct Exchange<'a> {
    endpoint: &'a Endpoint,
    watch: Watch<'a>,
    /// Known once the key is.
    secrets: Rc<Secrets>,
}

impl<'a> Exchange<'a> {
    fn new(host: &'a dyn Host, endpoint: &'a Endpoint, timeouts: Timeouts) -> Self {
        Self { endpoint, watch: Watch::new(host, timeouts), secrets: Rc::default() }
    }

    /// Gives a successful response.
    async fn send(&mut self, path: &str, body: Pieces) -> Result<HttpResponse> {
        let host = self.watch.host;
        let key = self.read_key().await?;
        self.secrets = Rc::new(self.endpoint.secrets(key.as_deref()));
        let request = self.endpoint.request(path, key.as_deref(), body);
        let mut response = self.watch.wait(host.fetch(request)).await?.map_err(|thrown| {
            let error = network_error(thrown, &self.secrets);
            let place = format!("could not reach {}", self.endpoint.address.public());
            if error.code == Code::Network { error.prefixed(&place) } else { error }
        })?;
        if (200..300).contains(&response.status) {
            return Ok(response);
        }
        let text = self.read_error_body(&mut response.body).await;
        Err(http_failure(response.status, &*response.headers, text.as_bytes(), host.date()))
    }

    /// As much as comes. The status says enough if the body fails, stalls or never ends.
    async fn read_error_body(&self, body: &mut Chunks) -> String {
        let mut bytes = Vec::new();
        while bytes.len() <= MAX_ERROR_BODY {
            match self.watch.wait(body.next()).await {
                Ok(Some(Ok(chunk))) => bytes.extend_from_slice(&chunk),
                Ok(None) => return String::from_utf8_lossy(&bytes).into_owned(),
                _ => break,
            }
        }
        bytes.truncate(MAX_ERROR_BODY);
        self.secrets.before_cut(&String::from_utf8_lossy(&bytes)).to_owned()
    }

    async fn read_whole(&mut self, path: &str, body: Pieces) -> Result<Vec<u8>> {
        let mut chunks = self.send(path, body).await?.body;
        let mut reply = Vec::new();
        while let Some(chunk) = self.watch.next(&mut chunks).await? {
            reply.extend_from_slice(&chunk.map_err(|it| network_error(it, &self.secrets))?);
            if reply.len() > MAX_RESPONSE {
                return Err(too_large());
            }
        }
        Ok(reply)
    }

    async fn read_key(&self) -> Result<Option<String>> {
        match self.endpoint.key {
            ApiKey::Fixed(ref key) => Ok(key.clone()),
            ApiKey::Function(function) => {
                let reply = self.watch.wait(self.watch.host.call(function, "null")).await?;
                let reply = reply.map_err(|thrown| thrown.into_error(Code::Auth, "apiKey threw"))?;
                ApiKey::read(&Field::new(Document::trusted(&reply).root(), "apiKey()", Code::InvalidConfig))
            }
        }
    }
}

fn network_error(thrown: Thrown, secrets: &Secrets) -> Error {
    // A caller's `fetch` may know better, as a replay that has no such request does.
    let mut error = Error::new(Code::of_model(&thrown.code).unwrap_or(Code::Network), thrown.message);
    error.retryable = thrown.retryable.unwrap_or(error.retryable);
    error.cause = thrown.value.filter(|_| thrown.contents.is_some_and(|it| !secrets.are_in(&it)));
    error
}
