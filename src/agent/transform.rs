//! The `transform_text` hooks, between what one attempt streams and what its reader is shown.

use std::rc::Rc;
use std::task::{Context, Poll, ready};

use futures::StreamExt;

use super::config::AgentConfig;
use super::deltas::ShownText;
use super::hooks::{HookContext, HookName, TextStream};
use crate::error::Result;
use crate::scope::Scopes;
use crate::wait::TextQueue;
use crate::wire::{MAX_RESPONSE, too_large};

/// Dropping it cancels the hooks' work, and what they have held back is never shown.
pub struct Transform {
    input: Rc<TextQueue>,
    /// `None` once it has ended, which may be before the input has.
    output: Option<TextStream>,
    /// In bytes.
    output_length: usize,
}

impl Transform {
    /// `None` if no hook wants to transform this reply.
    pub fn start(config: &AgentConfig, scopes: &Scopes) -> Option<Self> {
        let context = HookContext { scopes: scopes.clone() };
        let mut started: Option<Self> = None;
        for hooks in config.hooks.with(HookName::TransformText) {
            let Some(transform) = hooks.transform_text(&context) else { continue };
            let started = started.get_or_insert_with(Self::unchanged);
            started.output = started.output.take().map(transform);
        }
        started
    }

    fn unchanged() -> Self {
        let input = Rc::<TextQueue>::default();
        let queue = input.clone();
        let output =
            futures::stream::poll_fn(move |task| queue.poll_next(task.waker()).map(|text| text.map(Ok)));
        Self { input, output: Some(output.boxed_local()), output_length: 0 }
    }

    pub fn input(&self) -> &Rc<TextQueue> {
        &self.input
    }

    /// Shows all that has come out. It is ready once the output has ended.
    pub fn poll(&mut self, shown: &ShownText, task: &mut Context) -> Poll<Result<()>> {
        while let Some(output) = &mut self.output {
            match ready!(output.poll_next_unpin(task)).transpose()? {
                Some(text) if text.is_empty() => {}
                Some(text) if self.output_length + text.len() > MAX_RESPONSE => {
                    return Poll::Ready(Err(too_large()));
                }
                Some(text) => {
                    self.output_length += text.len();
                    shown.push(&text);
                }
                None => self.output = None,
            }
        }
        Poll::Ready(Ok(()))
    }
}
