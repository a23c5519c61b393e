import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent, AgentContext, assistantMessage, userMessage } from "agentfold";
import { testModel } from "agentfold/testing";
import { calling, simpleTool } from "../support/tools.mjs";

const contents = ({ messages }) => messages.map((message) => message.content);

/** Adds a question, a call of `look` with its result, and an answer. */
async function lookUp(context, result) {
  const usage = { input: 10, output: 5 };
  const model = testModel([
    { ...calling("look"), usage },
    { text: "Done.", usage },
  ]);
  await new Agent({ model, tools: [simpleTool("look", () => result)] }).run("Look.", { context }).result;
}

test("two routes from one point are both kept, and either can be taken up", () => {
  const context = new AgentContext([userMessage("Which way?")]);
  const start = context.snapshot();
  context.add(assistantMessage("Left."));
  context.restore(start);
  context.add(assistantMessage("Right."));

  const [left, right] = context.branches();
  assert.deepEqual(contents(left), ["Which way?", "Left."]);
  assert.deepEqual(contents(right), ["Which way?", "Right."]);

  context.restore(left.id);
  assert.deepEqual(contents(context), ["Which way?", "Left."]);
  assert.deepEqual(
    context.branches().map(({ id }) => id),
    [left.id, right.id],
  );
});

test("a fork and its origin do not see each other's later messages", () => {
  const context = new AgentContext([userMessage("Shared")]);
  const fork = context.fork();
  context.add(userMessage("Ours"));
  fork.add(userMessage("Theirs"));

  assert.deepEqual(contents(context), ["Shared", "Ours"]);
  assert.deepEqual(contents(fork), ["Shared", "Theirs"]);
  assert.throws(() => context.restore(fork.snapshot()), { code: "invalid_input" });
});

test("a fork outlives the context that it came from", () => {
  const context = new AgentContext([userMessage("Shared")]);
  const fork = context.fork();
  context[Symbol.dispose]();
  assert.deepEqual(contents(fork), ["Shared"]);
});

test("nodes gives each message and step with its parent and its usage", async () => {
  const context = new AgentContext();
  await lookUp(context, "Found");

  const nodes = context.nodes();
  assert.deepEqual(
    nodes.map((node) => [node.kind, contents(node), node.usage.input]),
    [
      ["message", ["Look."], 0],
      ["step", ["", "Found"], 10],
      ["step", ["Done."], 10],
    ],
  );
  assert.deepEqual(
    nodes.map((node) => node.parentId),
    [undefined, nodes[0].id, nodes[1].id],
  );
});

test("restoring to a step's id brings its results, and the usage up to there", async () => {
  const context = new AgentContext();
  await lookUp(context, "Found");
  context.restore(context.nodes()[1].id);

  assert.deepEqual(contents(context), ["Look.", "", "Found"]);
  assert.equal(context.usage.input, 10);
  assert.equal(context.nodes().length, 3);
});

test("an unknown id is named in the error, and the context stays where it was", () => {
  const context = new AgentContext([userMessage("Here")]);
  assert.throws(() => context.restore("nowhere"), { code: "invalid_input", message: /"nowhere"/ });
  assert.throws(() => context.unfold("nowhere"), { code: "invalid_input", message: /"nowhere"/ });
  assert.deepEqual(contents(context), ["Here"]);
});

test("a merge appends what the other added, with its scopes, and nothing when repeated", () => {
  const context = new AgentContext([userMessage("Shared")]);
  const fork = context.fork();
  context.add(userMessage("Ours"));
  fork.add({ ...userMessage("Theirs"), scopes: ["medical"] });

  context.merge(fork);
  const merged = context.toJSON();
  context.merge(fork);
  context.merge(fork.snapshot());

  assert.deepEqual(contents(context), ["Shared", "Ours", "Theirs"]);
  assert.deepEqual(context.scopes, ["medical"]);
  assert.deepEqual(context.toJSON(), merged);
});

test("calls with the same id on both sides of a merge each keep their own result", async () => {
  const context = new AgentContext();
  const fork = context.fork();
  await lookUp(context, "Ours");
  await lookUp(fork, "Theirs");
  context.merge(fork);

  const ids = context.messages.flatMap((message) => message.toolCalls ?? []).map((call) => call.id);
  const results = context.messages.filter((message) => message.role === "tool");
  assert.equal(new Set(ids).size, 2);
  assert.deepEqual(
    results.map((result) => [result.toolCallId, result.content]),
    [
      [ids[0], "Ours"],
      [ids[1], "Theirs"],
    ],
  );
});

test("a merge leaves an unfinished step behind, and a later one brings it with its result", async () => {
  const [ours, theirs] = [new AgentContext(), new AgentContext()];
  let early;
  const look = simpleTool("look", () => {
    ours.merge(theirs);
    early = contents(ours);
    return "Found";
  });
  const model = testModel([calling("look"), { text: "Done." }]);
  await new Agent({ model, tools: [look] }).run("Look.", { context: theirs }).result;
  ours.merge(theirs);

  assert.deepEqual(early, ["Look."]);
  assert.deepEqual(ours.messages, theirs.messages);
});

test("a merge into a context that a run holds fails with context_busy", async () => {
  const context = new AgentContext();
  const run = new Agent({ model: testModel([{ text: "Hi." }]) }).run("Hello.", { context });
  assert.throws(() => context.merge(context.fork()), { code: "context_busy" });
  await run.result;
});

test("a node names its model and its sub-agent, and says whether it is on the current branch", async () => {
  const pay = simpleTool("pay", () => "Sent.", { needsApproval: true });
  const clerk = new Agent({ model: { id: "small", chat: async () => ({ content: "Fine." }) } });
  const toolCalls = [{ name: "clerk", args: { input: "Check" } }, ...calling("pay").toolCalls];
  const model = { ...testModel([{ toolCalls }, { text: "Paid." }, { text: "Unpaid." }]), id: "large" };
  const agent = new Agent({ model, tools: [clerk.asTool({ name: "clerk", description: "Checks" }), pay] });
  const { context } = await agent.run("Pay.").result;
  const paused = context.snapshot();
  for (const isApproved of [true, false]) {
    context.restore(paused);
    await agent.resume(context, { decisions: { [context.pending[0].id]: isApproved } }).result;
  }

  const rows = context
    .nodes()
    .map((node) => [node.messages.at(-1).content, node.model, node.child, node.onBranch]);
  assert.deepEqual(rows, [
    ["Pay.", undefined, undefined, true],
    ["Sent.", "large", undefined, false],
    ["Check", undefined, "clerk", true],
    ["Fine.", "small", "clerk", true],
    ["Paid.", "large", undefined, false],
    ["This call was denied.", "large", undefined, true],
    ["Unpaid.", "large", undefined, true],
  ]);
});
