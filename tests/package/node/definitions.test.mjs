// Workflows as JSON: running them, resuming them, and having a model write them.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Agent, AgentContext } from "agentfold";
import { testModel } from "agentfold/testing";
import { fromDefinition, sequence, workflowSchema } from "agentfold/workflow";
import { collect, ofType } from "../support/events.mjs";
import { callOf, reopened, scripted } from "../support/runs.mjs";
import { deciding } from "../support/scripts.mjs";
import { simpleTool } from "../support/tools.mjs";
import { DEFINITIONS, partsWith } from "./fixtures/definitions.mjs";
import { PROTOCOLS, REPLY_IN } from "./fixtures/protocols.mjs";

const TICKET = { subject: "Broken", body: "It leaks {{input.orderId}}.", orderId: 7 };
const REFUND = { small: ['{"category":"refund"}'] };
const CHANGED = { code: "invalid_config", message: /definition has changed/ };

const outputOf = async (run) => (await run.result).output;
const namesIn = async (run) => [...new Set(ofType(await collect(run), "child").map(({ name }) => name))];
const edited = (definition, from, to) => JSON.parse(JSON.stringify(definition).replace(from, to));

function withKeysReversed(definition) {
  const reverse = (_, value) =>
    value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value;
  return JSON.parse(JSON.stringify(definition), reverse);
}

test("triage: a model's field chooses the branch, and the tool waits for approval", async () => {
  const { parts, prompts, calls } = partsWith({
    small: [...REFUND.small, ...REFUND.small],
    large: ["Sorry."],
  });
  const workflow = fromDefinition(DEFINITIONS.triage, parts);
  const { context } = await workflow.run(TICKET).result;
  assert.equal(await outputOf(workflow.resume(context, deciding(context))), "Done");
  assert.deepEqual([prompts("small"), calls], [["Broken\n\nIt leaks {{input.orderId}}."], [{ orderId: 7 }]]);
  assert.equal(await outputOf(workflow.run({ subject: "Hi", body: "Money back!" })), "Sorry.");
});

test("report: each item gets what it needs of the input", async () => {
  const { parts, prompts } = partsWith({ large: ['["Leaves","Water"]'], small: ["One", "Two"] });
  const run = fromDefinition(DEFINITIONS.report, parts).run({ topic: "tea" });
  assert.deepEqual(await namesIn(run), [
    "step.steps[0]",
    "step.steps[1]",
    "Write #1",
    "Write #2",
    "step.steps[2]",
  ]);
  assert.deepEqual(prompts("small"), ['Write part 0, "Leaves", on tea.', 'Write part 1, "Water", on tea.']);
  assert.equal(await outputOf(run), "One\nTwo");
});

test("review: a loop passes its notes to the next round", async () => {
  const small = ['{"score":4,"notes":"Shorter."}', '{"score":8,"notes":""}'];
  const { parts, prompts } = partsWith({ large: ["Long", "Short"], small });
  const run = fromDefinition(DEFINITIONS.review, parts).run({ brief: "tea", wanted: 8 });
  assert.deepEqual((await namesIn(run)).slice(0, 4), ["Draft #1", "Review #1", "Draft #2", "Review #2"]);
  assert.deepEqual(prompts("large"), ["Write about tea. ", "Write about tea. Shorter."]);
  assert.equal(await outputOf(run), "Short");
});

test("order: a branch with no case that holds passes its input on", async () => {
  const workflow = fromDefinition(DEFINITIONS.order, partsWith().parts);
  assert.deepEqual(await outputOf(workflow.run({ id: 11 })), { hold: true, reason: "2 lines, low risk" });
  const facts = { order: { total: 100, lines: ["tea", "cups"] }, risk: "low" };
  assert.deepEqual(await outputOf(workflow.run({ id: 1 })), { id: 1, facts });
});

test("reminders: a map leaves items out, and collects failures", async () => {
  const { parts, calls } = partsWith();
  const invoice = (email, month) => ({ email, amount: 5, "due date": `2026-${month}-01` });
  const invoices = [invoice("ada", "01"), invoice("bo", "09"), invoice("nobody", "02")];
  const output = await outputOf(
    fromDefinition(DEFINITIONS.reminders, parts).run({ invoices, today: "2026-06-01" }),
  );
  assert.deepEqual(output, ['step "Remind #2": No such address']);
  assert.deepEqual(calls[0], { to: "ada", text: "Please pay 5 EUR." });
  assert.equal(calls.length, 2);
});

test("a saved field keeps its labels, whichever fields a later step picks", async () => {
  const { parts, prompts } = partsWith({ small: ["Hi"] });
  const steps = [
    { type: "tool", tool: "secret", saveAs: "person" },
    { type: "agent", model: "small", prompt: "Greet {{input.person}}" },
  ];
  const tools = [simpleTool("secret", () => "Ada", { scope: "pii" })];
  const workflow = fromDefinition({ version: 1, step: { type: "sequence", steps } }, { ...parts, tools });
  await assert.rejects(workflow.run({}).result, { code: "scope_violation" });
  assert.deepEqual(prompts("small"), []);
});

test("every agent gets the options that the program gives", async () => {
  const { parts, prompts } = partsWith();
  const agentOptions = { hooks: { beforeRun: () => ({ block: "Not today." }) } };
  const run = fromDefinition(DEFINITIONS.triage, { ...parts, agentOptions }).run(TICKET);
  await assert.rejects(run.result, { code: "invalid_input", message: /Not today/ });
  assert.deepEqual(prompts("small"), []);
});

test("a paused run goes on only under its own definition, wherever that is used", async () => {
  const asSubAgent = (workflow, offer = (tools) => ({ tools })) => {
    const tool = sequence(JSON.parse, workflow).asTool({ name: "triage", description: "Handles a ticket" });
    return scripted([callOf("triage", { input: JSON.stringify(TICKET) }), "Done"], offer([tool])).agent;
  };
  const fromHook = (workflow) =>
    asSubAgent(workflow, (tools) => ({ hooks: { beforeStep: () => ({ tools }) } }));
  const asStep = (workflow) => sequence(() => TICKET, workflow);
  const used = (workflow) => {
    const definition = { version: 1, step: { type: "use", use: "inner" } };
    return fromDefinition(definition, { steps: { inner: asStep(workflow) } });
  };
  const reordered = { ...withKeysReversed(DEFINITIONS.triage), name: "Another name" };
  for (const place of [asSubAgent, fromHook, asStep, used]) {
    const { parts, calls } = partsWith(REFUND);
    const make = (definition) => place(fromDefinition(definition, parts));
    const context = reopened((await make(DEFINITIONS.triage).run("Go").result).context);
    const answers = deciding(context);
    await assert.rejects(
      make(edited(DEFINITIONS.triage, "Answer this", "Say")).resume(context, answers).result,
      CHANGED,
    );
    assert.deepEqual(calls, []);
    await make(reordered).resume(context, answers).result;
    assert.equal(calls.length, 1);
  }
});

test("a step that stands alone keeps its approval, and starts once", async () => {
  const { parts, calls } = partsWith();
  const alone = (tool) => fromDefinition({ version: 1, step: { type: "tool", tool } }, parts);
  const { context } = await alone("refund").run({ orderId: 7 }).result;
  assert.equal(await outputOf(alone("refund").resume(context, deciding(context))), "Done");

  await assert.rejects(alone("send").run({ to: "nobody" }, { context }).result, { code: "tool_failed" });
  await assert.rejects(alone("send").resume(context).result, { code: "tool_failed" });
  assert.equal(calls.length, 2);
});

test("definitions within a definition may change their order, and not their places", async () => {
  const { parts } = partsWith();
  const refunding = (orderId) =>
    fromDefinition({ version: 1, step: { type: "tool", tool: "refund", args: { orderId } } }, parts);
  const use = (name) => ({ type: "use", use: name });
  const outer = { version: 1, step: { type: "parallel", steps: { a: use("a"), b: use("b") } } };
  const [a, b] = [refunding(1), refunding(2)];
  const { context } = await fromDefinition(outer, { steps: { a, b } }).run({}).result;
  await assert.rejects(fromDefinition(outer, { steps: { a: b, b: a } }).resume(context).result, CHANGED);
  const reordered = fromDefinition(withKeysReversed(outer), { steps: { a, b } });
  assert.deepEqual(await outputOf(reordered.resume(context, deciding(context))), { a: "Done", b: "Done" });
});

test("a failed run is not resumed under another definition, or under code", async () => {
  const { parts } = partsWith();
  const context = new AgentContext();
  await assert.rejects(fromDefinition(DEFINITIONS.order, parts).run({}, { context }).result, {
    code: "invalid_input",
  });
  await assert.rejects(
    fromDefinition(edited(DEFINITIONS.order, "1000", "999"), parts).resume(context).result,
    CHANGED,
  );
  await assert.rejects(sequence(String).resume(context).result, CHANGED);
});

test("a run that an earlier release paused goes on", async () => {
  const context = AgentContext.fromJSON(
    readFileSync(new URL("fixtures/paused-definition-1.json", import.meta.url), "utf8"),
  );
  const { parts, calls } = partsWith();
  const output = await outputOf(fromDefinition(DEFINITIONS.triage, parts).resume(context, deciding(context)));
  assert.deepEqual([output, calls], ["Done", [{ orderId: 7 }]]);
});

test("a definition that repeats steps which never wait still ends at its time limit", async () => {
  const until = { left: "{{output}}", op: "isEmpty" };
  const step = { type: "loop", maxRounds: 1e9, until, step: { type: "value", value: 1 } };
  const run = fromDefinition({ version: 1, step }).run(1, { timeouts: { runMs: 20 } });
  await assert.rejects(run.result, { code: "timeout" });
});

test("workflowSchema takes each of the five, and sends a model's wrong definition back with the fault", async () => {
  for (const definition of Object.values(DEFINITIONS)) {
    const model = testModel([{ text: JSON.stringify(definition) }]);
    assert.deepEqual(
      await outputOf(new Agent({ model, output: workflowSchema }).run("Write it")),
      definition,
    );
  }
  const wrong = edited(DEFINITIONS.review, '"maxRounds"', '"rounds"');
  const { agent, requests } = scripted([JSON.stringify(wrong), JSON.stringify(DEFINITIONS.review)]);
  await agent.run("Write it", { output: workflowSchema }).result;
  const [problems] = requests[1].messages.at(-1).content.split("Reply again");
  assert.match(problems, /step\.steps\[0\].*maxRounds/);
});

test("every protocol shows the model workflowSchema in its first request", async () => {
  const servers = [...PROTOCOLS.map((protocol) => [protocol, "large-1"]), ["openai-compat", "gemini-3-pro"]];
  for (const [protocol, name] of servers) {
    const bodies = [];
    async function fetch(_url, { body }) {
      bodies.push(await new Response(body).json());
      return REPLY_IN[protocol]({ text: JSON.stringify(DEFINITIONS.order) });
    }
    const agent = new Agent({
      model: { protocol, model: name, apiKey: "key", fetch },
      output: workflowSchema,
    });
    assert.deepEqual(await outputOf(agent.run("Write it")), DEFINITIONS.order);

    const [{ response_format, text, output_config, generationConfig, ...prompt }] = bodies;
    const field =
      response_format?.json_schema ??
      text?.format ??
      output_config?.format ??
      generationConfig?.responseJsonSchema;
    const takesIt = protocol.startsWith("openai") && name === "large-1";
    assert.match(JSON.stringify(takesIt ? field : prompt), /Runs a step for each item/, protocol);
    assert.equal(takesIt ? field.strict : field, takesIt ? false : undefined, protocol);
  }
});
