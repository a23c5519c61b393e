import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent, AgentContext, ModelRegistry, ToolRegistry, userMessage } from "agentfold";
import { testModel } from "agentfold/testing";
import { z } from "zod";
import { callReply, modelFor, textReply } from "../support/openai.mjs";
import { stubProvider } from "../support/provider.mjs";
import { calling, callOnce, simpleTool } from "../support/tools.mjs";

function codeOf(action) {
  try {
    action();
    return "ok";
  } catch (error) {
    return error.code;
  }
}

/** Enters the core in every way, without awaiting, as code on top of the Wasm stack could not. */
function callEverything(context, run) {
  return {
    read: codeOf(() => [context.messages, context.usage, context.scopes, context.snapshot().messages]),
    write: codeOf(() => context.add(userMessage("More"))),
    steer: codeOf(() => run.steer(null)),
    otherContext: codeOf(() => new AgentContext([userMessage("Hi")])[Symbol.dispose]()),
    models: codeOf(() => new ModelRegistry().registerAdapter("other", testModel([])).list()),
    tools: codeOf(() => new ToolRegistry().register(simpleTool("other", () => {})).list()),
    otherRun: codeOf(() => new Agent({ model: testModel([]) }).run("Hi").abort()),
  };
}

test("every method can be called from every kind of callback", async () => {
  const context = new AgentContext();
  const outcomes = {};
  const from = (place, value) => {
    outcomes[place] = callEverything(context, run);
    return value;
  };
  const provider = stubProvider([callReply({ id: "call_1", name: "probe" }), textReply("Done")]);
  const hookNames = ["beforeRun", "beforeStep", "beforeTool", "afterTool", "afterRun"];
  const parameters = z.object({}).refine(() => from("schema", true));
  const run = new Agent({
    model: modelFor(provider, {
      apiKey: () => from("apiKey", "key"),
      fetch: (url, init) => from("fetch", provider.fetch(url, init)),
    }),
    tools: [
      simpleTool("probe", () => from("execute", { toJSON: () => from("toJSON", "Result") }), { parameters }),
    ],
    hooks: Object.fromEntries(hookNames.map((name) => [name, () => from(name)])),
  }).run("Go", { context });
  assert.equal((await run.result).text, "Done");

  const allowed = { read: "ok", otherContext: "ok", models: "ok", tools: "ok", otherRun: "ok" };
  for (const place of [...hookNames, "schema", "apiKey", "fetch", "execute", "toJSON"]) {
    const write = place === "afterRun" ? "ok" : "context_busy";
    assert.deepEqual(outcomes[place], { ...allowed, write, steer: "invalid_input" }, place);
  }
});

test("a tool's abort listener can start the next run on the same context", async () => {
  const context = new AgentContext();
  const next = new Promise((resolve) => {
    const hang = simpleTool("hang", (_args, { signal }) => {
      signal.onabort = () => resolve(agent.run("Again", { context }).result);
      run.abort();
    });
    const agent = new Agent({ model: testModel([calling("hang"), { text: "Fine" }]), tools: [hang] });
    const run = agent.run("Go", { context });
  });
  assert.equal((await next).text, "Fine");
});

test("a tool can run another agent", async () => {
  const expert = new Agent({ model: testModel([{ text: "42" }]) });
  const ask = simpleTool("ask", async ({ question }) => (await expert.run(question).result).text);
  assert.equal((await callOnce(ask, { question: "Why?" })).result, "42");
});

test("a tool can run its own agent, a hundred deep", async () => {
  const model = {
    async chat({ messages }) {
      const { role, content } = messages.at(-1);
      if (role === "tool" || content === "100") return { content };
      return { toolCalls: [{ name: "descend", args: { depth: Number(content) + 1 } }] };
    },
  };
  const descend = simpleTool("descend", async ({ depth }) => (await agent.run(String(depth)).result).text);
  const agent = new Agent({ model, tools: [descend] });
  assert.equal((await agent.run("0").result).text, "100");
});

test("a tool that disposes of its run's context does not break the run", async () => {
  const context = new AgentContext();
  const dispose = simpleTool("dispose", () => context[Symbol.dispose]());
  const { status, isError } = await callOnce(dispose, {}, { context });
  assert.deepEqual({ status, isError }, { status: "completed", isError: false });
});
