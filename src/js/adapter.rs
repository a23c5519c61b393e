//! A model that a JavaScript adapter reaches.

use std::cell::Cell;
use std::rc::Rc;

use async_trait::async_trait;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::bridge::{Callback, Thrown};
use crate::error::{Code, Error, Result, invalid_config};
use crate::host::AsyncFn;
use crate::json::{self, Document, Json};
use crate::message::{FinishReason, MadeFileJson, ProviderCallStatus, ResponseInfo, SourceJson};
use crate::model::{ChatModel, CustomModel, ReplySink};
use crate::read::{self, RawJson, RawString, UsageJson};
use crate::wire::{ChatRequest, Draft, MAX_RESPONSE, classify, read_finish_reason, too_large};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AdapterOptions {
    chat: Option<Callback>,
    chat_stream: Option<Callback>,
    embed: Option<Callback>,
    wraps_output: bool,
    compat: Option<RawJson>,
    /// Tells an adapter that has no id from others.
    mark: Option<String>,
}

impl AdapterOptions {
    pub fn into_model(self, id: &str) -> Result<CustomModel> {
        let issuer = self
            .mark
            .map_or_else(|| CustomModel::issuer_named(id), |it| format!("unnamed adapter {it}").into());
        let chat = self.chat_stream.or(self.chat).map(|function| {
            Rc::new(Adapter { issuer: issuer.clone(), function, streams: self.chat_stream.is_some() })
                as Rc<dyn ChatModel>
        });
        if chat.is_none() && self.embed.is_none() {
            return Err(invalid_config("must have a chat, chatStream or embed method"));
        }
        let profile = CustomModel::profile(self.compat.map(|json| json.0).unwrap_or_default())?;
        Ok(CustomModel {
            issuer,
            wraps_output: self.wraps_output,
            profile,
            chat,
            embed: self.embed.map(embedder),
        })
    }
}

fn embedder(function: Callback) -> AsyncFn<Vec<String>, String> {
    Rc::new(move |texts| function.ask(&json::encode(texts.as_slice()), |reply| reply.map_err(adapter_error)))
}

struct Adapter {
    issuer: Rc<str>,
    function: Callback,
    streams: bool,
}

#[async_trait(?Send)]
impl ChatModel for Adapter {
    async fn chat(&self, request: &ChatRequest, reply: &ReplySink) -> Result<()> {
        let input = || json::object(|out| request.write(&self.issuer, out));
        if !self.streams {
            let response = self.function.call(&input());
            return read_reply::<Response>(&response.await.map_err(adapter_error)?, "response")?
                .write_to(reply);
        }
        let failure = Rc::new(Cell::new(None));
        let (sink, noted) = (reply.share(), failure.clone());
        let on_chunk = move |bytes: &[u8]| {
            let written = read_reply::<Chunk>(&String::from_utf8_lossy(bytes), "chunk")
                .and_then(|it| it.write_to(&sink));
            written.map_err(|error| noted.set(Some(error))).is_ok()
        };
        let stream = self.function.stream(&input(), Rc::new(on_chunk));
        let outcome = stream.await.map_err(adapter_error);
        failure.take().map_or(outcome, Err)
    }
}

fn read_reply<T: DeserializeOwned>(json: &str, name: &str) -> Result<T> {
    if json.len() > MAX_RESPONSE {
        Err(too_large())
    } else {
        read::from_text(json, name, Code::InvalidResponse)
    }
}

/// Texts stay JSON, since one chunk may end within a surrogate pair that the next completes.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Response {
    #[serde(rename = "role")]
    _role: IgnoredAny,
    content: Option<RawString>,
    tool_calls: Vec<Call>,
    reasoning: Option<RawString>,
    #[serde(rename = "...")]
    finish: Finish,
}

#[derive(Deserialize)]
struct Chunk {
    #[serde(rename = "*")]
    _others: IgnoredAny,
    #[serde(rename = "...")]
    kind: ChunkKind,
}

#[derive(Deserialize)]
#[serde(rename = "a chunk, by type", rename_all = "snake_case")]
enum ChunkKind {
    TextDelta { content: RawString },
    ReasoningDelta { content: RawString },
    ToolCall(Call),
    Finish(Finish),
}

#[derive(Deserialize)]
struct Call {
    id: RawJson,
    name: RawString,
    args: RawJson,
    #[serde(rename = "providerStatus")]
    provider_status: Option<ProviderCallStatus>,
    #[serde(rename = "*")]
    _others: IgnoredAny,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Finish {
    native: Option<RawJson>,
    finish_reason: Option<String>,
    /// The provider's own word for it, which can say more.
    #[serde(rename = "$rawReason")]
    raw_reason: Option<String>,
    #[serde(rename = "$textlessNative")]
    textless_native: Option<RawJson>,
    usage: Option<UsageJson>,
    sources: Vec<SourceJson>,
    files: Vec<MadeFileJson>,
    response: RawJson,
    #[serde(rename = "$hasToolTokens")]
    has_tool_tokens: bool,
}

impl Response {
    fn write_to(self, reply: &ReplySink) -> Result<()> {
        reply.write(|draft| {
            self.reasoning.iter().for_each(|text| draft.push_reasoning(Document::trusted(&text.0).root()));
            self.content.iter().for_each(|text| draft.push_text(Document::trusted(&text.0).root()));
            self.tool_calls.iter().try_for_each(|call| call.add_to(draft))
        })?;
        self.finish.write_to(reply)
    }
}

impl Chunk {
    fn write_to(self, reply: &ReplySink) -> Result<()> {
        let (push, RawString(text)): (fn(&mut Draft, Json), _) = match self.kind {
            ChunkKind::TextDelta { content } => (Draft::push_text, content),
            ChunkKind::ReasoningDelta { content } => (Draft::push_reasoning, content),
            ChunkKind::ToolCall(call) => return reply.write(|draft| call.add_to(draft)),
            ChunkKind::Finish(finish) => return finish.write_to(reply),
        };
        reply.write(|draft| {
            push(draft, Document::trusted(&text).root());
            Ok(())
        })
    }
}

impl Call {
    fn add_to(&self, draft: &mut Draft) -> Result<()> {
        let [id, name, args] = [&self.id.0, &self.name.0, &self.args.0].map(|json| Document::trusted(json));
        let Some(status) = self.provider_status else {
            return draft.add_call(id.root(), name.root(), args.root()).map(drop);
        };
        draft.report_provider_call(&id.root().text(), &name.root().text(), status, args.root());
        Ok(())
    }
}

impl Finish {
    fn write_to(self, reply: &ReplySink) -> Result<()> {
        self.native.into_iter().for_each(|native| reply.set_native(native.0));
        reply.write(|draft| {
            draft.textless_native = self.textless_native.map(|native| native.0);
            SourceJson::into_sources(self.sources).into_iter().for_each(|source| draft.join_source(source));
            MadeFileJson::into_files(self.files).into_iter().for_each(|file| draft.add_file(file));
            draft.has_tool_tokens = self.has_tool_tokens;
            draft.response = ResponseInfo::read(Document::trusted(&self.response.0).root());
            draft.usage = self.usage.map(Into::into).or(draft.usage);
            draft.finish = match read_finish_reason(&self.raw_reason.unwrap_or_default())? {
                FinishReason::Other => self.finish_reason.map(|name| FinishReason::from_name(&name)),
                reason => Some(reason),
            };
            Ok(())
        })
    }
}

/// An adapter tells what it met by an error's `code`, or its `status`, which is 0 for a failure that the
/// provider reported within a stream. Anything else may be a bug, which trying again would not help.
fn adapter_error(mut thrown: Thrown) -> Error {
    let (code, by_status) = match (Code::of_model(&thrown.code), thrown.status) {
        (Some(code), _) => (code, None),
        (None, Some(status)) => {
            let (code, is_retryable) = classify(status, &format!("{} {}", thrown.code, thrown.message));
            (code, Some(is_retryable))
        }
        (None, None) => (Code::Provider, None),
    };
    let Thrown { status, retryable, retry_after, .. } = thrown;
    let request_id = thrown.request_id.take();
    let error = thrown
        .into_error(code)
        .with_request_id(request_id)
        .with_status(status.filter(|&status| status > 0))
        .with_retry_after(retry_after);
    let is_retryable = retryable.or(by_status).unwrap_or(error.is_retryable());
    error.with_retryable(is_retryable)
}
