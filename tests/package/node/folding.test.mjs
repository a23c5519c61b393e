import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent, AgentContext, AgentError, ModelRegistry, systemMessage, userMessage } from "agentfold";
import { testModel } from "agentfold/testing";
import { collect, ofType } from "../support/events.mjs";
import { calling, simpleTool } from "../support/tools.mjs";

/** Some 570 tokens by the estimate. */
const PAGE = "word ".repeat(400);
const read = simpleTool("read", () => PAGE);
const overflow = { error: new AgentError("context_overflow", "The prompt is too long.") };
const summarize = () => "In short.";

const reading = (pages) => [...Array(pages).fill(calling("read")), { text: "Done." }];
const resultsIn = (messages) => messages.filter((message) => message.role === "tool");
const longContext = (scopes) => new AgentContext([{ ...userMessage(PAGE), scopes }]);

test("old steps become a summary, while system messages, the input and the last step stay whole", async () => {
  const model = testModel(reading(3));
  const summarized = [];
  const fold = {
    atTokens: 1500,
    keepSteps: 1,
    summarize(messages) {
      summarized.push(messages);
      return "Read two pages.";
    },
  };
  const context = new AgentContext([systemMessage("Be brief.")]);
  const events = await collect(new Agent({ model, tools: [read], fold }).run("Read.", { context }));

  assert.deepEqual(
    model.requests[3].messages.map((message) => message.content),
    ["Be brief.", "Read.", "Summary of earlier messages:\nRead two pages.", "", PAGE],
  );
  const [{ id, summary }] = ofType(events, "fold");
  assert.equal(summary, "Read two pages.");
  assert.deepEqual(summarized, [context.unfold(id)]);
  assert.equal(resultsIn(context.unfold(id)).length, 2);
});

test("the usage that a provider reports starts a fold where the estimate would not", async () => {
  async function foldsAfter(input) {
    const model = testModel([{ ...calling("read"), usage: { input, output: 5 } }, { text: "Done." }]);
    const fold = { atTokens: 5000, keepSteps: 0, summarize };
    return ofType(await collect(new Agent({ model, tools: [read], fold }).run("Read.")), "fold").length;
  }
  assert.equal(await foldsAfter(100), 0);
  assert.equal(await foldsAfter(4900), 1);
});

test("a CJK character counts as at least one token", async () => {
  const context = new AgentContext([userMessage("語".repeat(1000))]);
  const fold = { atTokens: 1000, keepSteps: 0, summarize };
  const run = new Agent({ model: testModel([{ text: "Done." }]), fold }).run("Go.", { context });
  assert.equal(ofType(await collect(run), "fold").length, 1);
});

test("the summary role writes the summary, and its usage counts", async () => {
  const summary = testModel([{ text: "In short.", usage: { input: 600, output: 3 } }]);
  const model = testModel([{ text: "Done.", usage: { input: 20, output: 2 } }]);
  const agent = new Agent({ model, roles: { summary }, fold: { atTokens: 100, keepSteps: 0 } });
  const { usage } = await agent.run("Go.", { context: longContext() }).result;

  assert.ok(summary.requests[0].messages.at(-1).content.includes(PAGE));
  assert.match(model.requests[0].messages[0].content, /In short\./);
  assert.equal(usage.input, 620);
});

test("a summary that spends the budget ends the run before the next step", async () => {
  const summary = testModel([{ text: "In short.", usage: { input: 600, output: 3 } }]);
  const model = testModel([]);
  const agent = new Agent({ model, roles: { summary }, fold: { atTokens: 100, keepSteps: 0 } });
  const { status } = await agent.run("Go.", { context: longContext(), budget: { tokens: 500 } }).result;

  assert.equal(status, "budget_exceeded");
  assert.equal(model.requests.length, 0);
});

test("a summary model that is not cleared for the history is sent nothing", async () => {
  const summary = testModel([{ text: "In short." }]);
  const models = new ModelRegistry().registerAdapter("main", testModel([]), { allowScopes: ["medical"] });
  const fold = { atTokens: 100, keepSteps: 0 };
  const agent = new Agent({ models, model: "main", roles: { summary }, fold });

  const run = agent.run("Go.", { context: longContext(["medical"]) });
  await assert.rejects(run.result, { code: "scope_violation" });
  assert.equal(summary.requests.length, 0);
});

test("a summary carries the labels of what it replaces", async () => {
  const context = longContext(["medical"]);
  const model = testModel([{ text: "Done." }]);
  const run = new Agent({ model, fold: { atTokens: 100, keepSteps: 0, summarize } }).run("Go.", { context });

  await assert.rejects(run.result, { code: "scope_violation" });
  assert.match(context.messages[0].content, /In short\./);
  assert.deepEqual(context.messages[0].scopes, ["medical"]);
  assert.equal(model.requests.length, 0);
});

test("if summarize throws, the run fails and the history is untouched", async () => {
  const context = longContext();
  const fold = { atTokens: 100, keepSteps: 0, summarize: () => Promise.reject(new Error("No ink")) };
  const run = new Agent({ model: testModel([]), fold }).run("Go.", { context });

  await assert.rejects(run.result, { code: "hook_failed", message: /No ink/ });
  assert.deepEqual(context.messages, [userMessage(PAGE), userMessage("Go.")]);
});

test("context_overflow starts a fold, and the step is tried again", async () => {
  const model = testModel([overflow, { text: "Done." }]);
  const agent = new Agent({ model, fold: { keepSteps: 0, summarize } });
  const { text } = await agent.run("Go.", { context: longContext() }).result;

  assert.equal(text, "Done.");
  assert.equal(model.requests[0].messages[0].content, PAGE);
  assert.match(model.requests[1].messages[0].content, /In short\./);
});

test("a second context_overflow in the same step fails the run", async () => {
  const model = testModel([overflow, overflow, { text: "Done." }]);
  const agent = new Agent({ model, fold: { keepSteps: 0, summarize } });

  await assert.rejects(agent.run("Go.", { context: longContext() }).result, { code: "context_overflow" });
  assert.equal(model.requests.length, 2);
});

test("over 200 steps, requests stay near the threshold, folds are rare, and no result is lost", async () => {
  const model = testModel(reading(200));
  const agent = new Agent({ model, tools: [read], maxSteps: 201, fold: { atTokens: 8000, summarize } });
  const run = agent.run("Read.");
  const folds = ofType(await collect(run), "fold");
  const { context } = await run.result;

  const mostPages = Math.max(...model.requests.map(({ messages }) => resultsIn(messages).length));
  assert.ok(mostPages <= 14, `A request held ${mostPages} pages, and 14 reach the threshold.`);
  assert.ok(folds.length <= 20, `There were ${folds.length} folds.`);
  assert.equal(resultsIn(context.nodes().flatMap((node) => node.messages)).length, 200);
  // The last fold covers the earlier ones.
  assert.equal(resultsIn([...context.unfold(folds.at(-1).id), ...context.messages]).length, 200);
});
