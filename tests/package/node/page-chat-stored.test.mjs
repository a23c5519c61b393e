import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { Agent, AgentContext } from "agentfold";
import { createChat } from "agentfold/page";
import { memoryStore } from "agentfold/stores";
import { chatLines, otherTab, watchedChat } from "../support/page-chat.mjs";
import { scripted, streaming } from "../support/runs.mjs";
import { calling, simpleTool } from "../support/tools.mjs";
import { deferred, eventually, never } from "../support/waiting.mjs";

const endless = new Agent({ model: streaming("Half", never()) });

/** A chat that follows a run in another tab. That run goes on until it is stopped. */
async function following(t, agent, store = memoryStore()) {
  const tab = otherTab(store);
  const [here, there] = [watchedChat(t, agent, { store }), watchedChat(t, endless, { store: tab.store })];
  t.after(there.stop);
  there.send("Hi");
  await here.untilStatus("running");
  return { here, there, die: tab.die };
}

test("a chat loads what was stored, with the same ids, and tools get its id", async (t) => {
  const store = memoryStore();
  const tools = [simpleTool("where", (_, { conversationId }) => conversationId)];
  const before = createChat(scripted([calling("where"), "Here"], { tools }).agent, { store, id: "a" });
  await before.send("Where?");

  const after = watchedChat(t, endless, { store: otherTab(store).store, id: "a" });
  assert.equal(after.state().status, "loading");
  const { messages } = await after.untilStatus("idle");
  assert.deepEqual(messages, before.getSnapshot().messages);
  assert.deepEqual(after.lines(), ["user: Where?", "where done: a", "assistant: Here"]);
});

test("chats on one conversation share its live state, and each runs its own agent", async (t) => {
  const store = memoryStore();
  const [first, second] = [endless, scripted(["Mine"]).agent].map((agent) =>
    watchedChat(t, agent, { store }),
  );
  first.send("One");
  await second.untilLine("assistant: Half (streaming)");
  await second.stop();
  await second.send("Two");
  assert.deepEqual(first.lines(), ["user: One", "user: Two", "assistant: Mine"]);
});

test("a chat with no listener finishes its run, frees its context and still works", async () => {
  const contexts = [];
  const hooks = { afterRun: ({ context }) => void contexts.push(context) };
  const chat = createChat(scripted(["One", "Two"], { hooks }).agent, { store: memoryStore() });
  const unsubscribe = chat.subscribe(() => {});
  const sent = chat.send("First");
  unsubscribe();
  await sent;
  await eventually(() => chat.fork() === undefined, "the context to be freed");
  assert.throws(() => contexts[0].messages, /disposed/);

  const copies = [];
  chat.subscribe(() => copies.push(chat.fork()));
  await eventually(() => copies[0], "the context to be loaded again");
  await chat.send("Second");
  assert.equal(chatLines(chat.getSnapshot()).length, 4);
});

test("while another tab runs, a message stays unsent, and stop reaches that tab", async (t) => {
  const { here, there } = await following(t, scripted(["Mine"]).agent);
  assert.equal(await here.send("Me too"), false);
  assert.equal(here.state().error.code, "context_busy");
  assert.deepEqual(here.lines(), ["user: Hi", "user: Me too (unsent)"]);

  await here.stop();
  await Promise.all([there.untilStatus("idle"), here.untilStatus("idle")]);
  await here.regenerate();
  await there.untilLine("assistant: Mine");
});

test("the first state that has a refusal also has its message as unsent, however slow the store is", async (t) => {
  const inner = memoryStore();
  const slow = { ...inner, load: (id) => setTimeout(50).then(() => inner.load(id)) };
  const { here } = await following(t, scripted([]).agent, slow);
  await here.send("Me too");
  const refused = here.states.find(({ error }) => error);
  assert.deepEqual(chatLines(refused), ["user: Hi", "user: Me too (unsent)"]);
});

test("a tab that dies leaves its run interrupted, also in a store that can only be loaded whole", async (t) => {
  const inner = memoryStore();
  const { here, die } = await following(t, scripted(["Whole"]).agent, {
    ...inner,
    load: (id) => inner.load(id),
  });
  die();
  await here.untilStatus("interrupted");
  await here.resume();
  assert.deepEqual(here.lines(), ["user: Hi", "assistant: Whole"]);
});

test("a chat follows a switch of branch, and a deletion and a new start that nobody announces", async (t) => {
  const store = memoryStore();
  const there = watchedChat(t, scripted(["One", "Two"]).agent, { store: otherTab(store).store });
  const here = watchedChat(t, endless, { store });
  await there.send("Hi");
  await there.regenerate();
  await here.untilLine("assistant: Two");
  await there.switchTo(there.state().branches[0].id);
  await here.untilLine("assistant: One");

  await store.delete("default");
  await here.until(({ messages }) => messages.length === 0);
  await scripted(["New"]).agent.run("Hey", { context: await AgentContext.open(store, "default") }).result;
  await here.untilLine("assistant: New");
});

test("refresh catches up with what nobody announces, and says whether the chat was behind", async (t) => {
  t.mock.timers.enable({ apis: ["setInterval"] });
  const store = memoryStore();
  const context = await AgentContext.open(store, "default");
  const { agent } = scripted(["One", "Two"]);
  await agent.run("Hi", { context }).result;
  const chat = watchedChat(t, endless, { store });
  assert.deepEqual([await chat.refresh(), chat.lines()], [false, ["user: Hi", "assistant: One"]]);

  const start = context.snapshot();
  await agent.run("More", { context }).result;
  context.restore(start);
  await context.save();
  assert.deepEqual(
    [await chat.refresh(), chat.state().head, chat.fork().nodes().length],
    [true, start.id, 4],
  );
  assert.equal(await chat.refresh(), false);

  await store.delete("default");
  assert.deepEqual([await chat.refresh(), chat.lines()], [true, []]);

  chat.send("Again");
  t.after(chat.stop);
  await chat.untilLine("assistant: Half (streaming)");
  assert.deepEqual([await chat.refresh(), chat.state().status], [false, "running"]);
});

test("a message that was queued does not bring back a conversation that is deleted", async (t) => {
  const [store, rest] = [memoryStore(), deferred()];
  const chat = watchedChat(t, new Agent({ model: streaming("Half", rest.promise) }), { store });
  const sent = [chat.send("First"), chat.send("Second")];
  await chat.untilLine("assistant: Half (streaming)");
  await store.delete("default");
  rest.resolve();
  await Promise.all(sent);
  assert.deepEqual([await store.list(), chat.state().error.code], [[], "context_busy"]);
  assert.deepEqual(chat.lines(), ["user: Second (unsent)"]);
});

test("nor does a message that waited for an approval", async (t) => {
  const store = memoryStore();
  const { agent } = scripted([calling("pay")], {
    tools: [simpleTool("pay", () => 1, { needsApproval: true })],
  });
  const chat = watchedChat(t, agent, { store });
  const [paused] = [chat.send("First"), chat.send("Second")];
  await paused;
  await store.delete("default");
  await chat.untilLine("user: Second (unsent)");
  assert.deepEqual(await store.list(), []);
});

test("what was steered before a pause is shown once, in any tab, until the next step takes it", async (t) => {
  const [store, asked, reply, paid] = [memoryStore(), deferred(), deferred(), deferred()];
  const model = {
    async chat({ messages }) {
      if (messages.length > 1) return { content: "Done" };
      asked.resolve();
      return reply.promise;
    },
  };
  const agent = new Agent({ model, tools: [simpleTool("pay", () => paid.promise, { needsApproval: true })] });
  const there = watchedChat(t, agent, { store: otherTab(store).store });
  const paused = there.send("Pay");
  await asked.promise;
  await there.steer("Soon");
  await there.steer("Soon");
  const unsaved = await there.untilLine("user: Soon (queued)");
  assert.equal(unsaved.messages.at(-1).isSaved, undefined);
  reply.resolve(calling("pay"));
  await paused;

  const here = watchedChat(t, agent, { store });
  const { messages, pending } = await here.untilStatus("paused");
  const queued = ["user: Soon (queued)", "user: Soon (queued)"];
  assert.deepEqual(here.lines(), ["user: Pay", "pay waiting", ...queued]);
  assert.equal(messages.at(-1).isSaved, true);
  assert.deepEqual(there.state().messages, messages);

  const approved = here.approve(pending[0].id);
  await here.untilLine("pay running");
  assert.deepEqual(here.lines().slice(2), queued);
  paid.resolve("Paid");
  await approved;
  await there.untilLine("assistant: Done");
  for (const chat of [here, there]) {
    assert.deepEqual(chat.lines().slice(2), ["user: Soon", "user: Soon", "assistant: Done"]);
  }
});

test("a store that cannot be read is an error, and what is typed is kept until it can", async (t) => {
  const inner = memoryStore();
  let isDown = true;
  const load = async (id) => (isDown ? Promise.reject(new Error("Offline")) : inner.load(id));
  const chat = watchedChat(t, scripted(["Hello"]).agent, { store: { ...inner, load } });
  const { error } = await chat.untilStatus("idle");
  assert.match(`${error.code} ${error.message}`, /^store .*Offline/);
  await chat.send("Hi");
  assert.deepEqual(chat.lines(), ["user: Hi (unsent)"]);

  isDown = false;
  await chat.regenerate();
  assert.deepEqual([chat.lines(), chat.state().error], [["user: Hi", "assistant: Hello"], undefined]);
});

test("a message whose write fails is shown as unsent", async (t) => {
  const store = { ...memoryStore(), append: () => Promise.reject(new Error("Full")) };
  const chat = watchedChat(t, endless, { store });
  assert.equal(await chat.send("Hi"), false);
  assert.deepEqual([chat.lines(), chat.state().error.code], [["user: Hi (unsent)"], "store"]);
});
