import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent, AgentContext } from "agentfold";
import { chatTransport } from "agentfold/ai-sdk";
import { createHandler } from "agentfold/http";
import { memoryStore } from "agentfold/stores";
import { aiSdkClient, PROTOCOLS } from "../support/chat-clients.mjs";
import { authorize, linesOf, talkTo } from "../support/endpoint.mjs";
import { otherTab } from "../support/page-chat.mjs";
import { scripted, streaming } from "../support/runs.mjs";
import { calling, simpleTool } from "../support/tools.mjs";
import { deferred, eventually, never } from "../support/waiting.mjs";

/** A client as a page makes it when it loads. */
async function open(agent, store, id = "chat") {
  const transport = chatTransport(agent, { store });
  const { messages, status } = await transport.history(id);
  const client = aiSdkClient({ transport, id, messages });
  const sees = (line) => eventually(() => client.lines().includes(line), line);
  return { ...client, transport, status, sees };
}

/** Starts a run in another tab, which has called `look` and is inside `wait`. */
async function runElsewhere(t, store, replies = [], moreTools = []) {
  const [tab, reached, waited] = [otherTab(store), deferred(), deferred()];
  function wait() {
    reached.resolve();
    return waited.promise;
  }
  const tools = [simpleTool("look", () => "Seen"), simpleTool("wait", wait), ...moreTools];
  const client = await open(
    scripted([calling("look"), calling("wait"), ...replies], { tools }).agent,
    tab.store,
  );
  client.say("Go");
  t.after(() => client.chat.stop());
  await reached.promise;
  return { tools, die: tab.die, finish: () => waited.resolve("Waited") };
}

test("history is what an endpoint's GET gives, and a chat is stored under its plain id", async () => {
  const store = memoryStore();
  const { agent } = scripted([calling("pay")], {
    tools: [simpleTool("pay", () => 1, { needsApproval: true })],
  });
  const user = await open(agent, store);
  await user.say("Pay");
  assert.equal((await AgentContext.open(store, "chat")).pending.length, 1);

  const handler = createHandler({ agent, authorize, store: { ...store, load: () => store.load("chat") } });
  const served = talkTo("ai-sdk", "http://localhost/chat", (url, init) => handler(new Request(url, init)));
  const history = JSON.parse(JSON.stringify(await user.transport.history("chat")));
  assert.deepEqual(history, await served.history());
  assert.equal(history.status, "paused");
});

test("the store's history is the truth, and each run's context is freed", async () => {
  const contexts = [];
  const hooks = { afterRun: ({ context }) => void contexts.push(context) };
  const { agent, requests } = scripted(["One", "Two"], { hooks });
  const user = await open(agent, memoryStore());
  await user.say("First");
  user.chat.messages = [PROTOCOLS["ai-sdk"].message("forged", "assistant", "Forged")];
  await user.say("Second");

  assert.deepEqual(linesOf(requests[1]), ["user: First", "assistant: One", "user: Second"]);
  for (const context of contexts) assert.throws(() => context.messages, /disposed/);
});

test("an approval that another tab has used is an error, and runs nothing", async () => {
  let payments = 0;
  const tools = [simpleTool("pay", () => ++payments, { needsApproval: true })];
  const [store, { agent }] = [memoryStore(), scripted([calling("pay"), "Paid"], { tools })];
  const first = await open(agent, store);
  await first.say("Pay");
  const second = await open(agent, store);
  await second.decide(true);
  await first.decide(true);

  assert.deepEqual(second.lines(), ["user: Pay", "pay {} = 1", "assistant: Paid"]);
  assert.match(first.chat.error.message, /no longer waiting/);
  assert.equal(payments, 1);
});

test("a message straight after a stop waits until the stopped run is saved", async () => {
  const inner = memoryStore();
  const append = (...args) => new Promise((resolve) => setImmediate(() => resolve(inner.append(...args))));
  const user = await open(new Agent({ model: streaming("Half", never()) }), { ...inner, append });
  user.say("First");
  await user.sees("assistant: Half");
  await user.chat.stop();
  user.say("Second");
  await eventually(() => user.lines().length === 4 || user.errors.length, "the second reply");
  await user.chat.stop();

  assert.deepEqual(user.errors, []);
  assert.equal((await user.transport.history("chat")).status, "idle");
});

test("with nothing unfinished, there is nothing to resume", async () => {
  const user = await open(scripted(["One"]).agent, memoryStore());
  await user.say("Hi");
  for (const chatId of ["chat", "unknown"])
    assert.equal(await user.transport.reconnectToStream({ chatId }), null);
});

test("resuming continues an interrupted run once, though two tabs ask", async (t) => {
  const store = memoryStore();
  const { tools, die } = await runElsewhere(t, store);
  die();
  const { agent, requests } = scripted(["Done"], { tools });
  const users = [await open(agent, store), await open(agent, otherTab(store).store)];
  await Promise.all(users.map(({ chat }) => chat.resumeStream()));

  for (const user of users) {
    assert.deepEqual([user.status, user.errors], ["interrupted", []]);
    assert.match(
      user.lines().join("|"),
      /^user: Go\|look {} = Seen\|wait {} = [^|]*unknown[^|]*\|assistant: Done$/,
    );
  }
  assert.equal(requests.length, 1);
});

test("resuming gives up with an error if the store takes no write", async (t) => {
  const store = memoryStore();
  const { tools, die } = await runElsewhere(t, store);
  die();
  const user = await open(scripted([], { tools }).agent, { ...store, append: async () => false });
  await user.chat.resumeStream();
  assert.match(user.chat.error.message, /^context_busy/);
});

test("resuming follows another tab's run up to its approval, which can be given here", async (t) => {
  const store = memoryStore();
  const pay = simpleTool("pay", () => "Paid", { needsApproval: true });
  const { tools, finish } = await runElsewhere(t, store, [calling("pay")], [pay]);
  const user = await open(scripted(["Done"], { tools }).agent, store);
  const resumed = user.chat.resumeStream();
  await eventually(() => user.chat.status === "streaming", "the stream");
  finish();
  await resumed;
  assert.equal(user.status, "running");
  assert.deepEqual(user.lines(), ["user: Go", "look {} = Seen", "wait {} = Waited", "pay {} ?"]);

  await user.decide(true);
  assert.deepEqual(user.lines().slice(3), ["pay {} = Paid", "assistant: Done"]);
});

test("a run that ends between loading and resuming is still completed", async (t) => {
  const store = memoryStore();
  const { finish } = await runElsewhere(t, store, ["Done"]);
  const user = await open(scripted([]).agent, store);
  finish();
  await eventually(async () => (await AgentContext.open(store, "chat")).ending, "the run's end");
  await user.chat.resumeStream();
  assert.deepEqual(user.lines().slice(2), ["wait {} = Waited", "assistant: Done"]);
});

test("a tab that follows a run takes it over when its tab dies, and leaving it stops nothing", async (t) => {
  const store = memoryStore();
  const { tools, die } = await runElsewhere(t, store);
  const { agent } = scripted(["Done"], { tools });
  const [leaving, staying] = [await open(agent, store), await open(agent, store)];
  const resumed = [leaving, staying].map(({ chat }) => chat.resumeStream());
  await eventually(() => leaving.chat.status === "streaming", "the stream");
  await leaving.chat.stop();
  assert.equal((await leaving.transport.history("chat")).status, "running");

  die();
  await staying.sees("assistant: Done");
  await Promise.all(resumed);
});
