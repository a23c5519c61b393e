//! Shortens what the model sees of long messages, when a request overflows and folding cannot help.

use crate::history::unfold_hint;
use crate::message::{Assistant, Message, Role, SharedMessage, estimate_media, split_chars};
use crate::wire::file_note;

/// In characters. Shorter messages are not what fills a window.
const SHORTEST: u64 = 200;
/// The first try shows no more than this, which bounds the number of tries.
const LONGEST: u64 = 300_000;
/// Each try shows this many times less of a message than the one before.
const DIVISOR: u64 = 3;
const CHARS_PER_TOKEN: u64 = 3;

/// The limit on the messages of one step's request.
pub struct Shortener {
    /// Stand-ins are kept under this key.
    reader: u64,
    has_unfold_tool: bool,
    /// In characters.
    limit: Option<u64>,
    /// The messages that `apply` last replaced, each with its stand-in.
    replaced: Vec<(SharedMessage, SharedMessage)>,
}

impl Shortener {
    /// `model` is the key of the first model of the step's chain.
    pub fn new(model: u64, has_unfold_tool: bool) -> Self {
        Self { reader: !model, has_unfold_tool, limit: None, replaced: Vec::new() }
    }

    /// Replaces each message that is too long, or was in an earlier step. Returns whether there is any.
    pub fn apply(&mut self, messages: &mut [SharedMessage]) -> bool {
        let stand_ins: Vec<_> = shortenable(messages)
            .filter_map(|(index, message)| Some((index, self.stand_in(message)?)))
            .collect();
        self.replaced.clear();
        for (index, stand_in) in stand_ins {
            if let Some(message) = messages.get_mut(index) {
                self.replaced.push((std::mem::replace(message, stand_in.clone()), stand_in));
            }
        }
        !self.replaced.is_empty()
    }

    /// Lowers the limit below the longest of the messages that were `sent`. Returns whether it could.
    pub fn tighten(&mut self, sent: &[SharedMessage]) -> bool {
        let longest = shortenable(sent).map(|(_, message)| length(message)).max().unwrap_or_default();
        let limit = (longest.min(self.limit.unwrap_or(longest)) / DIVISOR).min(LONGEST);
        self.limit = Some(limit);
        limit >= SHORTEST
    }

    /// Call when the request was answered, so that later steps do not overflow first.
    pub fn remember(self) {
        for (original, stand_in) in self.replaced {
            original.keep_stand_in(self.reader, stand_in);
        }
    }

    fn stand_in(&self, original: &SharedMessage) -> Option<SharedMessage> {
        let known = original.stand_in(self.reader);
        let limit = self.limit.filter(|&limit| length(known.as_ref().unwrap_or(original)) > limit);
        limit.map(|limit| self.shortened(original, limit)).or(known)
    }

    fn shortened(&self, message: &SharedMessage, limit: u64) -> SharedMessage {
        let mut room = limit;
        let without_files = message.replacing_files(&mut |media| {
            let rest = room.checked_sub(estimate_media(media) * CHARS_PER_TOKEN);
            room = rest.unwrap_or(room);
            rest.is_none().then(|| file_note(media, "was left out for lack of room"))
        });
        let message = without_files.as_ref().unwrap_or(message);
        if let Some(reply) = message.assistant() {
            let mut calls = reply.calls.clone();
            for call in calls.iter_mut().filter(|call| call.args.len() as u64 > limit) {
                call.args = r#"{"note":"The arguments were cut"}"#.to_owned().into();
            }
            let text = cut(&reply.text, limit, "").unwrap_or_else(|| reply.text.clone());
            let files = reply.files.clone();
            return message.with_role(Role::Assistant(Assistant {
                text,
                calls,
                files,
                ..Assistant::default()
            }));
        }
        shortened(message, limit, self.has_unfold_tool).unwrap_or_else(|| message.clone())
    }
}

/// All but system messages and the user's last message, which is what the model is to answer.
fn shortenable(messages: &[SharedMessage]) -> impl Iterator<Item = (usize, &SharedMessage)> {
    let question = messages.iter().rposition(|message| matches!(message.role, Role::User(_)));
    let is_kept =
        move |index, message: &Message| Some(index) == question || matches!(message.role, Role::System(_));
    messages.iter().enumerate().filter(move |(index, message)| !is_kept(*index, message))
}

/// In characters, where a file counts for as many as would cost the same.
fn length(message: &Message) -> u64 {
    let chars = |text: &str| text.chars().count() as u64;
    match (message.assistant(), message.content()) {
        (Some(reply), _) => {
            let native = reply.native.as_ref().map_or(0, |native| native.data.len() as u64);
            let args: u64 = reply.calls.iter().map(|call| chars(&call.args)).sum();
            let files = reply.files.iter().map(estimate_media).sum::<u64>() * CHARS_PER_TOKEN;
            chars(&reply.text) + chars(&reply.reasoning) + args + native + files
        }
        (_, Some(content)) => {
            chars(&content.text()) + content.media().map(estimate_media).sum::<u64>() * CHARS_PER_TOKEN
        }
        _ => 0,
    }
}

/// A user's message or a result, with `limit` characters of its text. `None` if it has no more.
pub fn shortened(message: &Message, limit: u64, has_unfold_tool: bool) -> Option<SharedMessage> {
    let content = message.content()?;
    let hint = message.result().filter(|_| has_unfold_tool).map(|result| unfold_hint(&result.call_id));
    let text = cut(&content.text(), limit, &hint.unwrap_or_default())?;
    Some(message.with_content(content.with_text(text)))
}

fn cut(text: &str, limit: u64, hint: &str) -> Option<String> {
    let (kept, rest) = split_chars(text, limit);
    (!rest.is_empty()).then(|| format!("{kept}\n[{} more characters were cut{hint}]", rest.chars().count()))
}
