// The kinds of run in the Node soak. Each checks its outcome. No context is disposed of, as none need be.

import assert from "node:assert/strict";
import { Agent, AgentContext, ModelRegistry, tool } from "agentfold";
import { memoryStore } from "agentfold/stores";
import { sequence } from "agentfold/workflow";
import { callThenRepeat, deltaEvent, errorReply, modelFor } from "../../tests/package/support/openai.mjs";
import { sseResponse } from "../../tests/package/support/sse.mjs";
import { makeOwnAgent } from "./own-agent.mjs";

const QUESTION = "Why? ".repeat(200);
const never = () => new Promise(() => {});
/** One for all runs, so that a listener left on it would show. */
const { signal } = new AbortController();

function modelThat(reply, options) {
  return modelFor(
    { fetch: async (_url, init) => reply({ body: JSON.parse(Buffer.from(init.body)) }) },
    options,
  );
}

function echo(options) {
  const parameters = { text: { type: "string", required: true } };
  return tool({ name: "echo", description: "Echoes", parameters, execute: ({ text }) => text, ...options });
}

const models = new ModelRegistry().register(
  modelThat(callThenRepeat("echo"), { limits: { concurrency: 50 } }),
);
const agent = new Agent({ model: "mock", models, tools: [echo()], retry: { attempts: 2, initialMs: 0 } });
const busy = modelThat(() => errorReply(429, "Slow down"), { id: "busy" });
const stalled = modelThat(() => sseResponse([deltaEvent({ content: "Be" }), never()]));
const workflow = sequence(agent, (text) => text.length);
const store = memoryStore();
let conversations = 0;

export const KINDS = [
  async function streamed() {
    let text = "";
    for await (const event of agent.run(QUESTION, { partials: true, signal })) {
      if (event.type === "text_delta") text += event.content;
    }
    assert.equal(text, QUESTION);
  },
  async function contextRead() {
    const { context } = await agent.run(QUESTION).result;
    assert.equal(context.fork().snapshot().messages.length, 4);
  },
  async function newAgent() {
    const fresh = new Agent({ model: modelThat(callThenRepeat("echo")), tools: [echo()] });
    assert.equal((await fresh.run(QUESTION).result).text, QUESTION);
  },
  function newAgentWithOwnTools() {
    return makeOwnAgent().runAndCheck();
  },
  async function pausedAndReopened() {
    const [id, tools] = [`${conversations++}`, [echo({ needsApproval: true })]];
    const { pending } = await agent.run(QUESTION, { tools, context: await AgentContext.open(store, id) })
      .result;
    const decisions = { [pending[0].id]: true };
    const { text } = await agent.resume(await AgentContext.open(store, id), { tools, decisions }).result;
    assert.equal(text, QUESTION);
    await store.delete(id);
  },
  async function fallenBack() {
    assert.equal((await agent.run(QUESTION, { model: [busy, "mock"] }).result).text, QUESTION);
  },
  function failed() {
    return assert.rejects(agent.run(QUESTION, { model: busy, signal }).result, { code: "rate_limited" });
  },
  async function leftInMidStream() {
    const run = agent.run(QUESTION, { model: stalled });
    for await (const { type } of run) if (type === "text_delta") break;
    assert.equal((await run.result).status, "aborted");
  },
  async function timedOutInATool() {
    const tools = [echo({ execute: never, timeoutMs: 1 })];
    assert.match((await agent.run(QUESTION, { tools }).result).text, /timed out/);
  },
  async function inAWorkflow() {
    assert.equal((await workflow.run(QUESTION).result).output, QUESTION.length);
  },
];
