//! Gives earlier calls and their results a form that the model's chat template takes.

use crate::message::{Assistant, Role, SharedMessage, plain_text};
use crate::wire::Compat;
use crate::wire::body::legal_id;
use crate::wire::compat::CallIds;

pub fn fit(mut messages: Vec<SharedMessage>, compat: &Compat) -> Vec<SharedMessage> {
    if !compat.tool_messages {
        messages.iter_mut().for_each(tell_in_words);
    }
    if compat.call_ids == CallIds::Short {
        messages.iter_mut().for_each(shorten_ids);
    }
    if compat.parallel_calls { messages } else { one_call_a_step(messages) }
}

fn tell_in_words(message: &mut SharedMessage) {
    let text = || plain_text(std::slice::from_ref(message));
    let role = match &message.role {
        Role::Assistant(reply) if !reply.calls.is_empty() => {
            let text = text();
            let text = text.strip_prefix("Assistant: ").unwrap_or(&text).to_owned();
            Role::Assistant(Assistant { text, ..Assistant::default() })
        }
        Role::Tool(result) => Role::User(result.content.with_text(text())),
        _ => return,
    };
    *message = message.with_role(role);
}

fn shorten_ids(message: &mut SharedMessage) {
    let is_short = |id: &str| id.len() == 9 && id.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let shorten = |id: &mut String| *id = legal_id(id, is_short(id));
    let has_other_id = message.calls().iter().any(|call| !is_short(&call.id))
        || message.result().is_some_and(|result| !is_short(&result.call_id));
    if !has_other_id {
        return;
    }
    let mut role = message.role.clone();
    match &mut role {
        Role::Assistant(reply) => reply.calls.iter_mut().for_each(|call| shorten(&mut call.id)),
        Role::Tool(result) => shorten(&mut result.call_id),
        Role::System(_) | Role::User(_) => {}
    }
    *message = message.with_role(role);
}

/// A step's results follow it in the order of its calls, so each later call goes right before its own.
fn one_call_a_step(messages: Vec<SharedMessage>) -> Vec<SharedMessage> {
    let mut fitted = Vec::with_capacity(messages.len());
    let mut messages = messages.into_iter();
    while let Some(message) = messages.next() {
        let Some(reply) = message.assistant().filter(|reply| reply.calls.len() > 1) else {
            fitted.push(message);
            continue;
        };
        // The first call keeps what the reply said, and what its provider needs echoed.
        let mut step = reply.clone();
        for call in &reply.calls {
            step.calls = vec![call.clone()];
            fitted.push(message.with_role(Role::Assistant(std::mem::take(&mut step))));
            fitted.extend(messages.next());
        }
    }
    fitted
}
