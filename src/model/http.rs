//! One request over HTTP.

use futures::StreamExt;

use super::Timeouts;
use crate::error::{Code, Error, Result};
use crate::field::Field;
use crate::host::{Chunks, Host, Millis, Thrown};
use crate::json::{Document, Json};
use crate::time::{before, deadline};
use crate::wire::{
    ApiKey, ChatRequest, Draft, Endpoint, MAX_RESPONSE, Pieces, Reader, Secrets, http_failure, read_json,
    too_large,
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
    draft: &mut Draft<'_>,
) -> Result<Option<String>> {
    let (body, decoder) = endpoint.protocol.encode(endpoint, request);
    let mut exchange = Exchange::new(host, endpoint, timeouts);
    let reply = async {
        let mut chunks = exchange.send(&endpoint.protocol.chat_path(endpoint), body).await?;
        let mut reader = Reader::new(decoder, &exchange.secrets);
        while let Some(chunk) = exchange.watch.next(&mut chunks).await? {
            reader.push(&chunk.map_err(|it| network_error(it, &exchange.secrets))?, draft)?;
            if draft.ended {
                before(host, deadline(host, CLOSE_GRACE), chunks.next()).await;
                break;
            }
        }
        reader.finish(draft)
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
    let reply = exchange.read_whole(&path, vec![body.into()]).await;
    let outcome = reply.and_then(|reply| {
        read_json(&reply, &exchange.secrets, false, &mut |reply| deliver(&embedder.decode(reply)))
    });
    outcome.map_err(|error| exchange.secrets.redact(error))
}

/// Reads the list of models to its end, which leaves the connection open for the next request.
pub async fn ping(host: &dyn Host, endpoint: &Endpoint, timeouts: Timeouts) -> Result<()> {
    Exchange::new(host, endpoint, timeouts).read_whole("/models", Vec::new()).await.map(drop)
}

/// Applies the time-outs to one request: first for the first byte of its body, then between chunks.
pub struct Watch<'a> {
    host: &'a dyn Host,
    timeouts: Timeouts,
    first_byte_deadline: Option<Millis>,
}

impl<'a> Watch<'a> {
    pub fn new(host: &'a dyn Host, timeouts: Timeouts) -> Self {
        Self { host, timeouts, first_byte_deadline: Some(deadline(host, timeouts.first_byte)) }
    }

    pub async fn wait<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        let limit = self.first_byte_deadline.unwrap_or_else(|| deadline(self.host, self.timeouts.idle));
        before(self.host, limit, work).await.ok_or_else(|| self.timed_out())
    }

    pub async fn next(
        &mut self,
        chunks: &mut Chunks,
    ) -> Result<Option<std::result::Result<Vec<u8>, Thrown>>> {
        let chunk = self.wait(chunks.next()).await?;
        self.first_byte_deadline = None;
        Ok(chunk)
    }

    fn timed_out(&self) -> Error {
        let (what, time, option) = match self.first_byte_deadline {
            Some(_) => ("no reply came", self.timeouts.first_byte, "firstByteMs"),
            None => ("the reply stalled", self.timeouts.idle, "idleMs"),
        };
        Error::new(Code::Timeout, format!("{what} for {time} ms (timeouts.{option})"))
    }
}

struct Exchange<'a> {
    endpoint: &'a Endpoint,
    watch: Watch<'a>,
    /// Known once the key is.
    secrets: Secrets,
}

impl<'a> Exchange<'a> {
    fn new(host: &'a dyn Host, endpoint: &'a Endpoint, timeouts: Timeouts) -> Self {
        Self { endpoint, watch: Watch::new(host, timeouts), secrets: Secrets::default() }
    }

    /// Gives the body of a successful response.
    async fn send(&mut self, path: &str, body: Pieces) -> Result<Chunks> {
        let host = self.watch.host;
        let key = self.read_key().await?;
        self.secrets = self.endpoint.secrets(key.as_deref());
        let request = self.endpoint.request(path, key.as_deref(), body);
        let mut response = self.watch.wait(host.fetch(request)).await?.map_err(|thrown| {
            let error = network_error(thrown, &self.secrets);
            let place = format!("could not reach {}", self.endpoint.address.public());
            if error.code == Code::Network { error.prefixed(&place) } else { error }
        })?;
        if (200..300).contains(&response.status) {
            return Ok(response.body);
        }
        // The status says enough if the body fails, stalls or never ends.
        let mut text = Vec::new();
        while text.len() < MAX_ERROR_BODY
            && let Ok(Some(Ok(chunk))) = self.watch.wait(response.body.next()).await
        {
            text.extend_from_slice(&chunk);
        }
        text.truncate(MAX_ERROR_BODY);
        Err(http_failure(response.status, &*response.headers, &text, host.date()))
    }

    async fn read_whole(&mut self, path: &str, body: Pieces) -> Result<Vec<u8>> {
        let mut chunks = self.send(path, body).await?;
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
