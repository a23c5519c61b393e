//! Reads messages in the form that callers write and that records hold.

use super::{Assistant, Content, MAX_CALLS, Message, Native, Role, ToolCall, ToolResult};
use crate::error::{Code, Error, Result};
use crate::field::Field;
use crate::json::{Document, Kind};
use crate::scope::Scopes;

impl Message {
    pub fn read(field: &Field) -> Result<Self> {
        if !field.is_object() {
            return Err(field.expected("a message"));
        }
        let role = match field.get("role").choice(&["system", "user", "assistant", "tool"])? {
            0 => Role::System(read_system(field)?),
            1 => Role::User(read_content(field)?),
            2 => Role::Assistant(read_assistant(field)?),
            _ => Role::Tool(read_result(field)?),
        };
        Ok(Self { role, scopes: Scopes::read_list(&field.get("scopes"))? })
    }

    /// Reads a run's input: a string, parts or messages.
    pub fn read_input(field: &Field) -> Result<Vec<Self>> {
        let first = field.json.first();
        let is_parts = first.get("type").is_set() && !first.get("role").is_set();
        match field.json.kind() {
            Kind::Array if !is_parts => field.list(Self::read),
            Kind::Array | Kind::String => Self::read_user(field).map(|message| vec![message]),
            _ => Err(field.expected("a string, an array of parts or an array of messages")),
        }
    }

    pub fn read_user(content: &Field) -> Result<Self> {
        Ok(Self { role: Role::User(Content::read(content)?), scopes: Scopes::default() })
    }
}

fn read_content(message: &Field) -> Result<Content> {
    message.object(&["role", "content", "scopes"])?;
    Content::read(&message.get("content"))
}

fn read_system(message: &Field) -> Result<Content> {
    let content = read_content(message)?;
    if content.media().next().is_some() {
        return Err(message.error("is a system message, which can hold only text"));
    }
    Ok(content)
}

fn read_assistant(message: &Field) -> Result<Assistant> {
    message.object(&["role", "content", "toolCalls", "reasoning", "native", "scopes"])?;
    if message.json.get("toolCalls").items().nth(MAX_CALLS).is_some() {
        return Err(Error::new(
            Code::LimitExceeded,
            format!("{} has over {MAX_CALLS} tool calls", message.path),
        ));
    }
    Ok(Assistant {
        text: message.get("content").optional_text()?.unwrap_or_default(),
        reasoning: message.get("reasoning").optional_text()?.unwrap_or_default(),
        calls: message.get("toolCalls").list(ToolCall::read)?,
        native: read_native(&message.get("native")),
    })
}

/// Native data that names no issuer is kept, and goes to nobody.
fn read_native(field: &Field) -> Option<Box<Native>> {
    let native = field.json;
    let issuer = native.get("issuer").text().into_owned();
    let data = match native.get("text").text() {
        _ if issuer.is_empty() => native.to_json(),
        text if Document::parse(&text).is_ok() => text.into_owned(),
        _ => native.get("data").is_set().then(|| native.get("data").to_json())?,
    };
    field.is_set().then(|| Box::new(Native { issuer, data }))
}

fn read_result(message: &Field) -> Result<ToolResult> {
    message.object(&["role", "toolCallId", "content", "isError", "scopes"])?;
    Ok(ToolResult {
        call_id: message.get("toolCallId").text()?,
        content: Content::read(&message.get("content"))?,
        is_error: message.get("isError").flag()?.unwrap_or_default(),
    })
}
