//! Works out which of a request's files a refusal may mean, so that as few as possible are left out.

use crate::json::Document;
use crate::message::{Content, Media, MediaSource, SharedMessage};
use crate::substring;
use crate::wire::{Refusal, family};

/// How many of the newest files are each suspected alone.
const SINGLE_SUSPECTS: usize = 5;
/// A path such as `messages.2.content.1` has this many steps, and leads to one part.
const STEPS_TO_PART: usize = 4;

/// The index of a message in the request, and of a file among that message's files.
pub type FilePlace = (usize, usize);

pub struct Suspects<'a> {
    /// Oldest first.
    files: Vec<(FilePlace, &'a Media)>,
    /// The index of the first message that no model has answered yet.
    first_new: usize,
}

impl<'a> Suspects<'a> {
    pub fn among(messages: &'a [SharedMessage]) -> Self {
        let mut files = Vec::new();
        for (index, message) in messages.iter().enumerate() {
            let all = message.content().into_iter().flat_map(Content::media).chain(message.made_files());
            for (file, media) in all.enumerate() {
                files.push(((index, file), media));
            }
        }
        let last_reply = messages.iter().rposition(|message| message.assistant().is_some());
        Self { files, first_new: last_reply.map_or(0, |index| index + 1) }
    }

    pub fn all(&self) -> Vec<FilePlace> {
        self.places(&|_| true)
    }

    /// The files that the refusal points to by their path in `body`.
    pub fn named_by_path(&self, refusal: &Refusal, body: &dyn Fn() -> String) -> Vec<FilePlace> {
        let path = refusal.path();
        if path.len() < STEPS_TO_PART || self.files.is_empty() {
            return Vec::new();
        }
        let body = body();
        let document = Document::trusted(&body);
        let (mut node, mut named) = (document.root(), Vec::new());
        for (depth, step) in path.iter().enumerate() {
            // Servers add steps that are not in the body, such as the name of a part's type.
            node = step
                .parse()
                .ok()
                .and_then(|index| node.items().nth(index))
                .unwrap_or(node.get(step))
                .or(node);
            if depth + 1 >= STEPS_TO_PART {
                let within = self.places(&|media| {
                    let (MediaSource::Base64(source) | MediaSource::Url(source)) = &media.source;
                    substring::contains(node.raw(), source)
                });
                named = if within.is_empty() { named } else { within };
            }
        }
        named
    }

    /// The sets to try leaving out, the smallest loss first, where some file is bad.
    pub fn of_bad_file(&self, refusal: &Refusal) -> Vec<Vec<FilePlace>> {
        let likely = self.of_named_kind(refusal);
        let (old, new) = likely.split_at(likely.partition_point(|&(message, _)| message < self.first_new));
        let mut sets: Vec<_> = likely.iter().rev().take(SINGLE_SUSPECTS).map(|&file| vec![file]).collect();
        sets.extend([old.to_vec(), new.to_vec(), likely.clone(), self.all()]);
        sets
    }

    /// The same, where there are too many files or too many bytes. The oldest go first.
    pub fn of_excess(&self, refusal: &Refusal) -> Vec<Vec<FilePlace>> {
        let likely = self.of_named_kind(refusal);
        let limit = refusal.numbers().filter(|&number| number > 0 && number < likely.len()).max();
        let keeping =
            |count: usize| likely.get(..likely.len().saturating_sub(count)).unwrap_or_default().to_vec();
        let mut sets: Vec<_> = limit.into_iter().chain([likely.len().div_ceil(2), 1]).map(keeping).collect();
        sets.extend([likely.last().copied().into_iter().collect(), self.all()]);
        sets
    }

    /// Those of the kinds that the refusal speaks of, or all if it speaks of none.
    fn of_named_kind(&self, refusal: &Refusal) -> Vec<FilePlace> {
        let named = self.places(&|media| refusal.says(&[family(media), media.subtype()]));
        if named.is_empty() { self.all() } else { named }
    }

    fn places(&self, is_wanted: &dyn Fn(&'a Media) -> bool) -> Vec<FilePlace> {
        self.files.iter().filter(|(_, media)| is_wanted(media)).map(|&(place, _)| place).collect()
    }
}
