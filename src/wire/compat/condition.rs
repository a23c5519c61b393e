//! Tells whether a row of the table is about a model.

use crate::substring;

/// The major and the minor number.
type Version = (u8, u8);

/// Where a text has spaces, any one of its words will do.
pub enum Condition {
    Protocol(&'static str),
    /// A name from `SERVERS`.
    Server(&'static str),
    /// The start of a word in the model's name.
    Model(&'static str),
    /// The model's name has this word, and then this version or a later one.
    Since(&'static str, Version),
    /// The same, with an earlier version.
    Before(&'static str, Version),
}

/// What conditions are checked against.
pub struct Subject<'a> {
    pub protocol: &'a str,
    /// Empty for a server that is not known.
    pub server: &'a str,
    /// In lower case.
    pub model: &'a str,
}

impl Condition {
    pub fn holds(&self, subject: &Subject) -> bool {
        match *self {
            Self::Protocol(names) => names.split(' ').any(|name| name == subject.protocol),
            Self::Server(names) => names.split(' ').any(|name| name == subject.server),
            Self::Model(words) => words.split(' ').any(|word| has_word(subject.model, word)),
            Self::Since(family, first) => version(subject.model, family).is_some_and(|it| it >= first),
            Self::Before(family, limit) => version(subject.model, family).is_some_and(|it| it < limit),
        }
    }
}

/// The name in lower case, without that of any teacher: `qwen3-claude-4.7-distill` takes what Qwen takes.
pub fn own_name(model: &str) -> String {
    let name = model.to_ascii_lowercase();
    let teacher =
        ["claude", "gpt-", "gemini", "grok"].iter().filter_map(|family| substring::find(&name, family)).min();
    let own = teacher.and_then(|start| name.get(..start)).unwrap_or(&name);
    let is_student =
        has_word(&name, "distill") || ["qwen", "llama-", "gemma", "glm"].iter().any(|it| has_word(own, it));
    if is_student { own.to_owned() } else { name }
}

/// Whether `start` is in `text`, and not in the middle of a word.
pub fn has_word(text: &str, start: &str) -> bool {
    let is_inside_word = |offset: usize| {
        let before = offset.checked_sub(1).and_then(|before| text.as_bytes().get(before));
        before.is_some_and(u8::is_ascii_alphanumeric)
            && start.starts_with(|it: char| it.is_ascii_alphanumeric())
    };
    let mut from = 0;
    while let Some(offset) = text.get(from..).and_then(|rest| substring::find(rest, start)) {
        if !is_inside_word(from + offset) {
            return true;
        }
        from += offset + start.len();
    }
    false
}

/// `None` for a name without a number, such as `gemini-flash-latest`.
fn version(model: &str, family: &str) -> Option<Version> {
    let (_, rest) = substring::split_once(model, family)?;
    let parts = rest.split(['-', '.', '@', ':']);
    // A date is no version. Names that can hold no dot write 3.5 as `3-5` or as `35`.
    let mut numbers =
        parts.map(|part| part.parse().ok().filter(|_| part.len() <= 2)).skip_while(Option::is_none);
    let (major, minor) = (numbers.next()??, numbers.next().flatten());
    Some(if major < 10 { (major, minor.unwrap_or(0)) } else { (major / 10, major % 10) })
}
