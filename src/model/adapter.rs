//! One request to a model that the caller's own code reaches.

use std::cell::RefCell;
use std::rc::Rc;

use super::Timeouts;
use super::watch::Watch;
use crate::error::{Code, Error, Handle, Result};
use crate::field::{Field, parse};
use crate::host::{Host, Thrown};
use crate::json::{self, Json, Raw, Writer};
use crate::message::{FinishReason, Form};
use crate::usage::Usage;
use crate::wire::{ChatRequest, Draft, Effort, MAX_RESPONSE, ToolChoice, classify, too_large};

pub struct Adapter {
    pub issuer: Rc<str>,
    /// As [`Protocol::wraps_output`](crate::wire::Protocol::wraps_output).
    pub wraps_output: bool,
    chat: Option<Handle>,
    chat_stream: Option<Handle>,
    embed: Option<Handle>,
}

impl Adapter {
    pub fn read(config: &Field, id: &str) -> Result<Self> {
        let methods = config.with(config.json.get("$adapter"));
        // An adapter without an id is told from others by a mark that the host gives it.
        let mark = methods.json.get("mark").text();
        let adapter = Self {
            issuer: if mark.is_empty() { format!("adapter {id}") } else { format!("unnamed adapter {mark}") }
                .into(),
            wraps_output: methods.json.get("wrapsOutput").is_true(),
            chat: methods.get("chat").function()?,
            chat_stream: methods.get("chatStream").function()?,
            embed: methods.get("embed").function()?,
        };
        if adapter.chat.is_none() && adapter.chat_stream.is_none() && adapter.embed.is_none() {
            return Err(config.error("must have a chat, chatStream or embed method"));
        }
        Ok(adapter)
    }

    /// Gives the reply's native data.
    pub async fn chat(
        &self,
        host: &dyn Host,
        request: &ChatRequest,
        timeouts: Timeouts,
        draft: &RefCell<Draft>,
    ) -> Result<Option<String>> {
        let input = json::object(|out| self.write_request(request, out));
        let watch = Watch::new(host, timeouts);
        let mut native = None;
        if let Some(function) = self.chat_stream {
            let mut chunks = host.stream(function, &input);
            while let Some(chunk) = watch.next(&mut chunks).await? {
                let chunk = chunk.map_err(adapter_error)?;
                native = read(&String::from_utf8_lossy(&chunk), "chunk", read_chunk, draft)?.or(native);
            }
            return Ok(native);
        }
        let function = self
            .chat
            .ok_or_else(|| Error::new(Code::InvalidConfig, "it has no chat or chatStream method"))?;
        let response = watch.wait(host.call(function, &input)).await?.map_err(adapter_error)?;
        read(&response, "response", read_response, draft)
    }

    pub async fn embed(
        &self,
        host: &dyn Host,
        texts: &[String],
        timeouts: Timeouts,
        deliver: &mut dyn FnMut(&[Json]) -> Result<()>,
    ) -> Result<()> {
        let function = self.embed.ok_or_else(|| Error::new(Code::InvalidConfig, "it has no embed method"))?;
        let reply = Watch::new(host, timeouts).wait(host.call(function, &json::encode(texts))).await?;
        let reply = reply.map_err(adapter_error)?;
        deliver(&parse(&reply, "the vectors", Code::InvalidResponse)?.root().items().collect::<Vec<_>>())
    }

    fn write_request(&self, request: &ChatRequest, out: &mut Writer) {
        out.key("messages").array(|out| {
            for message in &request.messages {
                let form = Form::Adapter(&self.issuer);
                out.raw(&message.encoded(&self.issuer, &|message, out| message.write(form, out)));
            }
        });
        out.key("tools").array(|out| {
            request.tools.iter().for_each(|tool| out.object(|out| tool.describe("parameters", out)))
        });
        match &request.tool_choice {
            Some(ToolChoice::Named(name)) => out.key("toolChoice").object(|out| {
                out.field("name", name);
            }),
            Some(choice) => out.key("toolChoice").value(choice.mode()),
            None => {}
        }
        out.field("temperature", request.generation.temperature.as_deref().map(Raw))
            .field("maxTokens", request.generation.max_tokens)
            .field("outputSchema", request.output_schema.as_deref().map(Raw))
            .field("reasoning", request.generation.reasoning.map(Effort::name));
    }
}

type Read = fn(&Field, &mut Draft) -> Result<Option<String>>;

fn read(text: &str, name: &str, read_field: Read, draft: &RefCell<Draft>) -> Result<Option<String>> {
    if text.len() > MAX_RESPONSE {
        return Err(too_large());
    }
    let document = parse(text, name, Code::InvalidResponse)?;
    let draft = &mut *draft.borrow_mut();
    let native = read_field(&Field::new(document.root(), name, Code::InvalidResponse), draft)?;
    draft.check_size().map(|()| native)
}

fn read_response(response: &Field, draft: &mut Draft) -> Result<Option<String>> {
    response.object(&["role", "content", "toolCalls", "reasoning", "native", "finishReason", "usage"])?;
    response.get("reasoning").optional_text()?;
    response.get("content").optional_text()?;
    draft.push_reasoning(response.json.get("reasoning"));
    draft.push_text(response.json.get("content"));
    response.get("toolCalls").each(&mut |call| read_call(call, draft))?;
    read_finish(response, draft)
}

fn read_chunk(chunk: &Field, draft: &mut Draft) -> Result<Option<String>> {
    let content = chunk.get("content");
    match chunk.get("type").choice(&["text_delta", "reasoning_delta", "tool_call", "finish"])? {
        0 => content.text().map(|_| draft.push_text(content.json))?,
        1 => content.text().map(|_| draft.push_reasoning(content.json))?,
        2 => read_call(chunk, draft)?,
        _ => return read_finish(chunk, draft),
    }
    Ok(None)
}

fn read_call(call: &Field, draft: &mut Draft) -> Result<()> {
    call.get("name").text()?;
    draft.add_call(call.json.get("id"), call.json.get("name"), call.json.get("args")).map(drop)
}

fn read_finish(finish: &Field, draft: &mut Draft) -> Result<Option<String>> {
    draft.finish = finish.get("finishReason").optional_text()?.map(|name| FinishReason::from_name(&name));
    if finish.get("usage").is_set() {
        draft.usage = Some(Usage::read(&finish.get("usage"))?);
    }
    let native = finish.json.get("native");
    Ok(native.is_set().then(|| native.to_json()))
}

/// An adapter tells what it met by an error's `code`, or its `status`, which is 0 for a failure that the
/// provider reported within a stream. Anything else may be a bug, which trying again would not help.
fn adapter_error(thrown: Thrown) -> Error {
    let mut error = match (Code::of_model(&thrown.code), thrown.status) {
        (Some(code), _) => Error::new(code, thrown.message),
        (None, Some(status)) => {
            let (code, retryable) = classify(status, &format!("{} {}", thrown.code, thrown.message));
            Error::new(code, thrown.message).retryable(retryable)
        }
        (None, None) => Error::new(Code::Provider, thrown.message),
    };
    error.retryable = thrown.retryable.unwrap_or(error.retryable);
    error.status = thrown.status.filter(|&status| status > 0);
    error.retry_after = thrown.retry_after;
    error.cause = thrown.value;
    error
}
