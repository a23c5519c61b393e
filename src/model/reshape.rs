//! Changes one request for one model, refusal by refusal, and remembers what the model then took.

use super::config::{Backend, Model};
use super::facts::{facts_about, remember};
use super::suspects::{FilePlace, Suspects};
use crate::error::Error;
use crate::event::{Warning, WarningCode};
use crate::host::Host;
use crate::json;
use crate::message::{Assistant, Role, SharedMessage};
use crate::wire::{ChatRequest, Effort, FittedRequest, Refusal, Remedy, file_note, without_container};

/// For one request to one model.
const MAX_RESHAPINGS: usize = 12;

pub struct Reshaper<'a> {
    model: &'a Model,
    request: &'a ChatRequest,
    /// What was known before this request.
    facts: Vec<String>,
    changes: Vec<Change>,
    /// The fingerprints of the requests that the model has refused.
    refused: Vec<u64>,
}

struct Change {
    /// The number of the rule that called for it.
    rule: usize,
    kind: ChangeKind,
}

enum ChangeKind {
    /// `fields` is a JSON object of `Compat`'s fields.
    Compat {
        fields: String,
        is_fact: bool,
    },
    WithoutNative,
    WithoutContainer,
    /// `are_named` says that the server pointed to them, so that they are no guess.
    WithoutFiles {
        files: Vec<FilePlace>,
        are_named: bool,
    },
}

impl<'a> Reshaper<'a> {
    pub fn new(model: &'a Model, request: &'a ChatRequest, host: &dyn Host) -> Self {
        let facts = facts_about(model.key(), &|| host.date());
        Self { model, request, facts, changes: Vec::new(), refused: Vec::new() }
    }

    /// The request as it is to be sent now.
    pub fn fitted(&self) -> FittedRequest {
        let mut request = self.request.clone();
        let mut drops_content = false;
        for (index, message) in request.messages.iter_mut().enumerate() {
            if self.changes.is_empty() && !message.has_stand_in() {
                continue;
            }
            if let Some(stand_in) = self.stand_in(index, message) {
                // A reply may have lost only its native data. Any other message has lost a file.
                drops_content |= stand_in.assistant().is_none()
                    || stand_in.made_files().len() < message.made_files().len();
                *message = stand_in;
            }
        }
        let learned = self.changes.iter().filter_map(|change| change.kind.fields());
        let fields: Vec<_> = self.facts.iter().map(String::as_str).chain(learned).collect();
        let fitted = self.model.fit(request, &fields);
        if drops_content {
            fitted.warn(Warning::new(
                WarningCode::ContentDropped,
                "a file was left out, since the model refused it",
            ));
        }
        for warning in self.changes.iter().filter_map(|change| change.kind.warning()) {
            fitted.warn(warning);
        }
        fitted
    }

    /// Looks for a change that may cure the failure of `sent`, and returns whether there is one.
    /// `will_retry` says that the same request would otherwise be sent again.
    pub fn reshape(&mut self, sent: &FittedRequest, error: &Error, will_retry: bool) -> bool {
        let Some(refusal) = Refusal::of(error).filter(|_| self.refused.len() < MAX_RESHAPINGS) else {
            return false;
        };
        if self.is_about_new_input(error) {
            return false;
        }
        let remedies = refusal.remedies(will_retry);
        // The same refusal again shows that the last change was not the cure.
        let is_futile = |change: &mut Change| {
            let is_guess = !matches!(change.kind, ChangeKind::WithoutFiles { are_named: true, .. });
            is_guess
                && remedies.iter().any(|&(rule, remedy)| rule == change.rule && remedy != Remedy::OtherLevel)
        };
        let futile = self.changes.pop_if(is_futile);
        self.refused.push(self.model.fingerprint(sent));
        for &(rule, remedy) in &remedies {
            for kind in self.changes_for(remedy, &refusal, sent) {
                self.changes.push(Change { rule, kind });
                if !self.refused.contains(&self.model.fingerprint(&self.fitted())) {
                    return true;
                }
                self.changes.pop();
            }
        }
        self.changes.extend(futile);
        false
    }

    /// Call when the model has answered. Facts go with the model, and all else with the conversation's messages.
    pub fn remember(&self, host: &dyn Host) {
        for change in &self.changes {
            if let ChangeKind::Compat { fields, is_fact: true } = &change.kind {
                remember(self.model.key(), fields, host.date());
            }
        }
        if self.changes.iter().any(|change| change.kind.fields().is_none()) {
            for (index, message) in self.request.messages.iter().enumerate() {
                if let Some(stand_in) = self.stand_in(index, message) {
                    message.keep_stand_in(self.model.key(), stand_in);
                }
            }
        }
    }

    /// With no status, it is an adapter itself that finds fault, and the caller can still mend what it has just given.
    fn is_about_new_input(&self, error: &Error) -> bool {
        let has_new_file = self.request.messages.last().is_some_and(|message| message.has_files());
        has_new_file && error.status().is_none() && matches!(self.model.backend, Backend::Custom(_))
    }

    fn stand_in(&self, index: usize, original: &SharedMessage) -> Option<SharedMessage> {
        let known = original.stand_in(self.model.key());
        let message = known.as_ref().unwrap_or(original);
        if self.changes.is_empty() {
            return known;
        }
        let without_native = self.with_less_native(message);
        let mut files = 0;
        let without_files = without_native.as_ref().unwrap_or(message).replacing_files(&mut |media| {
            files += 1;
            self.is_without((index, files - 1)).then(|| file_note(media, "could not be read by this model"))
        });
        without_files.or(without_native).or(known)
    }

    /// `None` if no change takes anything from it.
    fn with_less_native(&self, message: &SharedMessage) -> Option<SharedMessage> {
        let reply = message.assistant()?;
        let mut native = reply.native.clone();
        for change in &self.changes {
            match (&change.kind, &mut native) {
                (ChangeKind::WithoutNative, _) => native = None,
                (ChangeKind::WithoutContainer, Some(native)) => {
                    native.data = without_container(&native.data).unwrap_or(std::mem::take(&mut native.data));
                }
                _ => {}
            }
        }
        (native != reply.native)
            .then(|| message.with_role(Role::Assistant(Assistant { native, ..reply.clone() })))
    }

    fn is_without(&self, file: FilePlace) -> bool {
        self.changes.iter().any(|change| match &change.kind {
            ChangeKind::WithoutFiles { files, .. } => files.contains(&file),
            _ => false,
        })
    }

    /// The ways to apply a remedy, the mildest first.
    fn changes_for(&self, remedy: Remedy, refusal: &Refusal, sent: &FittedRequest) -> Vec<ChangeKind> {
        let fact = |fields: String| vec![ChangeKind::Compat { fields, is_fact: true }];
        match remedy {
            Remedy::Fact(fields) => fact(fields.to_owned()),
            Remedy::Once(fields) => vec![ChangeKind::Compat { fields: fields.to_owned(), is_fact: false }],
            Remedy::OtherLevel => fact(other_levels(refusal, sent)),
            Remedy::WithoutNative => vec![ChangeKind::WithoutNative],
            Remedy::WithoutContainer => vec![ChangeKind::WithoutContainer],
            Remedy::WithoutMedia(families) => fact(json::object(|out| {
                let is_kept = |taken: &&String| !families.iter().any(|family| taken.starts_with(family));
                out.key("media")
                    .array(|out| sent.compat.media.iter().filter(is_kept).for_each(|it| out.value(it)));
            })),
            Remedy::WithoutBadFiles | Remedy::WithFewerFiles => self.without_files(remedy, refusal, sent),
        }
    }

    fn without_files(&self, remedy: Remedy, refusal: &Refusal, sent: &FittedRequest) -> Vec<ChangeKind> {
        let shown =
            |message: &SharedMessage| message.stand_in(self.model.key()).unwrap_or_else(|| message.clone());
        let messages: Vec<_> = self.request.messages.iter().map(shown).collect();
        let suspects = Suspects::among(&messages);
        // The last attempt takes no chances, or the next request would fail in the same way.
        if self.refused.len() == MAX_RESHAPINGS {
            return vec![ChangeKind::WithoutFiles { files: suspects.all(), are_named: false }];
        }
        let (named, guesses) = if remedy == Remedy::WithFewerFiles {
            (Vec::new(), suspects.of_excess(refusal))
        } else {
            (suspects.named_by_path(refusal, &|| self.model.body(sent)), suspects.of_bad_file(refusal))
        };
        let guesses = guesses.into_iter().map(|files| ChangeKind::WithoutFiles { files, are_named: false });
        std::iter::once(ChangeKind::WithoutFiles { files: named, are_named: true }).chain(guesses).collect()
    }
}

/// The levels that the refusal lists. Failing that, all but the refused one, or none if it is the field that is refused.
fn other_levels(refusal: &Refusal, sent: &FittedRequest) -> String {
    let refused = sent.request.generation.reasoning;
    let mut levels = sent.compat.reasoning_levels.clone();
    levels.retain(|&level| Some(level) != refused);
    let is_about_level = refused.is_some_and(|level| level == Effort::None || refusal.names(level.name()));
    if !is_about_level || levels.iter().any(|level| refusal.names(level.name())) {
        levels.retain(|level| refusal.names(level.name()));
    }
    json::object(|out| {
        out.key("reasoningLevels").array(|out| levels.iter().for_each(|it| out.value(it.name())))
    })
}

impl ChangeKind {
    fn fields(&self) -> Option<&str> {
        if let Self::Compat { fields, .. } = self { Some(fields) } else { None }
    }

    fn warning(&self) -> Option<Warning> {
        let message = match self {
            Self::Compat { fields, .. } => {
                format!("the model refused the request, so it was sent with compat {fields}")
            }
            Self::WithoutNative => {
                "the model refused the native data of earlier replies, so that was left out".to_owned()
            }
            Self::WithoutContainer => {
                "the model failed, so the request was sent without its code container".to_owned()
            }
            Self::WithoutFiles { .. } => return None,
        };
        Some(Warning::new(WarningCode::RequestReshaped, message))
    }
}
