//! A model that the caller's own code reaches.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use async_trait::async_trait;

use super::timer::ReplyTimer;
use crate::error::{Code, Result, invalid_config};
use crate::host::AsyncFn;
use crate::json::{self, Document, Json};
use crate::message::FinishReason;
use crate::read;
use crate::usage::Usage;
use crate::wire::{ChatRequest, Draft, FittedRequest, Profile, Target};

/// A model behind any transport that agentfold lacks. Labels, limits, retries and time-outs apply to it.
///
/// ```
/// use agentfold::{ChatModel, ChatRequest, ModelConfig, ReplySink, Result, async_trait};
///
/// struct Counter;
///
/// #[async_trait(?Send)]
/// impl ChatModel for Counter {
///     async fn chat(&self, request: &ChatRequest, reply: &ReplySink) -> Result<()> {
///         reply.text(&format!("I was sent {} messages.", request.messages.len()))
///     }
/// }
///
/// let model = ModelConfig::custom("counter", Counter);
/// ```
#[async_trait(?Send)]
pub trait ChatModel {
    /// Answers `request` by writing to `reply`, in one piece or in many.
    ///
    /// An error that [is retryable](crate::Error::is_retryable) is retried. After any other, the next model is tried.
    async fn chat(&self, request: &ChatRequest, reply: &ReplySink) -> Result<()>;
}

/// Takes a [`ChatModel`]'s reply. Each method fails once the reply is past its size limit.
pub struct ReplySink(Rc<SinkState>);

struct SinkState {
    draft: Rc<RefCell<Draft>>,
    timer: Rc<ReplyTimer>,
    native: Cell<Option<String>>,
}

impl ReplySink {
    /// Adds to the answer.
    pub fn text(&self, text: &str) -> Result<()> {
        self.write_strings([text], |draft, [text]| {
            draft.push_text(text);
            Ok(())
        })
    }

    /// Adds to the model's thinking.
    pub fn reasoning(&self, text: &str) -> Result<()> {
        self.write_strings([text], |draft, [text]| {
            draft.push_reasoning(text);
            Ok(())
        })
    }

    /// Adds a call. `args` is JSON. An `id` that is empty or taken is replaced.
    pub fn tool_call(&self, id: &str, name: &str, args: &str) -> Result<()> {
        self.write_strings([id, name, args], |draft, [id, name, args]| {
            draft.add_call(id, name, args).map(drop)
        })
    }

    /// Reports why the reply ended and how many tokens it used. Without this, the tokens are estimated for the budget.
    pub fn finish(&self, reason: FinishReason, usage: Usage) -> Result<()> {
        self.write(|draft| {
            (draft.finish, draft.usage) = (Some(reason), Some(usage));
            Ok(())
        })
    }

    pub(crate) fn write(&self, change: impl FnOnce(&mut Draft) -> Result<()>) -> Result<()> {
        self.0.timer.note_chunk();
        let draft = &mut *self.0.draft.borrow_mut();
        change(draft).and_then(|()| draft.check_size())
    }

    /// Keeps JSON that this model, and no other, gets back with the reply in later requests.
    pub(crate) fn set_native(&self, json: String) {
        self.0.native.set(Some(json));
    }

    pub(crate) fn share(&self) -> Self {
        Self(self.0.clone())
    }

    /// A draft takes its pieces as JSON, which is how providers send them.
    fn write_strings<const N: usize>(
        &self,
        strings: [&str; N],
        change: impl FnOnce(&mut Draft, [Json; N]) -> Result<()>,
    ) -> Result<()> {
        let encoded = strings.map(json::encode);
        let documents = encoded.each_ref().map(|json| Document::trusted(json));
        self.write(|draft| change(draft, documents.each_ref().map(Document::root)))
    }
}

pub struct CustomModel {
    /// Who gets its native data back.
    pub issuer: Rc<str>,
    pub wraps_output: bool,
    pub profile: Profile,
    pub chat: Option<Rc<dyn ChatModel>>,
    /// Gives the vectors as a JSON array.
    pub embed: Option<AsyncFn<Vec<String>, String>>,
}

impl CustomModel {
    pub fn issuer_named(id: &str) -> Rc<str> {
        format!("adapter {id}").into()
    }

    /// `compat` is JSON, or empty.
    pub fn profile(compat: String) -> Result<Profile> {
        Profile::new(&Target { protocol: "adapter", origin: "", model: "" }, compat)
    }

    pub(super) fn for_chat(id: &str, model: Rc<dyn ChatModel>) -> Result<Self> {
        let (issuer, profile) = (Self::issuer_named(id), Self::profile(String::new())?);
        Ok(Self { issuer, wraps_output: false, profile, chat: Some(model), embed: None })
    }

    /// Fills `draft`, and gives the reply's native data.
    pub(super) async fn chat(
        &self,
        fitted: &FittedRequest,
        draft: &Rc<RefCell<Draft>>,
        timer: &Rc<ReplyTimer>,
    ) -> Result<Option<String>> {
        let model =
            self.chat.as_ref().ok_or_else(|| invalid_config("it has no chat or chatStream method"))?;
        let reply = ReplySink(Rc::new(SinkState {
            draft: draft.clone(),
            timer: timer.clone(),
            native: Cell::default(),
        }));
        draft.borrow_mut().begin(fitted);
        timer.limit(model.chat(&fitted.request, &reply)).await?;
        draft.borrow().check_size().map(|()| reply.0.native.take())
    }

    pub(super) async fn embed(
        &self,
        texts: &[String],
        deliver: &mut dyn FnMut(&[Json]) -> Result<()>,
        timer: &ReplyTimer,
    ) -> Result<()> {
        let embed = self.embed.as_ref().ok_or_else(|| invalid_config("it has no embed method"))?;
        let reply = timer.limit(embed(texts.to_vec())).await?;
        deliver(
            &read::parse(&reply, 0, "the vectors", Code::InvalidResponse)?.root().items().collect::<Vec<_>>(),
        )
    }
}
