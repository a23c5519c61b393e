import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { Agent, AgentContext, userMessage } from "agentfold";
import { createChat } from "agentfold/page";
import { memoryStore } from "agentfold/stores";
import { testModel } from "agentfold/testing";
import { linesOf } from "../support/endpoint.mjs";
import { callEvent, deltaEvent } from "../support/openai.mjs";
import { chatLines, watchedChat } from "../support/page-chat.mjs";
import { stubProvider } from "../support/provider.mjs";
import { asTool, scripted, streaming } from "../support/runs.mjs";
import { sseResponse } from "../support/sse.mjs";
import { calling, simpleTool } from "../support/tools.mjs";
import { deferred, never } from "../support/waiting.mjs";

const PHOTO = { type: "image", mediaType: "image/png", data: "AAAA" };

function chatWith(t, replies, agentOptions, options) {
  const { agent, requests } = scripted(replies, agentOptions);
  return { ...watchedChat(t, agent, options), requests };
}

/** A chat whose run is inside the tool `wait`, until `finish()`. */
async function busyChat(t, replies, agentOptions) {
  const { promise, resolve: finish } = deferred();
  const tools = [simpleTool("wait", () => promise)];
  const chat = chatWith(t, [calling("wait"), ...replies], { tools, ...agentOptions });
  const sent = chat.send("Go");
  await chat.untilLine("wait running");
  return { ...chat, sent, finish: () => finish("Waited") };
}

const asking = (name, execute = () => "Paid") => simpleTool(name, execute, { needsApproval: true });

test("a reply streams under the id that it keeps, and earlier states stay as they were", async (t) => {
  const rest = deferred();
  const model = streaming({ type: "reasoning_delta", content: "Hmm" }, "Hel", rest.promise, "lo");
  const chat = watchedChat(t, new Agent({ model }));
  const sent = chat.send("Hi");
  const during = await chat.untilLine("assistant: Hel (streaming)");
  rest.resolve();
  assert.equal(await sent, true);

  const after = chat.state();
  assert.deepEqual([during.status, after.status], ["running", "idle"]);
  assert.deepEqual(chat.lines(), ["user: Hi", "assistant: Hello"]);
  assert.equal(after.messages[0], during.messages[0]);
  assert.equal(after.messages[1].id, during.messages[1].id);
  assert.deepEqual([during.messages[1].content, during.messages[1].reasoning], ["Hel", "Hmm"]);
});

test("a call's arguments stream as values, each of which stays as it was", async (t) => {
  const rest = deferred();
  const more = deltaEvent({ tool_calls: [{ index: 0, function: { arguments: "ords" } }] });
  const start = callEvent({ id: "a", name: "search", args: '{"query":"fj' });
  const { fetch } = stubProvider([sseResponse([start, rest.promise, more, never()])]);
  const chat = watchedChat(t, new Agent({ model: { protocol: "openai-compat", model: "m", fetch } }));
  chat.send("Look");
  const early = await chat.untilLine("search streaming");
  rest.resolve();
  await chat.until(({ messages }) => messages[1].toolCalls[0].args.query === "fjords");
  await chat.stop();
  assert.deepEqual(early.messages[1].toolCalls[0].args, { query: "fj" });
});

test("a call shows its progress, sources and sub-agent, and then its result", async (t) => {
  const work = deferred();
  const calls = [
    { type: "tool_call", id: "a", name: "search", args: { query: "fjords" } },
    { type: "tool_call", id: "b", name: "helper", args: { input: "Help" } },
  ];
  function search(_, { progress, cite }) {
    cite({ url: "javascript:alert(1)", title: "Odd" });
    progress("Half");
    return work.promise;
  }
  const helper = asTool(new Agent({ model: streaming("On it", work.promise) }));
  const model = streaming(...calls);
  const tools = [simpleTool("search", search), helper];
  const chat = watchedChat(t, new Agent({ model, tools, maxSteps: 1 }));
  const sent = chat.send("Look");

  const running = await chat.until(({ messages }) => messages[1]?.toolCalls[1]?.child?.content === "On it");
  work.resolve("Found");
  await sent;

  assert.equal(running.messages[1].toolCalls[0].progress, "Half");
  for (const { messages } of [running, chat.state()]) {
    assert.deepEqual(messages[1].sources, [{ title: "Odd", url: undefined, toolCallId: "a" }]);
  }
  assert.deepEqual(chat.lines(), ["user: Look", "search done: Found", "helper done: On it"]);
  assert.equal(chat.state().messages[1].ending.status, "max_steps");
});

test("the text of a failed attempt is withdrawn", async (t) => {
  const chat = chatWith(t, [{ text: "Wrong", error: { status: 503 } }, "Right"], {
    retry: { initialMs: 60 },
  });
  await chat.send("Hi");
  assert.deepEqual(chat.lines(), ["user: Hi", "assistant: Right"]);
  assert.deepEqual(
    chat.states.flatMap(chatLines).filter((line) => line.includes("Wrong")),
    [],
  );
});

test("calls are approved, denied and answered together, and a double click counts once", async (t) => {
  let payments = 0;
  const tools = [asking("pay", () => ++payments), asking("mail"), simpleTool("ask")];
  const chat = chatWith(t, [calling("pay", "mail", "ask"), "Done"], { tools });
  await chat.send("Go");
  const { status, pending, messages } = chat.state();
  const [pay, mail, ask] = pending.map(({ id }) => id);
  assert.deepEqual([status, messages[1].toolCalls[0].pending], ["paused", pending[0]]);

  const all = [chat.approve(pay), chat.approve(pay), chat.deny(mail, "Too late"), chat.respond(ask, "Blue")];
  assert.deepEqual(await Promise.all(all), [true, false, true, true]);
  assert.deepEqual(chat.lines().slice(1), [
    "pay done: 1",
    "mail denied",
    "ask done: Blue",
    "assistant: Done",
  ]);
  assert.match(linesOf(chat.requests[1]).join(), /Too late/);
  assert.deepEqual([chat.state().pending, chat.state().error], [[], undefined]);
});

test("a call is offered only once its run has paused, and stays while another is answered", async (t) => {
  const [waited, paid] = [deferred(), deferred()];
  const tools = [simpleTool("wait", () => waited.promise), asking("pay", () => paid.promise), asking("mail")];
  const chat = chatWith(t, [calling("wait", "pay", "mail")], { tools });
  chat.send("Go");
  const early = await chat.untilLine("mail waiting");
  assert.deepEqual([early.pending, early.messages[1].toolCalls[2].pending], [[], undefined]);

  waited.resolve();
  const { pending } = await chat.untilStatus("paused");
  const approved = chat.approve(pending[0].id);
  assert.deepEqual((await chat.untilLine("pay running")).pending, [pending[1]]);
  paid.resolve();
  await approved;
});

test("an action that cannot be done resolves to false, and says why", async (t) => {
  const chat = chatWith(t, [calling("pay")], { tools: [asking("pay")] });
  assert.equal(await chat.regenerate(), false);
  await chat.send("Pay");
  const { pending, messages } = chat.state();
  const attempts = [
    [() => chat.send("  "), /needs some text/],
    [() => chat.send({ text: "Hi" }), /string or an array/],
    [() => chat.approve(pending[0].callId), /No call is waiting/],
    [() => chat.respond(pending[0].id, 1), /use approve or deny/],
    [() => chat.edit(messages[1].id, "Other"), /only a user's message/],
    [() => chat.regenerate("unknown"), /"unknown"/],
    [() => chat.switchTo("unknown"), /unknown/],
  ];
  for (const [attempt, message] of attempts) {
    assert.equal(await attempt(), false);
    assert.equal(chat.state().error.code, "invalid_input");
    assert.match(chat.state().error.message, message);
  }
  assert.deepEqual(chat.state().pending, pending);
});

test("wrong arguments are refused when a chat is made", () => {
  const { agent } = scripted([]);
  for (const args of [
    [{}],
    [agent, { store: "chats" }],
    [agent, { id: 7 }],
    [agent, { id: "" }],
    [agent, 1],
  ]) {
    assert.throws(() => createChat(...args), { code: "invalid_config" });
  }
});

test("edit and regenerate add branches, and switchTo brings one back", async (t) => {
  const chat = chatWith(t, ["One", "Two", "Again", "Edited"]);
  await chat.send([PHOTO, { type: "text", text: "First" }]);
  await chat.send("Second");
  const original = chat.state().messages;

  await chat.regenerate();
  assert.deepEqual(chat.lines().slice(2), ["user: Second", "assistant: Again"]);
  assert.equal(chat.state().messages[1], original[1]);
  assert.notEqual(chat.state().messages[3].id, original[3].id);

  await chat.edit(original[0].id, "Other");
  assert.deepEqual(chat.lines(), ["user: Other", "assistant: Edited"]);
  assert.deepEqual(chat.requests[3].messages, [userMessage([PHOTO, { type: "text", text: "Other" }])]);

  await chat.switchTo(chat.state().branches[0].id);
  assert.deepEqual(chat.state().messages, original);
  assert.deepEqual(
    chat.state().branches.map(({ isCurrent }) => isCurrent),
    [true, false, false],
  );
});

test("a labelled message keeps its label when it is sent again", async (t) => {
  const store = memoryStore();
  const context = await AgentContext.open(store, "default");
  await scripted(["Noted"]).agent.run("My address", { context, scope: "pii" }).result;
  const model = testModel([]);
  const chat = watchedChat(t, new Agent({ model }), { store });

  await chat.regenerate();
  assert.equal(chat.state().error.code, "scope_violation");
  await chat.edit(chat.state().messages[0].id, "My new address");
  assert.equal(chat.state().error.code, "scope_violation");
  assert.deepEqual(model.requests, []);
});

test("a failed run keeps its question, and regenerate answers it on the same branch", async (t) => {
  const chat = chatWith(t, [{ error: { status: 401 } }, "Hello"]);
  assert.equal(await chat.send("Hi"), true);
  const { status, error, messages } = chat.state();
  assert.deepEqual([status, error.code, messages[0].ending.status], ["idle", "auth", "failed"]);

  await chat.regenerate();
  assert.deepEqual(chat.lines(), ["user: Hi", "assistant: Hello"]);
  assert.deepEqual([chat.state().error, chat.state().branches.length], [undefined, 1]);
});

test("a message or an edit that was not recorded stays in view, and can be sent again", async (t) => {
  let isBroken = true;
  function getDeps() {
    if (isBroken) throw new Error("Signed out");
  }
  const chat = chatWith(t, ["One", "Two"], {}, { getDeps, store: memoryStore() });
  assert.equal(await chat.send("Hi"), false);
  assert.deepEqual([chat.lines(), chat.state().error.message], [["user: Hi (unsent)"], "Signed out"]);
  isBroken = false;
  await chat.regenerate();

  isBroken = true;
  await chat.edit(chat.state().messages[0].id, "Hey");
  assert.deepEqual(chat.lines(), ["user: Hi", "assistant: One", "user: Hey (unsent)"]);
  isBroken = false;
  await chat.edit(chat.state().messages[2].id, "Ho");
  assert.deepEqual(chat.lines(), ["user: Ho", "assistant: Two"]);
});

test("a message during a run can be edited while it waits for its own run, where a guardrail sees it", async (t) => {
  const hooks = {
    beforeRun: ({ messages }) => (messages[0].content === "Rude" ? { block: "No" } : undefined),
  };
  const chat = await busyChat(t, ["One", "Two"], { hooks });
  const sent = [chat.send("Rude"), chat.send("Knid")];
  const { messages } = await chat.untilLine("user: Knid (queued)");
  sent.push(chat.edit(messages.at(-1).id, "Kind"));
  chat.finish();
  await Promise.all(sent);

  const expected = [
    "assistant: One",
    "user: Rude (blocked)",
    "assistant: No",
    "user: Kind",
    "assistant: Two",
  ];
  assert.deepEqual(chat.lines().slice(2), expected);
  assert.doesNotMatch(JSON.stringify(chat.requests), /Rude/);
});

test("a queued or steered message waits through an approval that its user had not seen", async (t) => {
  const [first, second] = [deferred(), deferred()];
  const model = {
    async chat({ messages }) {
      if (messages.length > 1) return { content: `Read ${messages.at(-1).content}` };
      first.resolve();
      return second.promise;
    },
  };
  const chat = watchedChat(t, new Agent({ model, tools: [asking("pay")] }));
  const sent = chat.send("Pay");
  await first.promise;
  const queued = chat.send("Later");
  assert.equal(await chat.steer("Soon"), true);
  second.resolve(calling("pay"));
  await sent;
  assert.deepEqual(chat.lines().slice(1), ["pay waiting", "user: Soon (queued)", "user: Later (queued)"]);

  await chat.approve(chat.state().pending[0].id);
  await queued;
  const rest = ["user: Soon", "assistant: Read Soon", "user: Later", "assistant: Read Later"];
  assert.deepEqual(chat.lines().slice(1), ["pay done: Paid", ...rest]);
});

test("stop ends the run and unsends what was queued, and resume goes on", async (t) => {
  const chat = await busyChat(t, ["Resumed"]);
  const queued = chat.send("Next");
  await chat.stop();
  assert.deepEqual([await queued, chat.state().status], [false, "idle"]);
  assert.deepEqual(chat.lines(), ["user: Go", "wait failed", "user: Next (unsent)"]);
  assert.equal(chat.state().messages[1].ending.status, "aborted");

  await chat.resume();
  assert.deepEqual(chat.lines().slice(2), ["assistant: Resumed", "user: Next (unsent)"]);
});

test("a stop before the run has begun asks no model, and leaves the branch as it was", async (t) => {
  const chat = chatWith(t, ["One"], {}, { store: memoryStore() });
  await chat.send("Hi");
  const edited = chat.edit(chat.state().messages[0].id, "Hey");
  await chat.stop();
  assert.equal(await edited, false);
  assert.deepEqual(chat.lines(), ["user: Hi", "assistant: One", "user: Hey (unsent)"]);
  assert.equal(chat.requests.length, 1);
});

test("a reply that keepPartial keeps is shown once in every frame", async (t) => {
  const store = memoryStore();
  const append = (...args) => delay(50).then(() => store.append(...args));
  const agent = new Agent({ model: streaming("Half", never()), keepPartial: true });
  const chat = watchedChat(t, agent, { store: { ...store, append } });
  chat.send("Hi");
  await chat.untilLine("assistant: Half (streaming)");
  chat.states.length = 0;
  await chat.stop();
  assert.deepEqual(chat.lines(), ["user: Hi", "assistant: Half"]);
  for (const { messages } of chat.states) assert.equal(messages.length, 2);
});

test("an edit during a run stops that run first", async (t) => {
  const chat = await busyChat(t, ["Edited"]);
  await chat.edit(chat.state().messages[0].id, "Other");
  assert.deepEqual(chat.lines(), ["user: Other", "assistant: Edited"]);
});

test("messages are the originals, where the model sees a summary", async (t) => {
  const fold = { atTokens: 1, keepSteps: 0, summarize: () => "Short" };
  const chat = chatWith(t, ["One", "Two"], { fold });
  await chat.send("First");
  await chat.send("Second");
  assert.match(linesOf(chat.requests[1])[0], /Short/);
  assert.deepEqual(chat.lines(), ["user: First", "assistant: One", "user: Second", "assistant: Two"]);
});

test("a run's steps are shown without reading the history again, and as they will be read", async (t) => {
  const gates = [deferred(), deferred(), deferred()];
  const names = ["first", "second", "third"];
  const tools = names.map((name, index) =>
    simpleTool(name, (_, { cite }) => {
      cite({ title: name });
      return gates[index].promise;
    }),
  );
  const chat = chatWith(t, [...names.map((name) => calling(name)), "Done"], { tools });
  const sent = chat.send("An old question");
  await chat.untilLine("first running");

  const parse = t.mock.method(JSON, "parse");
  gates[0].resolve("1");
  await chat.untilLine("second running");
  gates[1].resolve({ two: 2 });
  const during = await chat.untilLine("third running");
  const readings = parse.mock.calls.filter(({ arguments: [text] }) => text.includes('"isUnfinished"'));
  assert.equal(readings.length, 0);

  gates[2].resolve();
  await sent;
  assert.ok(parse.mock.calls.some(({ arguments: [text] }) => text.includes('"isUnfinished"')));
  for (const index of [0, 1, 2]) assert.equal(chat.state().messages[index], during.messages[index]);
});

test("a listener that throws harms neither the run nor the other listeners", async (t) => {
  const logged = t.mock.method(console, "error", () => {});
  const chat = createChat(() => scripted(["Hello"]).agent, { onEvent: assert.fail });
  const seen = [];
  chat.subscribe(assert.fail);
  chat.subscribe(() => seen.push(chat.getSnapshot()));
  await chat.send("Hi");
  assert.deepEqual(chatLines(seen.at(-1)), ["user: Hi", "assistant: Hello"]);
  assert.ok(logged.mock.callCount() > 1);
});

test("listeners are called once a frame, and still without frames, as in a hidden tab", async (t) => {
  const frames = [];
  globalThis.requestAnimationFrame = (callback) => frames.push(callback);
  t.after(() => delete globalThis.requestAnimationFrame);
  const [streamed, rest] = [deferred(), deferred()];
  const onEvent = ({ content }) => content === "!" && streamed.resolve();
  const model = streaming(..."a".repeat(100), "!", rest.promise);
  const chat = watchedChat(t, new Agent({ model }), { onEvent });

  t.mock.timers.enable({ apis: ["setTimeout"] });
  const sent = chat.send("Hi");
  await streamed.promise;
  assert.deepEqual([frames.length, chat.states.length], [1, 0]);
  frames[0]();
  assert.deepEqual([chat.states.length, chat.state().messages[1].content.length], [1, 101]);

  t.mock.timers.reset();
  rest.resolve();
  await sent;
  assert.equal(chat.state().status, "idle");
});
