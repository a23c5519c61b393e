//! Makes a request into one that a model takes, by what its [`Compat`] says. The history is never changed.

mod calls;
mod media;
mod output;
mod roles;
mod settings;

pub use media::{family, file_note};

use std::cell::RefCell;
use std::rc::Rc;

use super::{ChatRequest, Compat, Effort, Endpoint, ProviderTool};
use crate::event::{Warning, WarningCode};

/// What a protocol encodes, or a custom model is asked.
pub struct FittedRequest {
    pub request: ChatRequest,
    pub compat: Rc<Compat>,
    /// Whether a `<think>` tag at the start of the reply holds reasoning.
    pub has_think_tags: bool,
    /// Whether the caller asked for no reasoning, even if the model cannot do without.
    pub is_reasoning_unwanted: bool,
    /// Those of the provider's tools that the request does not offer.
    pub left_out_tools: Vec<Rc<ProviderTool>>,
    warnings: RefCell<Vec<Warning>>,
}

impl FittedRequest {
    /// `endpoint` is `None` for a model that the caller's own code reaches.
    pub fn new(
        mut request: ChatRequest,
        compat: Rc<Compat>,
        endpoint: Option<&Endpoint>,
        wraps_output: bool,
    ) -> Self {
        let mut warnings = Vec::new();
        // An answer that must be JSON cannot start with a tag, so there it is safe to assume.
        let has_think_tags = compat.think_tags.unwrap_or(request.output_schema.is_some());
        let is_reasoning_unwanted = request.generation.reasoning == Some(Effort::None);
        let mut left_out_tools = take_left_out_tools(&mut request, &mut warnings);
        output::fit_output(&mut request, &mut left_out_tools, &compat, wraps_output, &mut warnings);
        output::fit_tools(&mut request, &compat, &mut warnings);
        settings::fit(&mut request, &compat, endpoint, &mut warnings);

        let has_files = request.has_files();
        let mut messages = std::mem::take(&mut request.messages);
        if has_files {
            messages = media::fit(messages, &compat, &mut warnings);
            // An adapter decides for itself what becomes of a reply's files.
            if let Some(endpoint) = endpoint {
                messages = media::show_made_files(messages, &endpoint.issuer);
            }
        }
        messages = calls::fit(messages, &compat);
        request.messages = roles::fit(messages, &compat, request.continues_reply);
        Self {
            request,
            compat,
            has_think_tags,
            is_reasoning_unwanted,
            left_out_tools,
            warnings: RefCell::new(warnings),
        }
    }

    pub fn warn(&self, warning: Warning) {
        self.warnings.borrow_mut().push(warning);
    }

    /// Call once the request is encoded, which can add to them.
    pub fn take_warnings(&self) -> Vec<Warning> {
        self.warnings.take()
    }

    pub fn drops_content(&self) -> bool {
        self.warnings.borrow().iter().any(|warning| warning.code == WarningCode::ContentDropped)
    }
}

/// The provider's tools send what they are given onward, so each has a clearance of its own. A summary needs none.
fn take_left_out_tools(request: &mut ChatRequest, warnings: &mut Vec<Warning>) -> Vec<Rc<ProviderTool>> {
    let mut left_out = Vec::new();
    for tool in std::mem::take(&mut request.provider_tools) {
        if !request.is_step {
            left_out.push(tool);
        } else if let Some(warning) = tool.refusal(&|| request.scopes()) {
            warnings.push(warning);
            left_out.push(tool);
        } else {
            request.provider_tools.push(tool);
        }
    }
    left_out
}
