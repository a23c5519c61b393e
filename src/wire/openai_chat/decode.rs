//! Reads a reply. Compatible servers differ in nearly every detail, so no field is required.

use super::calls::CallReader;
use crate::error::Result;
use crate::json::{self, Document, Json, Kind, Raw, fingerprint};
use crate::message::Media;
use crate::wire::failure::reported_failure;
use crate::wire::openai::read_usage;
use crate::wire::{Decoder, Draft, read_finish_reason};

/// Beside its text, a detail that streams has a few short members, which are read again for each fragment.
const LONGEST_CONTINUED_DETAIL: usize = 1024;

#[derive(Default)]
pub struct ChatDecoder {
    calls: CallReader,
    /// Where the reasoning came, which is where it goes back.
    has_reasoning_content: bool,
    has_reasoning: bool,
    has_thinking_parts: bool,
    details: Vec<Detail>,
    extra_content: Option<String>,
    /// The fingerprint of the search results that were read last.
    results: u64,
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

    fn native(&self, draft: &Draft) -> Option<String> {
        // Within a tool loop a model needs its reasoning to go on. `reasoning_details` holds the text too.
        let is_needed = !draft.calls().is_empty() && self.details.is_empty() && !self.has_reasoning_content;
        let native = json::object(|out| {
            out.field("reasoning_content", self.has_reasoning_content.then_some(true))
                .field("reasoning", (is_needed && self.has_reasoning).then_some(true))
                .field("thinking", (is_needed && self.has_thinking_parts).then_some(true))
                .field("extra_content", self.extra_content.as_deref().map(Raw));
            if !self.details.is_empty() {
                out.key("reasoning_details");
                out.array(|out| self.details.iter().for_each(|detail| out.raw(&detail.to_json())));
            }
            self.calls.write_native(draft, out);
        });
        (native != "{}").then_some(native)
    }
}

impl ChatDecoder {
    fn read(&mut self, payload: Json, is_whole: bool, draft: &mut Draft) -> Result<()> {
        // This protocol has no way to say that the server ran a tool.
        draft.has_unknown_tool_use = true;
        draft.name_response(payload, "id", "model");
        self.read_search_results(payload, draft);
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
        let reason = choice.get("finish_reason").escaped();
        if !reason.is_empty() {
            // OpenRouter says `stop` for some failures, and has the vendor's own reason beside that.
            if reason == "stop" {
                read_finish_reason(choice.get("native_finish_reason").escaped())?;
            }
            draft.finish = Some(read_finish_reason(reason)?);
        }
        Ok(())
    }

    /// Perplexity's answers cite these by their number, and each of its chunks has them all again.
    fn read_search_results(&mut self, payload: Json, draft: &mut Draft) {
        let (urls, results) = (payload.get("citations"), payload.get("search_results"));
        if !urls.or(results).is_set() {
            return;
        }
        let hash = fingerprint(fingerprint(0, urls.raw().as_bytes()), results.raw().as_bytes());
        if std::mem::replace(&mut self.results, hash) != hash {
            urls.items().chain(results.items()).for_each(|found| draft.add_source(found));
        }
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
                    self.has_reasoning |= name == "reasoning";
                    reasoning = value;
                }
                "reasoning_details" => value.items().for_each(|detail| self.read_detail(detail, is_whole)),
                "annotations" => value.items().for_each(|it| draft.add_source(it.get("url_citation"))),
                "images" => {
                    let urls = value.items().map(|image| image.get("image_url").get("url").text());
                    urls.filter_map(|url| Media::made_at(&url)).for_each(|image| draft.add_file(image));
                }
                "extra_content" => self.extra_content = Some(value.to_json()),
                _ => {}
            }
        }
        draft.push_reasoning(reasoning);
        self.read_content(content, draft);
        calls.items().try_for_each(|call| self.calls.read(call, is_whole, draft))
    }

    /// Mistral's content is a list of parts, its reasoning among them.
    fn read_content(&mut self, content: Json, draft: &mut Draft) {
        if content.kind() == Kind::String {
            return draft.push_text(content);
        }
        for part in content.items() {
            for thought in part.get("thinking").items() {
                self.has_thinking_parts = true;
                draft.push_reasoning(thought.get("text"));
            }
            draft.push_text(part.get("text"));
        }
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
