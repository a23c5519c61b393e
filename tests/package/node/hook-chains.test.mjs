import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent, AgentContext, toolMessage, userMessage } from "agentfold";
import { memoryStore } from "agentfold/stores";
import { claudeSays } from "../support/ai-sdk.mjs";
import { collect, ofType } from "../support/events.mjs";
import { modelFor, textReply } from "../support/openai.mjs";
import { stubProvider } from "../support/provider.mjs";
import { asTool, callOf, contentsOf, reopened, scripted } from "../support/runs.mjs";
import { calling, simpleTool } from "../support/tools.mjs";
import { aborted, deferred, never } from "../support/waiting.mjs";

const echo = simpleTool("echo", (args) => args);

/** What the model is told of one call of `echo` that passed these `beforeTool` hooks. */
async function resultThrough(args, ...hooks) {
  const options = { tools: [echo], hooks: hooks.map((beforeTool) => ({ beforeTool })) };
  const { agent, requests } = scripted([callOf("echo", args), "Done."], options);
  await agent.run("Go").result;
  return requests[1].messages.at(-1).content;
}

test("each hook of an array sees the changes of those before it", async () => {
  const appending = (letter) => ({
    beforeRun: ({ messages }) => ({ messages: [userMessage(messages[0].content + letter)] }),
    beforeStep: ({ system }) => ({ system: system + letter }),
    beforeTool: ({ call }) => ({ args: { text: call.args.text + letter } }),
    afterTool: ({ result }) => ({ result: { text: result.text + letter.toUpperCase() } }),
  });
  const options = { system: "-", tools: [echo], hooks: [appending("a"), appending("b")] };
  const { agent, requests } = scripted([callOf("echo", { text: "-" }), "Done."], options);
  await agent.run("-", { hooks: [appending("c")] }).result;
  assert.deepEqual(contentsOf(requests[1]), ["-abc", "-abc", "", '{"text":"-abcABC"}']);
});

test("a later beforeStep is told which tools are left, and may spread its input", async () => {
  const seen = [];
  const narrow = { beforeStep: () => ({ tools: [echo], toolChoice: "none" }) };
  const spread = { beforeStep: (input) => seen.push(input) && { ...input } };
  const tools = [echo, simpleTool("pay", () => "Paid")];
  const { agent, requests } = scripted(["Done."], { tools, hooks: [narrow, spread] });
  await agent.run("Go", { context: await AgentContext.open(memoryStore(), "a") }).result;
  assert.deepEqual([seen[0].toolNames, seen[0].toolChoice], [["echo"], "none"]);
  assert.equal(requests[0].tools.length, 1);
});

for (const [agentForm, runForm, expected] of [
  ["object", "object", ["run"]],
  ["object", "array", ["agent", "run"]],
  ["array", "object", ["agent", "run"]],
  ["array", "array", ["agent", "run"]],
]) {
  test(`an agent's ${agentForm} of hooks and a run's ${runForm} call: ${expected}`, async () => {
    const called = [];
    const noting = (name, form) => {
      const hooks = { afterRun: () => called.push(name) };
      return form === "array" ? [hooks] : hooks;
    };
    const { agent } = scripted(["Hi"], { hooks: noting("agent", agentForm) });
    await agent.run("Go", { hooks: noting("run", runForm) }).result;
    assert.deepEqual(called, expected);
  });
}

test("the first block, stop or deny ends the chain", async () => {
  const cases = { beforeRun: { block: "No" }, beforeStep: { stop: true }, beforeTool: { deny: "No" } };
  for (const [name, change] of Object.entries(cases)) {
    const hooks = [{ [name]: () => change }, { [name]: () => assert.fail(`a later ${name} ran`) }];
    const { agent } = scripted([calling("echo"), "Done."], { tools: [echo], hooks });
    assert.equal((await agent.run("Go").result).status, "completed");
  }
});

test("arguments that a later hook changes must pass the earlier hooks", async () => {
  const guard = ({ call }) => (call.args.sum > 100 ? { deny: "Too much." } : undefined);
  const cap = ({ call }) => ({ args: { ...call.args, sum: Math.min(call.args.sum, 100) } });
  const capAndKey = (input) => ({ args: { ...cap(input).args, key: crypto.randomUUID() } });
  const minimum = ({ call }) => (call.args.sum < 200 ? { deny: "Too little." } : undefined);
  const raise = ({ call }) => ({ args: { ...call.args, sum: 500 } });
  const sign = ({ call }) => ({ args: { by: "me", ...call.args } });

  assert.equal(await resultThrough({ sum: 5 }, guard, raise), "This call was denied. Too much.");
  assert.equal(await resultThrough({ sum: 5 }, cap, raise), '{"sum":100}');
  assert.match(await resultThrough({ sum: 900 }, capAndKey, raise), /"sum":100,/);
  assert.equal(await resultThrough({ sum: 5 }, cap, raise, minimum), "This call was denied. Too little.");
  assert.equal(await resultThrough({ sum: 900 }, cap, guard, sign), '{"by":"me","sum":100}');
});

test("no hook sees arguments that the schema refuses", async () => {
  const spoil = () => ({ args: "not an object" });
  assert.match(await resultThrough({}, spoil, assert.fail), /Invalid arguments/);
});

test("a wrong entry in an array of hooks is named", () => {
  const make = (hooks) => () => scripted([], { hooks });
  assert.throws(make([{}, { beforeTol() {} }]), { code: "invalid_config", message: /hooks\[1\].beforeTol/ });
  assert.throws(make([() => {}]), { code: "invalid_config", message: /hooks\[0\]/ });
  assert.throws(make({ transformText: "up" }), { message: /hooks.transformText must be a function/ });
});

test("a hook's signal fires when the run is aborted", async () => {
  const started = deferred();
  const beforeRun = ({ signal }) => {
    started.resolve(signal);
    return never();
  };
  const run = scripted([], { hooks: { beforeRun } }).agent.run("Go");
  const signal = await started.promise;
  run.abort("enough");
  assert.equal(await aborted(signal), "enough");
});

test("every hook and tool, in a sub-agent too, gets the id that the conversation was opened with", async () => {
  const ids = {};
  const note = (name) => (input) => {
    ids[name] = input.conversationId;
    return name === "transformText" ? new TransformStream() : undefined;
  };
  const names = [
    "beforeRun",
    "beforeStep",
    "beforeTool",
    "afterTool",
    "afterRun",
    "onUsage",
    "transformText",
  ];
  const hooks = Object.fromEntries(names.map((name) => [name, note(name)]));
  const tools = [simpleTool("echo", (_, context) => note("execute")(context))];
  const child = scripted([calling("echo"), { text: "Hi", usage: { input: 1 } }], { tools, hooks }).agent;
  const { agent } = scripted([callOf("helper", { input: "Go" }), "Done."], { tools: [asTool(child)] });
  await agent.run("Go", { context: await AgentContext.open(memoryStore(), "chat-7") }).result;
  assert.deepEqual(ids, Object.fromEntries([...names, "execute"].map((name) => [name, "chat-7"])));
});

test("extra messages end one step's request, are not kept, and label the reply", async () => {
  const note = (content, scopes) => ({
    beforeStep: ({ step }) => step === 1 && { extraMessages: [{ role: "user", content, scopes }] },
  });
  const options = { tools: [echo], hooks: [note("One", ["pii"]), note("Two")] };
  const { agent, requests } = scripted([calling("echo"), "Done."], options);
  const { context } = await agent.run("Go").result;
  assert.deepEqual(requests.map(contentsOf), [
    ["Go", "One", "Two"],
    ["Go", "", "{}"],
  ]);
  assert.doesNotMatch(JSON.stringify(context), /One|Two/);
  assert.deepEqual(context.messages[1].scopes, ["pii"]);
});

test("extra messages reach no model that is not cleared for them, and cannot be results", async () => {
  const failureWith = (message) => {
    const { agent } = scripted([], { hooks: { beforeStep: () => ({ extraMessages: [message] }) } });
    return agent.run("Go").result;
  };
  await assert.rejects(failureWith({ ...userMessage("x"), scopes: ["hr"] }), { code: "scope_violation" });
  await assert.rejects(failureWith(toolMessage("a", "x")), { message: /extraMessages/ });
});

test("a prompt cache ends before the extra messages", async () => {
  const hooks = { beforeStep: () => ({ extraMessages: [userMessage("Note")] }) };
  const provider = stubProvider([claudeSays("Hi"), textReply("Hi")]);
  await new Agent({ model: modelFor(provider, { protocol: "anthropic" }), hooks }).run("Go").result;
  await new Agent({ model: modelFor(provider, { compat: { cacheMarks: true } }), hooks }).run("Go").result;

  const marked = { type: "text", text: "Go", cache_control: { type: "ephemeral" } };
  const [claude, router] = provider.requests.map(({ body }) => body);
  assert.deepEqual(claude.messages[0].content, [marked, { type: "text", text: "Note" }]);
  assert.equal(claude.cache_control, undefined);
  assert.deepEqual(contentsOf(router), [[marked], "Note"]);
});

test("the sources that hooks give are emitted, kept on the reply, and not sent to a model", async () => {
  const hooks = {
    beforeRun: () => ({ sources: [{ id: "run" }] }),
    beforeStep: ({ step }) => ({ sources: [{ id: `step ${step}` }] }),
  };
  const { agent, requests } = scripted([calling("echo"), "Done."], { tools: [echo], hooks });
  const run = agent.run("Go");
  const emitted = ofType(await collect(run), "source").map(({ source }) => source.id);
  const kept = reopened((await run.result).context).messages.map(({ sources }) => sources);

  assert.deepEqual(emitted, ["run", "step 1", "step 2"]);
  assert.deepEqual(kept, [undefined, [{ id: "run" }, { id: "step 1" }], undefined, [{ id: "step 2" }]]);
  assert.doesNotMatch(JSON.stringify(requests), /step 1/);
});
