//! Reads a reply, block by block.

use super::server_state::{HAS_OPEN_CALL, server_call_name};
use crate::error::{Code, Error, Result};
use crate::json::{self, Document, Json, Raw};
use crate::message::{MAX_CALLS, ProviderCallStatus};
use crate::usage::Usage;
use crate::wire::layout::{Layout, pick};
use crate::wire::{Decoder, Draft, read_finish_reason};

/// Stands for the hash in a reply whose thinking is not signed, and so is bound to nothing.
pub const UNSIGNED: &str = "unsigned";

#[derive(Default)]
pub struct MessageDecoder {
    prefix: String,
    layout: Layout,
    has_signed_thinking: bool,
    has_unsigned_thinking: bool,
    /// The id of the sandbox in which the server ran code.
    container: String,
    open: Vec<Block>,
    /// As Anthropic counts: its input leaves the cached tokens out.
    counts: Usage,
}

#[derive(Default)]
struct Block {
    index: Option<u64>,
    /// The block as it began.
    start: String,
    /// Its place among the draft's calls, if it is one.
    call: Option<usize>,
    /// Strings that stream, still escaped, so that joining them changes no byte.
    thinking: String,
    signature: String,
    compaction: String,
    server_input: String,
    citations: Vec<String>,
}

impl Decoder for MessageDecoder {
    fn event(&mut self, event: Json, draft: &mut Draft) -> Result<()> {
        match event.get("type").escaped() {
            "content_block_delta" => {
                let index = event.get("index").count();
                if let Some(block) = self.open.iter_mut().find(|block| block.index == index) {
                    block.extend(event.get("delta"), draft);
                }
            }
            "content_block_start" => {
                self.start(event.get("index").count(), event.get("content_block"), draft)?
            }
            "content_block_stop" => self.stop(event.get("index").count(), draft),
            "message_start" => self.read_message(event.get("message"), draft)?,
            "message_delta" => self.finish(event.get("delta"), event.get("usage"), draft)?,
            "message_stop" => draft.ended = true,
            _ => {}
        }
        Ok(())
    }

    fn whole(&mut self, body: Json, draft: &mut Draft) -> Result<()> {
        draft.ended = body.get("content").is_set();
        self.read_message(body, draft)
    }

    /// Requests look for `prefix` and an open call at the start, and for `container` at the end, without parsing.
    fn native(&self, draft: &Draft) -> Option<String> {
        let unsigned = self.has_unsigned_thinking.then_some(UNSIGNED);
        let has_open_call =
            draft.provider_calls().iter().any(|call| call.status == ProviderCallStatus::Running);
        let native = json::object(|out| {
            out.field("prefix", self.has_signed_thinking.then_some(self.prefix.as_str()).or(unsigned))
                .field(HAS_OPEN_CALL, has_open_call.then_some(true))
                .field("layout", self.layout.to_json(draft).as_deref().map(Raw))
                .field("container", Some(&self.container).filter(|id| !id.is_empty()));
        });
        (native != "{}").then_some(native)
    }
}

impl MessageDecoder {
    pub fn new(prefix: String) -> Self {
        Self { prefix, ..Self::default() }
    }

    /// A stream's first event can hold blocks too, or even the whole reply.
    fn read_message(&mut self, message: Json, draft: &mut Draft) -> Result<()> {
        draft.name_response(message, "id", "model");
        for block in message.get("content").items() {
            self.start(None, block, draft)?;
            self.stop(None, draft);
        }
        self.finish(message, message.get("usage"), draft)
    }

    fn start(&mut self, index: Option<u64>, start: Json, draft: &mut Draft) -> Result<()> {
        if self.open.len() == MAX_CALLS {
            return Err(Error::new(
                Code::LimitExceeded,
                format!("the reply has over {MAX_CALLS} open blocks"),
            ));
        }
        let mut block = Block { index, start: start.to_json(), ..Block::default() };
        match start.get("type").escaped() {
            "text" => {
                draft.push_text(start.get("text"));
                start.get("citations").items().for_each(|citation| draft.add_source(citation));
            }
            "thinking" => block.think(start, draft),
            "tool_use" => {
                block.call = Some(draft.add_call(start.get("id"), start.get("name"), Json::default())?)
            }
            _ => report_server_call(start, Json::default(), draft),
        }
        self.open.push(block);
        Ok(())
    }

    fn stop(&mut self, index: Option<u64>, draft: &mut Draft) {
        let Some(position) = self.open.iter().position(|block| block.index == index) else { return };
        let block = self.open.remove(position);
        let document = Document::trusted(&block.start);
        let start = document.root();
        self.has_signed_thinking |= start.get("type").is("redacted_thinking") || !block.signature.is_empty();
        match (start.get("type").escaped(), block.call) {
            (_, Some(call)) => {
                // In a stream this is an empty stand-in, which must not pass for arguments that were cut.
                if start.get("input").members().next().is_some() {
                    draft.settle_args(call, start.get("input"));
                }
                // A call that the server's own code made must say so when it goes back.
                let is_direct = start.get("caller").get("type").is("direct");
                self.layout.call(if is_direct { String::new() } else { pick(start, &["caller"]) });
            }
            ("text", _) => self.layout.text(draft.text_length(), block.citations(start)),
            ("thinking", _) if block.signature.is_empty() && block.thinking.is_empty() => {}
            ("thinking", _) => {
                self.has_unsigned_thinking |= block.signature.is_empty();
                self.layout.block(format!(
                    r#"{{"type":"thinking","thinking":"{}","signature":"{}"}}"#,
                    block.thinking, block.signature
                ));
            }
            // Without a type, it could not be sent back.
            ("", _) => {}
            _ => {
                let whole = block.server_block();
                let document = Document::trusted(&whole);
                report_server_call(document.root(), document.root().get("input"), draft);
                read_server_result(document.root(), draft);
                self.layout.block(whole);
            }
        }
    }

    fn finish(&mut self, source: Json, usage: Json, draft: &mut Draft) -> Result<()> {
        self.read_usage(usage, draft);
        if source.get("container").is_set() {
            self.container = source.get("container").get("id").text().into_owned();
        }
        draft.finish = Some(match source.get("stop_reason").escaped() {
            "" => return Ok(()),
            reason => read_finish_reason(reason)?,
        });
        while let Some(block) = self.open.first() {
            self.stop(block.index, draft);
        }
        Ok(())
    }

    /// Each count that is given replaces the one before.
    fn read_usage(&mut self, usage: Json, draft: &mut Draft) {
        let counts = &mut self.counts;
        for (count, given) in [
            (&mut counts.input, usage.get("input_tokens")),
            (&mut counts.output, usage.get("output_tokens")),
            (&mut counts.cache_read, usage.get("cache_read_input_tokens")),
            (&mut counts.cache_write, usage.get("cache_creation_input_tokens")),
            (&mut counts.reasoning, usage.get("output_tokens_details").get("thinking_tokens")),
        ] {
            *count = given.count().unwrap_or(*count);
        }
        if usage.is_set() {
            let input = counts.input.saturating_add(counts.cache_read).saturating_add(counts.cache_write);
            draft.usage = Some(Usage { input, ..*counts });
        }
    }
}

/// Does nothing for any other block.
fn report_server_call(block: Json, args: Json, draft: &mut Draft) {
    let Some(name) = server_call_name(block) else { return };
    draft.report_provider_call(&block.get("id").text(), &name, ProviderCallStatus::Running, args);
}

/// Does nothing for any other block. Its call may be in an earlier reply, and then only its type names the tool.
fn read_server_result(block: Json, draft: &mut Draft) {
    let Some(name) = block.get("type").escaped().strip_suffix("_tool_result") else { return };
    let content = block.get("content");
    let has_failed = block.get("is_error").is_true() || content.get("type").escaped().ends_with("error");
    let status = ProviderCallStatus::ended(has_failed);
    draft.report_provider_call(&block.get("tool_use_id").text(), name, status, Json::default());
    // A search gives a list of pages, and code a list of the files that it wrote.
    let listed = content.items().chain(content.get("content").items());
    listed.filter(|it| it.get("url").or(it.get("file_id")).is_set()).for_each(|it| draft.add_source(it));
    if content.get("url").is_set() {
        let page = json::merged(&pick(content, &["url"]), &pick(content.get("content"), &["title"]));
        draft.add_source(Document::trusted(&page).root());
    }
}

impl Block {
    fn extend(&mut self, delta: Json, draft: &mut Draft) {
        match (delta.get("type").escaped(), self.call) {
            ("text_delta", _) => draft.push_text(delta.get("text")),
            ("thinking_delta" | "signature_delta", _) => self.think(delta, draft),
            ("input_json_delta", Some(call)) => draft.push_args(call, delta.get("partial_json")),
            ("input_json_delta", None) => self.server_input.push_str(&delta.get("partial_json").text()),
            ("compaction_delta", _) => {
                self.compaction.push_str(delta.get("content").escaped());
                self.start = json::merged(&self.start, &pick(delta, &["encrypted_content", "signature"]));
            }
            ("citations_delta", _) if delta.get("citation").is_set() => {
                draft.add_source(delta.get("citation"));
                self.citations.push(delta.get("citation").to_json())
            }
            _ => {}
        }
    }

    fn think(&mut self, source: Json, draft: &mut Draft) {
        draft.push_reasoning(source.get("thinking"));
        self.thinking.push_str(source.get("thinking").escaped());
        self.signature.push_str(source.get("signature").escaped());
    }

    fn citations(&self, start: Json) -> String {
        match self.citations.as_slice() {
            [] if start.get("citations").first().is_set() => pick(start, &["citations"]),
            [] => String::new(),
            citations => format!(r#"{{"citations":[{}]}}"#, citations.join(",")),
        }
    }

    /// A block that ran on the server, or one of a kind that we do not know, with what it streamed.
    fn server_block(self) -> String {
        if !self.compaction.is_empty() {
            return json::merged(&self.start, &format!(r#"{{"content":"{}"}}"#, self.compaction));
        }
        if Document::parse(&self.server_input).is_err() {
            return self.start;
        }
        let input = json::object(|out| out.key("input").value(Raw(&self.server_input)));
        // The stand-in is replaced, not merged with.
        json::merged(&json::merged(&self.start, r#"{"input":0}"#), &input)
    }
}
