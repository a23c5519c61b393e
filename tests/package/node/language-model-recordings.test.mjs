// Vendors' real replies, played to the AI SDK's real providers. They live outside the checkout.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Agent, AgentContext } from "agentfold";
import { fromLanguageModel } from "agentfold/ai-sdk";
import { claude, openai } from "../support/ai-sdk.mjs";
import { RECORDINGS, readRecording, skip } from "../support/outside-data.mjs";
import { stubProvider } from "../support/provider.mjs";

const STATELESS = { providerOptions: { openai: { store: false } } };
const ADAPTERS = {
  "anthropic-messages": (provider, version) => fromLanguageModel(claude(provider, version)),
  "openai-chat": (provider, version) => fromLanguageModel(openai(provider, version).chat("gpt-4o")),
  "openai-responses": (provider, version) => fromLanguageModel(openai(provider, version)("gpt-5"), STATELESS),
};

const REPLIES = [
  "anthropic-messages/no-args-tool-stream-1",
  "anthropic-messages/parallel-tools-stream",
  "anthropic-messages/redacted-thinking-stream",
  "anthropic-messages/thinking-stream",
  "anthropic-messages/web-search-stream",
  "openai-chat/azure-empty-first-chunk-stream",
  "openai-chat/parallel-tools-stream",
  "openai-chat/tool-stream-1",
  "openai-responses/azure-reasoning-summary-stream",
  "openai-responses/parallel-tools-stream",
  "openai-responses/phase-tool-stream-1",
  "openai-responses/stateless-reasoning-tool-stream-1",
  "openai-responses/web-search-stream",
];

const SIGNED = [
  "anthropic-messages/redacted-thinking-stream",
  "anthropic-messages/thinking-stream",
  "openai-responses/stateless-reasoning-tool-stream-1",
];

const FAILURES = {
  "anthropic-messages/error-400-context": ["context_overflow", false],
  "anthropic-messages/error-401": ["auth", false],
  "anthropic-messages/error-529-overloaded": ["provider", true],
  "anthropic-messages/error-in-stream": ["provider", true],
  "openai-chat/azure-error-429-retry-after": ["rate_limited", true],
  "openai-chat/deepseek-error-400-context": ["context_overflow", false],
  "openai-chat/error-404-model": ["bad_request", false],
  "openai-chat/groq-error-in-stream": ["provider", true],
  "openai-chat/llamacpp-error-400-context": ["context_overflow", false],
  "openai-chat/mistral-error-401": ["auth", false],
  "openai-responses/error-400-context": ["context_overflow", false],
  "openai-responses/error-401": ["auth", false],
  "openai-responses/error-429-quota": ["quota", false],
  "openai-responses/error-quota-in-stream": ["quota", false],
  "openai-responses/xai-error-400-bad-key": ["auth", false],
};

function readJson(name, file) {
  return JSON.parse(readRecording(name, file));
}

function recorded(name) {
  const { status, headers } = readJson(name, "meta.json");
  const path = ["response.sse", "response.json"].map((file) => join(RECORDINGS, name, file)).find(existsSync);
  return new Response(readFileSync(path), { status, headers });
}

/** An agent that takes one step, and gets the recording for each request. */
function playing(name, version) {
  const provider = stubProvider(() => recorded(name));
  const model = ADAPTERS[name.split("/")[0]](provider, version);
  return { agent: new Agent({ model, maxSteps: 1, retry: { attempts: 1 } }), requests: provider.requests };
}

/** The body of the request that follows the recording, once the context has been saved and loaded. */
async function nextRequest(name, version) {
  const saved = JSON.stringify((await playing(name, version).agent.run("Go").result).context);
  const { agent, requests } = playing(name, version);
  await agent.run("More", { context: AgentContext.fromJSON(JSON.parse(saved)) }).result;
  return requests[0].body;
}

for (const version of ["v2", "v4"]) {
  for (const name of REPLIES) {
    test(`${name} gives its text, reasoning, calls and usage through ${version}`, { skip }, async () => {
      const expected = readJson(name, "expected.json");
      const { context, usage } = await playing(name, version).agent.run("Go").result;
      const { content, reasoning = "", toolCalls = [] } = context.messages[1];
      assert.equal(content, expected.text);
      assert.equal(reasoning, expected.reasoning);
      assert.deepEqual(toolCalls, expected.toolCalls);
      assert.deepEqual(usage, { cacheRead: 0, cacheWrite: 0, reasoning: 0, ...expected.usage });
    });
  }

  for (const name of SIGNED) {
    test(`the signatures of ${name} go back through ${version}`, { skip }, async () => {
      const { messages, input } = await nextRequest(name, version);
      const blocks = input ?? messages[1].content;
      const sent = blocks.flatMap((block) => block.signature ?? block.data ?? block.encrypted_content ?? []);
      assert.deepEqual(sent, readJson(name, "expected.json").signatures);
    });
  }

  for (const [name, [code, retryable]] of Object.entries(FAILURES)) {
    test(`${name} gives ${code} through ${version}`, { skip }, async () => {
      await assert.rejects(playing(name, version).agent.run("Go").result, { code, retryable });
    });
  }
}

test("a search that the provider ran goes back to it, and is not run here", { skip }, async () => {
  const provider = stubProvider(() => recorded("anthropic-messages/web-search-stream"));
  const tools = [{ type: "provider", id: "anthropic.web_search_20250305", name: "web_search", args: {} }];
  const agent = new Agent({ model: fromLanguageModel(claude(provider), { tools }) });
  const { context, steps } = await agent.run("Go").result;
  assert.equal(steps, 1);
  await agent.run("More", { context }).result;
  const { body } = provider.requests[1];
  assert.equal(body.tools[0].type, "web_search_20250305");
  const blocks = body.messages[1].content;
  const search = blocks.find(({ type }) => type === "server_tool_use");
  const found = blocks.find(({ type }) => type === "web_search_tool_result");
  assert.equal(found.tool_use_id, search.id);
  assert.ok(found.content[0].encrypted_content);
});
