//! Reads a reply. Compatible servers differ in nearly every detail, so no field is required.

use crate::error::{Code, Error, Result};
use crate::json::{self, Document, Json, Kind, Raw};
use crate::message::FinishReason;
use crate::wire::failure::reported_failure;
use crate::wire::openai::read_usage;
use crate::wire::{Decoder, Draft};

/// Beside its text, a detail that streams has a few short members, which are read again for each fragment.
const LONGEST_CONTINUED_DETAIL: usize = 1024;

#[derive(Default)]
pub struct ChatDecoder {
    /// For each call of the draft, its `index` and Gemini's `extra_content`.
    calls: Vec<(Option<u64>, Option<String>)>,
    /// A server that reasons under this name wants the text back.
    has_reasoning_content: bool,
    details: Vec<Detail>,
    extra_content: Option<String>,
}

/// An item of OpenRouter's `reasoning_details`, which streams in fragments.
struct Detail {
    /// Every member but the text, as a JSON object.
    rest: String,
    /// Still escaped, so that joining fragments changes no byte.
    text: String,
}

impl Decoder for ChatDecoder {
    fn event(&mut self, event: Json, draft: &mut Draft) -> Result<()> {
        self.read(event, false, draft)
    }

    fn whole(&mut self, body: Json, draft: &mut Draft) -> Result<()> {
        draft.ended = body.get("choices").first().is_set();
        self.read(body, true, draft)
    }

    fn ends_with_done(&self) -> bool {
        true
    }

    fn native(&self) -> Option<String> {
        let native = json::object(|out| {
            out.field("reasoning_content", self.has_reasoning_content.then_some(true))
                .field("extra_content", self.extra_content.as_deref().map(Raw));
            if !self.details.is_empty() {
                out.key("reasoning_details");
                out.array(|out| self.details.iter().for_each(|detail| out.raw(&detail.to_json())));
            }
            if self.calls.iter().any(|(_, extra)| extra.is_some()) {
                out.key("calls");
                out.array(|out| {
                    self.calls.iter().for_each(|(_, extra)| out.value(extra.as_deref().map(Raw)))
                });
            }
        });
        (native != "{}").then_some(native)
    }
}

impl ChatDecoder {
    fn read(&mut self, payload: Json, is_whole: bool, draft: &mut Draft) -> Result<()> {
        // Usage may come on any chunk, or on each. The last is the total.
        let usage = payload.get("usage").or(payload.get("x_groq").get("usage"));
        if usage.is_set() {
            draft.usage = Some(read_usage(usage, "prompt", "completion"));
        }
        let choice = payload.get("choices").first();
        if let Some(error) = reported_failure(choice) {
            return Err(error);
        }
        self.read_delta(choice.get(if is_whole { "message" } else { "delta" }), is_whole, draft)?;
        draft.finish = Some(match choice.get("finish_reason").escaped() {
            "" => return Ok(()),
            "error" | "insufficient_system_resource" => {
                return Err(
                    Error::new(Code::Provider, "the provider gave up on the reply").with_retryable(true)
                );
            }
            "model_length" => FinishReason::Length,
            other => FinishReason::from_name(other),
        });
        Ok(())
    }

    fn read_delta(&mut self, delta: Json, is_whole: bool, draft: &mut Draft) -> Result<()> {
        let [mut reasoning, mut content, mut calls] = [Json::default(); 3];
        for (key, value) in delta.members() {
            match key.escaped() {
                _ if !value.is_set() => {}
                "content" => content = value,
                "tool_calls" => calls = value,
                "refusal" if !value.escaped().is_empty() => {
                    draft.refused = true;
                    draft.push_text(value);
                }
                // A server that sends both names repeats the text.
                name @ ("reasoning" | "reasoning_content") if !value.escaped().is_empty() => {
                    self.has_reasoning_content |= name == "reasoning_content";
                    reasoning = value;
                }
                "reasoning_details" => value.items().for_each(|detail| self.read_detail(detail, is_whole)),
                "extra_content" => self.extra_content = Some(value.to_json()),
                _ => {}
            }
        }
        draft.push_reasoning(reasoning);
        read_content(content, draft);
        calls.items().try_for_each(|call| self.read_call(call, is_whole, draft))
    }

    fn read_call(&mut self, fragment: Json, is_whole: bool, draft: &mut Draft) -> Result<()> {
        let (id, function) = (fragment.get("id"), fragment.get("function"));
        let (name, args) = (function.get("name"), function.get("arguments"));
        let index = fragment.get("index").count();
        let position = match self.continued_call(index, id, function, draft).filter(|_| !is_whole) {
            Some(position) => position,
            None => {
                self.calls.push((index, None));
                draft.start_call()?
            }
        };
        draft.push_call(position, id, name, args);
        let extra = fragment.get("extra_content");
        if let Some((_, known)) = self.calls.get_mut(position).filter(|_| extra.is_set()) {
            *known = Some(extra.to_json());
        }
        Ok(())
    }

    /// The call that a fragment belongs to. Some servers send no index, and some always 0.
    fn continued_call(
        &self,
        index: Option<u64>,
        id: Json,
        function: Json,
        draft: &mut Draft,
    ) -> Option<usize> {
        let id = id.text();
        let at_index = |position: &usize| {
            index.is_none() || self.calls.get(*position).is_some_and(|(other, _)| *other == index)
        };
        let position = (0..self.calls.len()).rev().filter(at_index).find(|&position| {
            draft
                .calls()
                .get(position)
                .is_some_and(|call| id.is_empty() || call.given_id.is_empty() || call.given_id == id)
        })?;
        // With no new id to tell by, a name with arguments, after whole ones, starts another call.
        let is_named_anew = !function.get("name").escaped().is_empty()
            && !matches!(function.get("arguments").raw(), "" | "null" | "\"\"")
            && draft.has_whole_args(position);
        (!is_named_anew).then_some(position)
    }

    fn read_detail(&mut self, fragment: Json, is_whole: bool) {
        let key = text_key(fragment);
        let text = fragment.get(key).escaped();
        let rest = json::object(|out| {
            let others = fragment.members().filter(|(name, _)| !name.is(key));
            others.for_each(|(name, value)| out.key(&name.text()).value(value));
        });
        match self.details.last_mut() {
            Some(last) if !is_whole && last.is_continued_by(fragment) => last.extend(&rest, text),
            _ => self.details.push(Detail { rest, text: text.to_owned() }),
        }
    }
}

/// Mistral's content is a list of parts, its reasoning among them.
fn read_content(content: Json, draft: &mut Draft) {
    if content.kind() == Kind::String {
        return draft.push_text(content);
    }
    for part in content.items() {
        part.get("thinking").items().for_each(|thought| draft.push_reasoning(thought.get("text")));
        draft.push_text(part.get("text"));
    }
}

/// The member of a detail that streams. Encrypted details have none.
fn text_key(detail: Json) -> &'static str {
    match detail.get("type").escaped() {
        "reasoning.text" => "text",
        "reasoning.summary" => "summary",
        _ => "",
    }
}

impl Detail {
    fn is_continued_by(&self, fragment: Json) -> bool {
        if self.rest.len() > LONGEST_CONTINUED_DETAIL {
            return false;
        }
        let document = Document::trusted(&self.rest);
        let known = document.root();
        let is_same = |key| known.get(key).raw() == fragment.get(key).raw();
        let is_signed = !known.get("signature").escaped().is_empty();
        !text_key(fragment).is_empty() && is_same("type") && is_same("index") && !is_signed
    }

    fn extend(&mut self, rest: &str, text: &str) {
        self.text.push_str(text);
        self.rest = json::merged(&self.rest, rest);
    }

    fn to_json(&self) -> String {
        match text_key(Document::trusted(&self.rest).root()) {
            "" => self.rest.clone(),
            key => json::merged(&self.rest, &format!(r#"{{"{key}":"{}"}}"#, self.text)),
        }
    }
}
