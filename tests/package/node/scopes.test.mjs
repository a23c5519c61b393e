import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent, AgentContext, ModelRegistry, toolMessage } from "agentfold";
import { testModel } from "agentfold/testing";
import { sequence } from "agentfold/workflow";
import { z } from "zod";
import { calling, simpleTool } from "../support/tools.mjs";

const VIOLATION = { code: "scope_violation" };
const OK = { text: "OK" };
const LABELLED = { role: "user", content: "Ada's address", scopes: ["pii"] };

/** An agent whose chain is `cloud`, which is cleared for nothing, and then `local`, cleared for "pii". */
function setUp({ cloud: cloudReplies = [OK], local: localReplies = [OK], ...options } = {}) {
  const [cloud, local] = [testModel(cloudReplies), testModel(localReplies)];
  const models = new ModelRegistry()
    .registerAdapter("cloud", cloud)
    .registerAdapter("local", local, { allowScopes: ["pii"] });
  return { cloud, local, agent: new Agent({ models, model: ["cloud", "local"], ...options }) };
}

test("unlabelled data goes to the first model", async () => {
  const { agent, cloud, local } = setUp();
  await agent.run("Hi").result;

  assert.deepEqual([cloud.requests.length, local.requests.length], [1, 0]);
});

for (const [source, agentOptions, input, runOptions] of [
  ["an agent", { scope: "pii" }, "Hi"],
  ["a run", {}, "Hi", { scope: "pii" }],
  ["a message", {}, [LABELLED]],
]) {
  test(`a label on ${source} passes over a model that is not cleared, and marks the reply`, async () => {
    const { agent, cloud } = setUp(agentOptions);
    const { context } = await agent.run(input, runOptions).result;

    assert.deepEqual(cloud.requests, []);
    assert.deepEqual(context.messages.at(-1).scopes, ["pii"]);
  });
}

for (const [outcome, execute] of Object.entries({
  result: () => "Ada's address",
  error: () => Promise.reject(new Error("Ada's address is locked")),
})) {
  test(`a labelled tool's ${outcome} moves the rest of the run to a cleared model`, async () => {
    const tools = [simpleTool("find", execute, { scope: "pii" })];
    const { agent, cloud, local } = setUp({ cloud: [calling("find"), OK], tools });
    await agent.run("Where does she live?").result;

    assert.equal(cloud.requests.length, 1);
    assert.match(local.requests[0].messages.at(-1).content, /Ada's address/);
  });
}

test("a labelled tool's result has its label when it comes as input", async () => {
  const { agent, cloud, local } = setUp({ tools: [simpleTool("find", () => "", { scope: "pii" })] });
  await agent.run([
    { role: "user", content: "Where does she live?" },
    { role: "assistant", content: "", ...calling("find") },
    { role: "tool", toolCallId: "find", content: "Ada's address" },
  ]).result;

  assert.deepEqual([cloud.requests.length, local.requests.length], [0, 1]);
});

test("a model needs every label, and the error names the one that it lacks", async () => {
  const { agent, cloud, local } = setUp({ scope: "pii" });

  await assert.rejects(agent.run("Hi", { scope: "health" }).result, { ...VIOLATION, message: /"health"/ });
  assert.deepEqual([cloud.requests, local.requests], [[], []]);
});

test("a cleared model that fails does not fall back to one that is not", async () => {
  const { agent, cloud } = setUp({ model: ["local", "cloud"], local: [{ error: "Out of memory" }] });

  await assert.rejects(agent.run([LABELLED]).result, { message: /Out of memory/ });
  assert.deepEqual(cloud.requests, []);
});

test("a repair stays with the cleared model", async () => {
  const { agent, cloud } = setUp({ local: [{ text: "Seven" }, { text: "7" }], output: z.number() });

  assert.equal((await agent.run([LABELLED]).result).output, 7);
  assert.deepEqual(cloud.requests, []);
});

test("a hook cannot choose a model that is not cleared", async () => {
  const { agent, cloud } = setUp({ hooks: { beforeStep: () => ({ model: "cloud" }) } });

  await assert.rejects(agent.run([LABELLED]).result, VIOLATION);
  assert.deepEqual(cloud.requests, []);
});

test("a hook that rewrites the input does not take its label off", async () => {
  const beforeRun = ({ messages }) => ({ messages: [{ role: "user", content: messages[0].content }] });
  const { agent, cloud, local } = setUp({ hooks: { beforeRun } });
  await agent.run([LABELLED]).result;

  assert.deepEqual([cloud.requests.length, local.requests.length], [0, 1]);
});

test("a label outlives its run, even in messages saved as JSON", async () => {
  const { agent, cloud } = setUp();
  const { context } = await agent.run("Hi", { scope: "pii" }).result;
  const reloaded = new AgentContext(JSON.parse(JSON.stringify(context.messages)));

  for (const later of [reloaded, context]) {
    await assert.rejects(agent.run("And now?", { context: later, model: "cloud" }).result, VIOLATION);
  }
  assert.deepEqual(cloud.requests, []);
});

test("a tool reads the labels of the data that it is called with", async () => {
  const tools = [simpleTool("labels", (_args, { scopes }) => scopes)];
  const { agent, local } = setUp({ local: [calling("labels"), OK], tools });
  await agent.run([LABELLED]).result;

  assert.equal(local.requests[1].messages.at(-1).content, '["pii"]');
});

test("a misspelt label is refused, not ignored", async () => {
  const { agent, cloud } = setUp();

  await assert.rejects(agent.run("Hi", { scopes: ["pii"] }).result, { code: "invalid_config" });
  const input = [{ role: "user", content: "Hi", scope: "pii" }];
  await assert.rejects(agent.run(input).result, { code: "invalid_input" });
  assert.deepEqual(cloud.requests, []);
});

const customer = simpleTool("customer", assert.fail, { scope: "pii" });
const CALL = { role: "assistant", content: "", ...calling("customer") };
const HISTORY = [{ role: "user", content: "Look Ada up" }, CALL, toolMessage("customer", "Ada's address")];

for (const [how, start] of Object.entries({
  run: (agent, context) => agent.run("Where?", { context }),
  resume: (agent, context) => agent.resume(context),
})) {
  test(`a scoped tool's result in a context's first messages is labelled by ${how}`, async () => {
    const { agent, cloud, local } = setUp({ tools: [customer] });
    const context = new AgentContext(HISTORY);
    await start(agent, context).result;

    assert.deepEqual([cloud.requests.length, local.requests.length], [0, 1]);
    assert.deepEqual(context.messages.at(-1).scopes, ["pii"]);
  });
}

test("such a result does not reach an uncleared summary model either", async () => {
  const fold = { atTokens: 1, keepSteps: 0 };
  const { agent, cloud } = setUp({ tools: [customer], fold, roles: { summary: "cloud" } });
  await assert.rejects(agent.run("Where?", { context: new AgentContext(HISTORY) }).result, VIOLATION);
  assert.deepEqual(cloud.requests, []);
});

test("a call of a scoped tool that was closed as not run brings no label", async () => {
  const { agent, cloud } = setUp({ cloud: [OK, OK], tools: [customer] });
  const context = new AgentContext([CALL]);
  await agent.run("One", { context }).result;
  await agent.run("Two", { context }).result;
  assert.equal(cloud.requests.length, 2);
});

test("scope takes an array, so a tool can pass its scopes on to a nested run", async () => {
  const scope = ["pii", "health"];
  const { agent: inner } = setUp();
  const embedder = new Agent({ model: { embed: assert.fail, allowScopes: ["pii"] } });
  const nested = simpleTool("ask", (_args, { scopes }) => inner.run("Hi", { scope: scopes }).result, {
    scope,
  });
  const model = { ...testModel([calling("ask"), OK]), allowScopes: scope };
  const { context } = await new Agent({ model, tools: [nested] }).run("Go", { scope: [] }).result;

  assert.match(context.messages[2].content, /no "health"/);
  await assert.rejects(setUp({ scope }).agent.run("Hi").result, VIOLATION);
  await assert.rejects(sequence(inner).run("Hi", { scope }).result, VIOLATION);
  await assert.rejects(embedder.embed(["Hi"], { scope }), VIOLATION);
  assert.throws(() => setUp({ scope: ["pii", 7] }), { code: "invalid_config", message: /scope\[1\]/ });
});
