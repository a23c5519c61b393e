// The AI SDK's real providers, for each version of its specification, and what Anthropic streams to them.

import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import { createAnthropic as createAnthropicV2 } from "anthropic-v2";
import { createAnthropic as createAnthropicV3 } from "anthropic-v3";
import { createOpenAI as createOpenAIV2 } from "openai-v2";
import { sseEvent, sseResponse } from "./sse.mjs";

export const API_KEY = "sk-test-4eC39HqLyjWDarjtT1zdp7dc";

const ANTHROPIC = { v2: createAnthropicV2, v3: createAnthropicV3, v4: createAnthropic };
const OPENAI = { v2: createOpenAIV2, v4: createOpenAI };

export const VERSIONS = Object.keys(ANTHROPIC);

/** These take a provider from provider.mjs, which may bring its own `apiKey`. */
export function anthropic({ baseURL, fetch, apiKey = API_KEY }, version = "v4") {
  return ANTHROPIC[version]({ apiKey, baseURL, fetch });
}

export function claude(provider, version) {
  return anthropic(provider, version)("claude-sonnet-4-5");
}

export function openai({ baseURL, fetch, apiKey = API_KEY }, version = "v4") {
  return OPENAI[version]({ apiKey, baseURL, fetch });
}

/** Each of `pieces` is a delta of its own. */
export function textBlock(...pieces) {
  const deltas = pieces.map((text) => ({ type: "text_delta", text }));
  return [{ type: "text", text: "" }, ...deltas];
}

export function thinkingBlock(thinking, signature) {
  return [
    { type: "thinking", thinking: "" },
    { type: "thinking_delta", thinking },
    { type: "signature_delta", signature },
  ];
}

/** Each of `pieces` is some of the arguments' text. */
export function callBlock(id, name, ...pieces) {
  const deltas = pieces.map((partial_json) => ({ type: "input_json_delta", partial_json }));
  return [{ type: "tool_use", id, name, input: {} }, ...deltas];
}

/** The events of a message. A block is its start, and then its deltas. */
export function claudeEvents(blocks, { reason = "end_turn", usage } = {}) {
  const message = { id: "msg_1", model: "claude", role: "assistant", usage: { input_tokens: 10, ...usage } };
  const events = [
    { type: "message_start", message },
    ...blocks.flatMap(([content_block, ...deltas], index) => [
      { type: "content_block_start", index, content_block },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ]),
    { type: "message_delta", delta: { stop_reason: reason }, usage: { output_tokens: 5 } },
    { type: "message_stop" },
  ];
  return events.map((event) => sseEvent(event, event.type));
}

export function claudeReply(blocks, options) {
  return sseResponse(claudeEvents(blocks, options));
}

export function claudeSays(text, options) {
  return claudeReply([textBlock(text)], options);
}
