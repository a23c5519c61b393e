//! Takes the reasoning out of a text that starts with `<think>`. A tag anywhere later is part of the answer.

use crate::substring;

const OPENING: &str = "<think>";
const CLOSING: &str = "</think>";
/// A text that starts with more white space than this is not waited for.
const LONGEST_WAIT: usize = 256;

/// Where the text is.
#[derive(Clone, Copy, PartialEq)]
pub enum ThinkTags {
    Before,
    Inside,
    /// In the white space after the closing tag.
    After,
    InAnswer,
}

impl ThinkTags {
    /// Removes tags and reasoning from `text`, and gives the reasoning. Until `InAnswer`, what stays is undecided.
    pub fn take_reasoning(&mut self, text: &mut String) -> String {
        let mut reasoning = String::new();
        if *self == Self::Before {
            let start = text.trim_ascii_start();
            if let Some(rest) = start.strip_prefix(OPENING) {
                (*self, *text) = (Self::Inside, rest.to_owned());
            } else if !OPENING.starts_with(start) || text.len() > LONGEST_WAIT {
                *self = Self::InAnswer;
            }
        }
        if *self == Self::Inside {
            let (thought, rest) = match substring::split_once(text, CLOSING) {
                Some(parts) => {
                    *self = Self::After;
                    parts
                }
                None => before_unfinished_tag(text),
            };
            (reasoning, *text) = (thought.to_owned(), rest.to_owned());
        }
        if *self == Self::After {
            *text = text.trim_ascii_start().to_owned();
            if !text.is_empty() {
                *self = Self::InAnswer;
            }
        }
        reasoning
    }
}

fn before_unfinished_tag(text: &str) -> (&str, &str) {
    let parts = substring::rfind(text, b'<').and_then(|start| text.split_at_checked(start));
    parts.filter(|(_, end)| CLOSING.starts_with(end)).unwrap_or((text, ""))
}
