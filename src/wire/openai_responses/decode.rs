//! Reads a reply, item by item. An item is known by its `output_index`, since Copilot changes its id.

use super::hosted::HostedItems;
use crate::error::{Result, invalid_config};
use crate::json::{Document, Json};
use crate::message::FinishReason;
use crate::wire::failure::failure_in_stream;
use crate::wire::layout::{Layout, pick};
use crate::wire::openai::read_usage;
use crate::wire::{Decoder, Draft, read_finish_reason};

#[derive(Default)]
pub struct ResponseDecoder {
    layout: Layout,
    hosted: HostedItems,
    /// The index of each of the draft's calls, and whether its item is done.
    calls: Vec<(Option<u64>, bool)>,
    /// Whether deltas have come since the last item was done. If not, its text is yet to be shown.
    text_streamed: bool,
    reasoning_streamed: bool,
    items_done: usize,
    /// Whether the message that streams is commentary: what the model says on its way to a call or an answer.
    is_in_commentary: bool,
    /// Commentary that waits, with its place in the layout. Before a final answer it is reasoning, and otherwise text.
    commentary: Vec<(usize, String)>,
    /// The id and the place in the layout of reasoning that is not encrypted. Azure does that only in the last event.
    unencrypted: Vec<(String, usize)>,
}

impl Decoder for ResponseDecoder {
    fn event(&mut self, event: Json, draft: &mut Draft) -> Result<()> {
        let (kind, delta) = (event.get("type").escaped(), event.get("delta"));
        let index = || event.get("output_index").count();
        match kind.strip_prefix("response.").unwrap_or(kind) {
            "output_text.delta" if self.is_in_commentary => {}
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
            "output_text.annotation.added" => draft.add_source(event.get("annotation")),
            "created" | "queued" | "in_progress" => draft.name_response(event.get("response"), "id", "model"),
            "output_item.added" => self.start_item(index(), event.get("item"), draft)?,
            "output_item.done" => self.finish_item(index(), event.get("item"), draft)?,
            "completed" | "incomplete" | "failed" | "cancelled" | "done" => {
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

    fn native(&self, draft: &Draft) -> Option<String> {
        self.layout.to_native(draft)
    }
}

impl ResponseDecoder {
    fn start_item(&mut self, index: Option<u64>, item: Json, draft: &mut Draft) -> Result<()> {
        match item.get("type").escaped() {
            "function_call" => return self.start_call(index, item, draft).map(drop),
            "message" => self.start_message(item, draft),
            _ => self.hosted.start(index, item, draft),
        }
        Ok(())
    }

    fn start_message(&mut self, item: Json, draft: &mut Draft) {
        self.is_in_commentary = item.get("phase").is("commentary");
        if !self.is_in_commentary {
            self.show_commentary(item.get("phase").is("final_answer"), draft);
        }
    }

    fn show_commentary(&mut self, precedes_answer: bool, draft: &mut Draft) {
        if precedes_answer && draft.is_text_transformed() {
            // As reasoning, these words to the user would get past the hook.
            self.commentary.clear();
        }
        for (place, item) in std::mem::take(&mut self.commentary) {
            let document = Document::trusted(&item);
            let item = document.root();
            let push = if precedes_answer { Draft::push_reasoning } else { Draft::push_text };
            item.get("content").items().for_each(|part| push(draft, part.get("text")));
            if precedes_answer {
                self.layout.set_block(place, pick(item, &["type", "role", "content", "phase"]));
            } else {
                self.layout.set_text(place, draft.text_length(), pick(item, &["phase"]));
            }
        }
    }

    fn start_call(&mut self, index: Option<u64>, item: Json, draft: &mut Draft) -> Result<usize> {
        self.show_commentary(false, draft);
        self.calls.push((index, false));
        draft.add_call(item.get("call_id"), item.get("name"), Json::default())
    }

    fn finish_item(&mut self, index: Option<u64>, item: Json, draft: &mut Draft) -> Result<()> {
        self.items_done += 1;
        match item.get("type").escaped() {
            "message" => self.finish_message(item, draft),
            "reasoning" => self.finish_reasoning(item, draft),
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
                self.layout.call(pick(item, &["namespace", "caller"]));
            }
            "mcp_approval_request" => {
                return Err(invalid_config(
                    "the provider's mcp tool asks for an approval: set require_approval to \"never\"",
                ));
            }
            _ => self.hosted.finish(index, item, &mut self.layout, draft),
        }
        Ok(())
    }

    fn finish_message(&mut self, item: Json, draft: &mut Draft) {
        for part in item.get("content").items() {
            part.get("annotations").items().for_each(|citation| draft.add_source(citation));
        }
        if !std::mem::take(&mut self.text_streamed) {
            self.start_message(item, draft);
            if std::mem::take(&mut self.is_in_commentary) {
                return self.commentary.push((self.layout.block(String::new()), item.to_json()));
            }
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
        let place = self.layout.block(reasoning_block(item));
        if !is_encrypted(item) {
            self.unencrypted.push((item.get("id").escaped().to_owned(), place));
        }
    }

    fn add_late_encryption(&mut self, response: Json) {
        // Both lists are in the reply's order, so one pass over each finds all.
        let mut items = response.get("output").items().filter(|item| item.get("type").is("reasoning"));
        for (id, place) in &self.unencrypted {
            if let Some(item) =
                items.find(|item| item.get("id").escaped() == id).filter(|it| is_encrypted(*it))
            {
                self.layout.set_block(*place, reasoning_block(item));
            }
        }
    }

    fn finish(&mut self, response: Json, draft: &mut Draft) -> Result<()> {
        draft.name_response(response, "id", "model");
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
        self.add_late_encryption(response);
        self.show_commentary(false, draft);
        draft.ended = true;
        draft.finish = Some(match response.get("incomplete_details").get("reason").escaped() {
            "" if !status.is("incomplete") => FinishReason::Stop,
            "" => read_finish_reason("incomplete")?,
            reason => read_finish_reason(reason)?,
        });
        Ok(())
    }
}

fn is_encrypted(reasoning: Json) -> bool {
    !reasoning.get("encrypted_content").escaped().is_empty()
}

/// Empty if the item is only the summary of something that the server has not kept.
fn reasoning_block(item: Json) -> String {
    if is_encrypted(item) {
        pick(item, &["type", "summary", "encrypted_content"])
    } else if item.get("content").first().is_set() {
        pick(item, &["type", "summary", "content"])
    } else {
        String::new()
    }
}
