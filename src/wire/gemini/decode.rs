//! Reads a reply. Each event is a whole response that holds only the new parts.

use super::grounding::{read_metadata, read_server_part};
use crate::error::{Code, Error, Result};
use crate::json::{Json, Kind};
use crate::message::{FinishReason, Media};
use crate::substring;
use crate::usage::Usage;
use crate::wire::failure::reported_failure;
use crate::wire::layout::{Layout, pick};
use crate::wire::{Decoder, Draft, read_finish_reason};

#[derive(Default)]
pub struct ContentDecoder {
    layout: Layout,
}

impl Decoder for ContentDecoder {
    fn event(&mut self, event: Json, draft: &mut Draft) -> Result<()> {
        draft.name_response(event, "responseId", "modelVersion");
        let counts = event.get("usageMetadata");
        if let Some(usage) = read_usage(counts) {
            draft.usage = Some(usage);
            draft.has_tool_tokens |= counts.get("toolUsePromptTokenCount").count() > Some(0);
        }
        let candidate = event.get("candidates").first();
        for part in candidate.get("content").get("parts").items() {
            self.read_part(part, draft)?;
        }
        read_metadata(candidate, draft);
        if event.get("promptFeedback").get("blockReason").is_set() {
            draft.finish = Some(FinishReason::ContentFilter);
        }
        draft.finish = read_finish(candidate)?.or(draft.finish);
        Ok(())
    }

    /// A stream that is not SSE is an array of its events.
    fn whole(&mut self, body: Json, draft: &mut Draft) -> Result<()> {
        let is_list = body.kind() == Kind::Array;
        for event in body.items().chain((!is_list).then_some(body)) {
            reported_failure(event).map_or_else(|| self.event(event, draft), Err)?;
        }
        draft.ended = draft.finish.is_some() || body.get("candidates").is_set();
        Ok(())
    }

    fn native(&self, draft: &Draft) -> Option<String> {
        self.layout.to_native(draft)
    }
}

impl ContentDecoder {
    fn read_part(&mut self, part: Json, draft: &mut Draft) -> Result<()> {
        let signature = pick(part, &["thoughtSignature"]);
        let (text, call) = (part.get("text"), part.get("functionCall"));
        // A finish reason can come in the middle, and then says nothing of what follows it.
        if text.raw() != "\"\"" {
            draft.finish = None;
        }
        if call.is_set() {
            draft.add_call(call.get("id"), call.get("name"), call.get("args"))?;
            self.layout.call(signature);
        } else if text.is_set() && !part.get("thought").is_true() {
            draft.push_text(text);
            self.layout.text(draft.text_length(), signature);
        } else if part.get("inlineData").is_set() && !part.get("thought").is_true() {
            let file = part.get("inlineData");
            draft.add_file(Media::made(&file.get("mimeType").text(), &file.get("data").text()));
            self.layout.file(signature);
        } else {
            draft.push_reasoning(text);
            read_server_part(part, draft);
            // A signed thought, or a part that ran on the server.
            if !signature.is_empty() || (!text.is_set() && part.members().next().is_some()) {
                self.layout.block(part.to_json());
            }
        }
        Ok(())
    }
}

fn read_finish(candidate: Json) -> Result<Option<FinishReason>> {
    let reason = candidate.get("finishReason").escaped();
    let failure = |code| {
        let message = format!("the reply ended with {reason} {}", candidate.get("finishMessage").text());
        Err(Error::new(code, message.trim_ascii_end()).with_retryable(code == Code::Provider))
    };
    Ok(Some(match reason {
        "" | "FINISH_REASON_UNSPECIFIED" => return Ok(None),
        "MISSING_THOUGHT_SIGNATURE" => return failure(Code::BadRequest),
        // The model's own slips, which another sample may not make.
        _ if reason.starts_with("MALFORMED") || substring::contains(reason, "TOOL_CALL") => {
            return failure(Code::Provider);
        }
        "BLOCKLIST" | "SPII" | "MODEL_ARMOR" => FinishReason::ContentFilter,
        _ if ["SAFETY", "RECITATION", "PROHIBITED_CONTENT"].iter().any(|it| reason.ends_with(it)) => {
            FinishReason::ContentFilter
        }
        _ => read_finish_reason(reason)?,
    }))
}

/// A running total. Vertex also sends the object without any count.
fn read_usage(usage: Json) -> Option<Usage> {
    let count = |key| usage.get(key).count().unwrap_or_default();
    let reasoning = count("thoughtsTokenCount");
    let usage = Usage {
        input: count("promptTokenCount").saturating_add(count("toolUsePromptTokenCount")),
        output: count("candidatesTokenCount").saturating_add(reasoning),
        cache_read: count("cachedContentTokenCount"),
        reasoning,
        ..Usage::default()
    };
    (usage.tokens() > 0).then_some(usage)
}
