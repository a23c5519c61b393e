//! The text of an error result: how a failure is written into it, and how much of it a remote client may read.
//!
//! A record holds only that text, so the two must agree on its form, also for what earlier releases stored.

use crate::error::{Code, Error};
use crate::message::{ToolOutput, split_chars};
use crate::substring;
use crate::wire::{Secrets, has_only_name_characters};

const FAILED_WITH: &str = " failed with ";
/// In characters. A client can supply an error of any length.
const MOST_SCREENED: u64 = 20_000;
const LONGEST_SCHEME: usize = 16;

/// The result of a tool whose agent or model failed. The model may read the provider's words, and a client may not.
pub fn failed_with(tool: &str, error: &Error) -> ToolOutput {
    ToolOutput::error(&format!("{tool}{FAILED_WITH}{}: {error}", error.code()))
}

/// An error result without a provider's words, stack frames, URLs or anything shaped like a key.
pub fn error_for_client(text: &str) -> String {
    let text = match split_chars(without_details(text), MOST_SCREENED) {
        (whole, "") => whole,
        // It ends between words, as part of a key would not be known for one.
        (start, _) => start.trim_end_matches(|letter| letter != ' '),
    };
    let lines: String = text.split_inclusive(['\n', '\r']).filter(|line| !is_stack_frame(line)).collect();
    Secrets::default().mask_foreign(&without_urls(&lines), false)
}

/// A script can return an error as its value, which no screening would know for one. So it reads what a client may.
pub fn error_for_script(output: ToolOutput) -> ToolOutput {
    if output.is_error() {
        ToolOutput::error(&error_for_client(&output.value().to_plain_text()))
    } else {
        output
    }
}

/// What [`failed_with`] wrote, up to its code. Any other text is given whole.
fn without_details(text: &str) -> &str {
    let is_own_form = |start: &&str| {
        let (tool, code) = substring::split_once(start, FAILED_WITH).unwrap_or_default();
        has_only_name_characters(tool) && Code::named(code).is_some()
    };
    substring::split_once(text, ": ").map(|(start, _)| start).filter(is_own_form).unwrap_or(text)
}

fn is_stack_frame(line: &str) -> bool {
    let unindented = line.trim_start_matches([' ', '\t']);
    unindented.len() < line.len() && unindented.starts_with("at ")
}

fn without_urls(mut text: &str) -> String {
    let mut screened = String::new();
    while let Some((before, after)) = substring::split_once(text, "://") {
        let start = before.trim_end_matches(|letter: char| letter.is_ascii_alphanumeric() || letter == '+');
        let rest = after
            .trim_start_matches(|letter: char| !letter.is_whitespace() && letter != '"' && letter != '\'');
        if start.len() == before.len() || rest.len() == after.len() {
            screened.extend([before, "://"]);
            text = after;
            continue;
        }
        // A scheme is short, so a longer word keeps its start.
        let kept = start.len().max(before.len().saturating_sub(LONGEST_SCHEME));
        screened.extend([before.get(..kept).unwrap_or(start), "[URL]"]);
        text = rest;
    }
    screened + text
}
