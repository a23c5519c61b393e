//! Writes messages as JSON.

use super::{Assistant, Message, Native, Role, ToolCall};
use crate::json::{Encode, Raw, Writer, unless_empty};

#[derive(Clone, Copy)]
pub enum Form<'a> {
    /// What callers read.
    Public,
    /// What records hold. JSON that must go back byte for byte is kept in strings, where no parser along
    /// the way can reorder its keys or round its numbers. The sources and a reply's files are in the record beside it.
    Stored,
    /// What the adapter with this issuer is asked with: its own native data, as it gave it, and no other.
    Adapter(&'a str),
}

impl Encode for Message {
    fn encode(&self, out: &mut Writer) {
        self.write(Form::Public, out);
    }
}

impl Message {
    pub(crate) fn write(&self, form: Form, out: &mut Writer) {
        out.object(|out| {
            match &self.role {
                Role::System(content) => out.field("role", "system").field("content", content),
                Role::User(content) => out.field("role", "user").field("content", content),
                Role::Assistant(assistant) => write_assistant(assistant, form, out),
                Role::Tool(result) => out
                    .field("role", "tool")
                    .field("toolCallId", &result.call_id)
                    .field("content", &result.content)
                    .field("isError", result.is_error.then_some(true)),
            };
            out.field("scopes", &self.scopes);
            if let Form::Public = form {
                out.field("sources", unless_empty(&self.sources));
            }
        });
    }
}

fn write_assistant<'a>(assistant: &Assistant, form: Form, out: &'a mut Writer) -> &'a mut Writer {
    out.field("role", "assistant").field("content", &assistant.text);
    if !assistant.calls.is_empty() {
        out.key("toolCalls").array(|out| assistant.calls.iter().for_each(|call| write_call(call, form, out)));
    }
    if !assistant.reasoning.is_empty() {
        out.field("reasoning", &assistant.reasoning);
    }
    if !matches!(form, Form::Stored) {
        out.field("files", unless_empty(&assistant.files));
    }
    if let Some(native) = &assistant.native {
        write_native(native, form, out);
    }
    out
}

fn write_call(call: &ToolCall, form: Form, out: &mut Writer) {
    match form {
        Form::Stored => out.object(|out| {
            out.field("id", &call.id).field("name", &call.name).field("args", &*call.args);
            out.field("givenId", &call.given_id);
        }),
        _ => out.value(call),
    }
}

fn write_native(native: &Native, form: Form, out: &mut Writer) {
    match form {
        Form::Adapter(issuer) => {
            out.field("native", (native.issuer == issuer).then_some(Raw(&native.data)));
        }
        _ if native.issuer.is_empty() => out.key("native").raw(&native.data),
        Form::Public => out.key("native").object(|out| {
            out.field("issuer", &native.issuer).field("data", Raw(&native.data));
        }),
        Form::Stored => out.key("native").object(|out| {
            out.field("issuer", &native.issuer).field("text", &native.data);
        }),
    }
}
