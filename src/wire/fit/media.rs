//! Gives each file its true type and its place, or a note where the model cannot take it.

use crate::event::{Warning, WarningCode};
use crate::json::clipped;
use crate::message::{Content, Media, MediaSource, Part, Role, SharedMessage};
use crate::wire::Compat;
use crate::wire::body::text_of;
use crate::wire::layout::places_files;

/// Of a file in a note, in characters.
const LONGEST_NAME: usize = 200;
const MADE_FILES_NOTE: &str = "[The files that you made in your last reply]";

pub fn fit(
    mut messages: Vec<SharedMessage>,
    compat: &Compat,
    warnings: &mut Vec<Warning>,
) -> Vec<SharedMessage> {
    for message in &mut messages {
        if let Some(fitted) = message.replacing_files(&mut |media| fit_file(media, compat, warnings)) {
            *message = fitted;
        }
    }
    move_out_of_results(messages, compat)
}

/// `None` if the file goes as it is.
fn fit_file(media: &Media, compat: &Compat, warnings: &mut Vec<Warning>) -> Option<Part> {
    if media.is_empty() {
        return Some(file_note(media, "is empty"));
    }
    let corrected = media.with_true_type();
    let media = corrected.as_ref().unwrap_or(media);
    let is_too_large =
        media.shows_image() && compat.max_image_bytes.is_some_and(|limit| media.size() > limit.0);
    let problem = match &media.source {
        _ if is_too_large => "is too large for this model",
        _ if is_taken(media, &compat.media) => return corrected.map(Part::Media),
        MediaSource::Base64(data) if media.is_text() => return Some(Part::Text(text_of(data))),
        _ => "is of a type that this model cannot read",
    };
    let message = format!("a file of type {} was left out, since it {problem}", media.media_type);
    warnings.push(Warning::new(WarningCode::ContentDropped, message));
    Some(file_note(media, problem))
}

/// What the model reads in the place of a file.
pub fn file_note(media: &Media, problem: &str) -> Part {
    Part::Text(format!("[The attached file {} {problem}]", clipped(&media.file_name(), LONGEST_NAME)))
}

/// The first half of its type. Any that is not listed here counts as `application`.
pub fn family(media: &Media) -> &'static str {
    let known = ["image", "audio", "video", "text"].into_iter().find(|it| media.media_type.starts_with(it));
    known.unwrap_or(if media.shows_image() { "image" } else { "application" })
}

/// Each of `types` is a whole type, a family such as `image/*`, or `*`.
fn is_taken(media: &Media, types: &[String]) -> bool {
    let (family, given) = (family(media), media.media_type.split(';').next().unwrap_or_default());
    // Of an image at a URL, people seldom know the type.
    let is_vague = media.shows_image() && (given.ends_with('*') || !given.starts_with("image/"));
    types.iter().any(|taken| match taken.strip_prefix(family) {
        Some(subtype) => subtype == "/*" || is_vague || taken.eq_ignore_ascii_case(given),
        None => taken.starts_with('*') || taken.eq_ignore_ascii_case(given),
    })
}

/// Files that a result cannot hold follow their step's last result, as a message of the user's.
fn move_out_of_results(messages: Vec<SharedMessage>, compat: &Compat) -> Vec<SharedMessage> {
    let mut fitted = Vec::with_capacity(messages.len());
    let mut moved = Vec::new();
    let mut messages = messages.into_iter().peekable();
    while let Some(message) = messages.next() {
        let Some(result) = message.result() else {
            fitted.push(message);
            continue;
        };
        let holds_files = compat.media_in_errors || !result.is_error;
        let without_files = message.replacing_files(&mut |media| {
            let stays = holds_files && is_taken(media, &compat.result_media);
            (!stays).then(|| {
                moved.push(Part::Media(media.clone()));
                Part::Text(String::new())
            })
        });
        let is_last_result = messages.peek().is_none_or(|next| next.result().is_none());
        let files = (is_last_result && !moved.is_empty())
            .then(|| message.with_role(Role::User(Content::Parts(std::mem::take(&mut moved)))));
        fitted.push(without_files.unwrap_or(message));
        fitted.extend(files);
    }
    fitted
}

/// Only the provider that made a file takes it back within the reply. For any other it follows the step, as the user's.
pub fn show_made_files(messages: Vec<SharedMessage>, issuer: &str) -> Vec<SharedMessage> {
    let mut fitted = Vec::with_capacity(messages.len());
    let mut waiting = None;
    for message in messages {
        if message.result().is_none() {
            fitted.extend(waiting.take());
        }
        if message.assistant().is_some_and(|reply| !reply.files.is_empty() && !places_files(reply, issuer)) {
            let mut parts = vec![Part::Text(MADE_FILES_NOTE.to_owned())];
            parts.extend(message.made_files().iter().cloned().map(Part::Media));
            waiting = Some(message.with_role(Role::User(Content::Parts(parts))));
        }
        fitted.push(message);
    }
    fitted.extend(waiting);
    fitted
}
