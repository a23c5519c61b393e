//! Parses texts of which most differ from the one before only within a few strings and numbers, as a stream's
//! events do. Only those are read again, and the index of the text before is moved to fit.

use super::parse::{MAX_DEPTH, SyntaxError, scalar_at, tokenize};
use super::value::{Json, Token};

/// A delta's text, its sequence number, its padding and a count or two.
const MOST_CHANGES: usize = 6;
/// A longer text is no delta, and not worth a copy.
const LONGEST_KEPT: usize = 4096;

#[derive(Default)]
pub struct Series {
    /// The text that `tokens` index. Empty if it was not kept.
    last: String,
    tokens: Vec<Token>,
}

impl Series {
    /// Gives what [`Document::parse`](super::Document::parse) would.
    pub fn parse<'a>(&'a mut self, text: &'a str) -> Result<Json<'a>, SyntaxError> {
        let is_alike = !self.last.is_empty() && self.follow(text.as_bytes()).is_some();
        self.last.clear();
        if !is_alike {
            self.tokens = tokenize(text, MAX_DEPTH)?;
        }
        if text.len() <= LONGEST_KEPT {
            self.last.push_str(text);
        }
        Ok(Json::new(text, &self.tokens))
    }

    /// Makes the tokens those of `text`. If that differs in any other way, it gives `None` and spoils them.
    fn follow(&mut self, text: &[u8]) -> Option<()> {
        // The tokens are right up to `at`, and from there they expect `rest`.
        let (mut at, mut rest) = (0, self.last.as_bytes());
        for _ in 0..=MOST_CHANGES {
            let change = at + common_length(rest, text.get(at..)?);
            if change == text.len() && change == at + rest.len() {
                return Some(());
            }
            let index = self.tokens.partition_point(|token| token.start <= change).checked_sub(1)?;
            let token =
                self.tokens.get_mut(index).filter(|token| token.start >= at && token.end >= change)?;
            let old = std::mem::replace(token, scalar_at(text, token.start, token.kind)?);
            (at, rest) = (token.end, rest.get(old.end - at..)?);
            let growth = at.wrapping_sub(old.end);
            if growth != 0 {
                move_after(&mut self.tokens, index, growth);
            }
        }
        None
    }
}

/// Moves all that follows a token which has grown. `growth` wraps around if it has shrunk.
fn move_after(tokens: &mut [Token], grown: usize, growth: usize) {
    let mut index = 0;
    while let Some(token) = tokens.get_mut(index) {
        if index > grown {
            token.start = token.start.wrapping_add(growth);
        }
        if index != grown && index + token.size > grown {
            token.end = token.end.wrapping_add(growth);
        }
        index += 1;
    }
}

fn common_length(mut one: &[u8], mut other: &[u8]) -> usize {
    let length = one.len();
    while let (Some((word, tail)), Some((other_word, other_tail))) =
        (one.split_first_chunk(), other.split_first_chunk())
        && u64::from_le_bytes(*word) == u64::from_le_bytes(*other_word)
    {
        (one, other) = (tail, other_tail);
    }
    while let ([byte, tail @ ..], [other_byte, other_tail @ ..]) = (one, other)
        && byte == other_byte
    {
        (one, other) = (tail, other_tail);
    }
    length - one.len()
}
