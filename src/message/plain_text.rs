//! Messages as plain text, for a model to read as material and not as its own turns.

use super::{Content, Media, Role, SharedMessage};

/// Reasoning and native data are left out, and an image or a file is only named.
pub fn plain_text(messages: &[SharedMessage]) -> String {
    let mut text = String::new();
    for message in messages {
        match &message.role {
            Role::System(content) => push(&mut text, "System", content),
            Role::User(content) => push(&mut text, "User", content),
            Role::Tool(result) => {
                let kind = if result.is_error { "Error" } else { "Result" };
                push(&mut text, &format!("{kind} of {}", result.call_id), &result.content);
            }
            Role::Assistant(reply) => {
                if !reply.text.is_empty() {
                    text.push_str(&format!("Assistant: {}\n", reply.text));
                }
                reply.files.iter().for_each(|file| name_file(&mut text, file));
                for call in &reply.calls {
                    text.push_str(&format!("Call {}: {}({})\n", call.id, call.name, &*call.args));
                }
            }
        }
    }
    text
}

fn push(text: &mut String, speaker: &str, content: &Content) {
    text.push_str(&format!("{speaker}: {}\n", content.text()));
    content.media().for_each(|media| name_file(text, media));
}

fn name_file(text: &mut String, file: &Media) {
    text.push_str(&format!("[attached: {}]\n", file.file_name()));
}

/// The first `count` characters, and the rest.
pub fn split_chars(text: &str, count: u64) -> (&str, &str) {
    let end = usize::try_from(count).ok().and_then(|count| text.char_indices().nth(count));
    end.and_then(|(end, _)| text.split_at_checked(end)).unwrap_or((text, ""))
}
