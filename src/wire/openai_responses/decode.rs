//! Reads a reply, item by item. An item is known by its `output_index`, since Copilot changes its id.

use crate::error::Result;
use crate::json::{self, Json};
use crate::message::FinishReason;
use crate::wire::failure::failure_in_stream;
use crate::wire::layout::{Layout, pick};
use crate::wire::openai::read_usage;
use crate::wire::{Decoder, Draft};

#[derive(Default)]
pub struct ResponseDecoder {
    layout: Layout,
    /// The index of each of the draft's calls, and whether its item is done.
    calls: Vec<(Option<u64>, bool)>,
    /// Whether deltas have come since the last item was done. If not, its text is yet to be shown.
    text_streamed: bool,
    reasoning_streamed: bool,
    items_done: usize,
}

impl Decoder for ResponseDecoder {
    fn event(&mut self, event: Json, draft: &mut Draft) -> Result<()> {
        let (kind, delta) = (event.get("type").escaped(), event.get("delta"));
        let index = || event.get("output_index").count();
        match kind.strip_prefix("response.").unwrap_or(kind) {
            name @ ("output_text.delta" | "refusal.delta") => {
                draft.refused |= name == "refusal.delta";
                self.text_streamed = true;
                draft.push_text(delta);
            }
            "reasoning_summary_text.delta" | "reasoning_text.delta" | "reasoning.delta" => {
                self.reasoning_streamed = true;
                draft.push_reasoning(delta);
            }
            "function_call_arguments.delta" => {
                let open = (index(), false);
                if let Some(call) = self.calls.iter().rposition(|&call| call == open) {
                    draft.push_args(call, delta);
                }
            }
            "output_item.added" if event.get("item").get("type").is("function_call") => {
                self.start_call(index(), event.get("item"), draft)?;
            }
            "output_item.done" => self.finish_item(index(), event.get("item"), draft)?,
            "completed" | "incomplete" | "failed" | "done" => {
                return self.finish(event.get("response"), draft);
            }
            "error" => return Err(failure_in_stream(event)),
            _ => {}
        }
        Ok(())
    }

    fn whole(&mut self, body: Json, draft: &mut Draft) -> Result<()> {
        if body.get("output").is_set() { self.finish(body, draft) } else { Ok(()) }
    }

    fn native(&self) -> Option<String> {
        self.layout.to_native(None)
    }
}

impl ResponseDecoder {
    fn start_call(&mut self, index: Option<u64>, item: Json, draft: &mut Draft) -> Result<usize> {
        self.calls.push((index, false));
        draft.add_call(item.get("call_id"), item.get("name"), Json::default())
    }

    /// Other items that ran on the server are left out: they are not known to go back without an id.
    fn finish_item(&mut self, index: Option<u64>, item: Json, draft: &mut Draft) -> Result<()> {
        self.items_done += 1;
        match item.get("type").escaped() {
            "message" => self.finish_message(item, draft),
            "reasoning" => self.finish_reasoning(item, draft),
            "web_search_call" | "compaction" => self.layout.block(json::merged(item.raw(), r#"{"id":null}"#)),
            "function_call" => {
                let open = self
                    .calls
                    .iter()
                    .position(|&(other, is_done)| !is_done && (other == index || other.is_none()));
                let call = open.map_or_else(|| self.start_call(index, item, draft), Ok)?;
                if let Some((_, is_done)) = self.calls.get_mut(call) {
                    *is_done = true;
                }
                draft.push_call(call, item.get("call_id"), item.get("name"), Json::default());
                draft.settle_args(call, item.get("arguments"));
                self.layout.call(String::new());
            }
            _ => {}
        }
        Ok(())
    }

    fn finish_message(&mut self, item: Json, draft: &mut Draft) {
        if !std::mem::take(&mut self.text_streamed) {
            for part in item.get("content").items() {
                draft.refused |= part.get("type").is("refusal");
                draft.push_text(part.get("text").or(part.get("refusal")));
            }
        }
        self.layout.text(draft.text_length(), pick(item, &["phase"]));
    }

    fn finish_reasoning(&mut self, item: Json, draft: &mut Draft) {
        if !std::mem::take(&mut self.reasoning_streamed) {
            let parts = item.get("summary").items().chain(item.get("content").items());
            parts.for_each(|part| draft.push_reasoning(part.get("text")));
        }
        // With neither, it is only the summary of something that the server has not kept.
        if !item.get("encrypted_content").escaped().is_empty() {
            self.layout.block(pick(item, &["type", "summary", "encrypted_content"]));
        } else if item.get("content").first().is_set() {
            self.layout.block(pick(item, &["type", "summary", "content"]));
        }
    }

    fn finish(&mut self, response: Json, draft: &mut Draft) -> Result<()> {
        if response.get("usage").is_set() {
            draft.usage = Some(read_usage(response.get("usage"), "input", "output"));
        }
        let status = response.get("status");
        if response.get("error").is_set() || status.is("failed") || status.is("cancelled") {
            return Err(failure_in_stream(response.get("error").or(status)));
        }
        for (index, item) in response.get("output").items().enumerate().skip(self.items_done) {
            self.finish_item(Some(index as u64), item, draft)?;
        }
        draft.ended = true;
        draft.finish = Some(match response.get("incomplete_details").get("reason").escaped() {
            "" if !status.is("incomplete") => FinishReason::Stop,
            "max_output_tokens" => FinishReason::Length,
            "content_filter" => FinishReason::ContentFilter,
            _ => FinishReason::Other,
        });
        Ok(())
    }
}
