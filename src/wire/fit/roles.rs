//! Puts messages in an order of roles that the model takes. No word of them is lost.

use crate::message::{Assistant, Content, Message, Role, SharedMessage};
use crate::wire::Compat;
use crate::wire::body::is_blank;
use crate::wire::compat::SystemMessages;

const BLANK: &str = "(empty)";
const OPENING: &str = "(The conversation starts here.)";
const ACKNOWLEDGEMENT: &str = "OK";
const GO_ON: &str = "Continue.";

/// `continues_reply` says that the provider paused the last reply, and wants it back as the last message.
pub fn fit(mut messages: Vec<SharedMessage>, compat: &Compat, continues_reply: bool) -> Vec<SharedMessage> {
    if !(compat.blank_messages && compat.blank_results) {
        messages.iter_mut().for_each(|message| fill_if_blank(message, compat));
    }
    if compat.system_messages != SystemMessages::Anywhere || compat.alternate_roles {
        gather_system_messages(&mut messages, compat.system_messages != SystemMessages::None);
    }
    if compat.user_first || compat.alternate_roles {
        let first = messages.iter().position(|message| !is_system(message)).unwrap_or(messages.len());
        if !messages.get(first).is_some_and(|message| matches!(message.role, Role::User(_))) {
            messages.insert(first, SharedMessage::new(Message::user(OPENING)));
        }
    }
    if compat.alternate_roles {
        messages = alternating(messages);
    }
    if !compat.prefill && !continues_reply {
        let last = messages.iter().rfind(|message| !is_system(message));
        if last.is_none_or(|message| message.assistant().is_some()) {
            messages.push(SharedMessage::new(Message::user(GO_ON)));
        }
    }
    messages
}

fn is_system(message: &Message) -> bool {
    matches!(message.role, Role::System(_))
}

fn fill_if_blank(message: &mut SharedMessage, compat: &Compat) {
    let may_be_blank = if message.result().is_some() { compat.blank_results } else { compat.blank_messages };
    if !may_be_blank && message.content().is_some_and(is_blank) {
        *message = message.with_content(Content::Text(BLANK.to_owned()));
    }
}

/// Makes one first message of them all, which is the user's where the model has no system role.
fn gather_system_messages(messages: &mut Vec<SharedMessage>, has_system_role: bool) {
    if has_system_role && !messages.iter().skip(1).any(|message| is_system(message)) {
        return;
    }
    let mut gathered: Option<SharedMessage> = None;
    messages.retain(|message| {
        if is_system(message) {
            gathered = Some(gathered.as_ref().map_or_else(|| message.clone(), |it| joined(it, message)));
        }
        !is_system(message)
    });
    let Some(mut first) = gathered else { return };
    if let (Role::System(content), false) = (&first.role, has_system_role) {
        first = first.with_role(Role::User(content.clone()));
    }
    messages.insert(0, first);
}

/// Templates that alternate count a step's calls and results as part of the reply that follows them.
fn alternating(messages: Vec<SharedMessage>) -> Vec<SharedMessage> {
    let mut fitted: Vec<SharedMessage> = Vec::with_capacity(messages.len());
    for message in messages {
        if message.assistant().is_some_and(Assistant::is_empty) {
            continue;
        }
        let Some(last) = fitted.last_mut() else {
            fitted.push(message);
            continue;
        };
        match (&last.role, &message.role) {
            (Role::User(_), Role::User(_)) | (Role::Assistant(_), Role::Assistant(_)) => {
                *last = joined(last, &message)
            }
            (Role::Tool(_), Role::User(_)) => {
                let reply = Assistant::saying(ACKNOWLEDGEMENT.to_owned());
                fitted.extend([SharedMessage::new(Message::new(Role::Assistant(reply))), message]);
            }
            _ => fitted.push(message),
        }
    }
    fitted
}

/// One message of two that have the same role.
fn joined(first: &Message, second: &Message) -> SharedMessage {
    let mut joined = second.clone();
    joined.scopes.add(&first.scopes);
    match (&first.role, &mut joined.role) {
        (Role::System(before), Role::System(content)) | (Role::User(before), Role::User(content)) => {
            *content = before.followed_by(content)
        }
        (Role::Assistant(before), Role::Assistant(reply)) => {
            reply.text = format!("{}\n\n{}", before.text, reply.text).trim_ascii_end().to_owned()
        }
        _ => {}
    }
    SharedMessage::new(joined)
}
