//! Follows JSON while it streams, in time linear in its size.
//!
//! It builds no value. For each piece of text it writes the edits that bring the reader's value up to date,
//! as a flat list. Each edit is one of the four below, followed by its operands.

use super::parse::{Document, MAX_DEPTH};
use super::string::split_plain;
use super::write::Writer;

/// Start from nothing.
const RESET: &str = "0";
/// A key, which an array ignores, and a value. An object or an array is entered.
const PUT: &str = "1";
/// Text, for the string that was put last.
const APPEND: &str = "2";
const LEAVE: &str = "3";

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    New,
    Between,
    Key,
    Text,
    /// A number, `true`, `false` or `null`, which is shown only when whole.
    Word,
    /// The value is whole, or the text is no JSON. Either way nothing more is shown.
    Ended,
}

#[derive(Default)]
pub struct Partial {
    state: State,
    /// Whether each open container is an object.
    containers: Vec<bool>,
    expects_key: bool,
    key: String,
    /// The word, or the escape, that is not whole yet.
    unfinished: String,
    /// Whether the value is wrapped in an object that the reader should not see.
    is_wrapped: bool,
}

impl Partial {
    pub fn new(is_wrapped: bool) -> Self {
        Self { is_wrapped, ..Self::default() }
    }

    pub fn push(&mut self, mut text: &str, edits: &mut Writer) {
        if self.state == State::New {
            self.state = State::Between;
            edits.raw(RESET);
        }
        while let Some(next) = text.chars().next() {
            let rest = text.get(next.len_utf8()..).unwrap_or_default();
            text = match self.state {
                State::New | State::Ended => return,
                State::Key | State::Text if self.unfinished.is_empty() && !matches!(next, '"' | '\\') => {
                    let (plain, rest) = split_plain(text);
                    self.append(plain, edits);
                    rest
                }
                State::Key | State::Text => {
                    self.quote_or_escape(next, edits);
                    rest
                }
                State::Word if next.is_ascii_alphanumeric() || matches!(next, '.' | '+' | '-') => {
                    self.unfinished.push(next);
                    rest
                }
                State::Word => {
                    self.end_word(edits);
                    text
                }
                State::Between if next == '"' && !self.expects_key => {
                    let (plain, rest) = split_plain(rest);
                    self.put(edits).escaped(plain);
                    self.state = State::Text;
                    rest
                }
                State::Between => {
                    self.begin(next, edits);
                    rest
                }
            };
        }
    }

    /// Whether the value has ended, and not because the text turned out to be no JSON.
    pub fn is_whole(&self) -> bool {
        self.state == State::Ended && self.containers.is_empty()
    }

    fn begin(&mut self, first: char, edits: &mut Writer) {
        let in_object = self.containers.last() == Some(&true);
        match first {
            '{' | '[' if self.containers.len() == MAX_DEPTH => self.state = State::Ended,
            '{' | '[' => {
                self.is_wrapped &= first == '{' || !self.containers.is_empty();
                if !(self.is_wrapped && self.containers.is_empty()) {
                    self.put(edits).raw(if first == '{' { "{}" } else { "[]" });
                }
                self.containers.push(first == '{');
                self.expects_key = first == '{';
            }
            '"' => {
                self.key.clear();
                self.state = State::Key;
            }
            // Before the value, as in a Markdown fence.
            _ if self.containers.is_empty() => {}
            '}' | ']' => {
                self.containers.pop();
                edits.raw(LEAVE);
                self.end_value();
            }
            ',' => self.expects_key = in_object,
            ':' | ' ' | '\n' | '\r' | '\t' => {}
            _ => {
                self.unfinished.push(first);
                self.state = State::Word;
            }
        }
    }

    fn quote_or_escape(&mut self, next: char, edits: &mut Writer) {
        if self.unfinished.is_empty() && next == '"' {
            return self.end_value();
        }
        self.unfinished.push(next);
        let length = if self.unfinished.starts_with("\\u") { 6 } else { 2 };
        if self.unfinished.len() >= length {
            let escape = std::mem::take(&mut self.unfinished);
            let is_legal = Document::parse(&format!("\"{escape}\"")).is_ok();
            self.append(if is_legal { &escape } else { "" }, edits);
        }
    }

    /// `escaped` is empty where the string holds what JSON forbids.
    fn append(&mut self, escaped: &str, edits: &mut Writer) {
        match self.state {
            _ if escaped.is_empty() => self.state = State::Ended,
            State::Key => self.key.push_str(escaped),
            _ => {
                edits.raw(APPEND);
                edits.escaped(escaped);
            }
        }
    }

    fn end_word(&mut self, edits: &mut Writer) {
        let word = std::mem::take(&mut self.unfinished);
        if Document::parse(&word).is_ok() {
            self.put(edits).raw(&word);
            self.end_value();
        } else {
            self.state = State::Ended;
        }
    }

    fn end_value(&mut self) {
        self.expects_key = false;
        self.state = if self.containers.is_empty() { State::Ended } else { State::Between };
    }

    /// The value must follow.
    fn put<'a>(&mut self, edits: &'a mut Writer) -> &'a mut Writer {
        edits.raw(PUT);
        edits.escaped(&self.key);
        self.key.clear();
        edits
    }
}
