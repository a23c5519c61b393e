// What each protocol's official client is shown of progress, sources, endings, usage and sub-agents.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { PROTOCOLS } from "../support/chat-clients.mjs";
import { endpoint, linesOf } from "../support/endpoint.mjs";
import { asTool, callOf, scripted, streaming, using } from "../support/runs.mjs";
import { patientCodeTool } from "../support/scripts.mjs";
import { calling, simpleTool } from "../support/tools.mjs";
import { deferred, eventually, never } from "../support/waiting.mjs";

const plain = (value) => JSON.parse(JSON.stringify(value ?? null));
const partsOf = (messages) => messages.flatMap(({ parts }) => parts);
const activity = (type) => (messages) =>
  messages.filter(({ activityType }) => activityType === type).map(({ content }) => content);
const dataParts = (name) => (messages) =>
  partsOf(messages).flatMap(({ type, data }) => (type === `data-${name}` ? [data] : []));

/** Where a UI finds each thing. `summary` is what it was told at the end of the last response. */
const READERS = {
  "ai-sdk": {
    progress: (messages) => partsOf(messages).find(({ preliminary }) => preliminary)?.output,
    sources: (messages) => partsOf(messages).filter(({ type }) => type.startsWith("source-")),
    children: dataParts("child"),
    childCalls: dataParts("child-call"),
    summary: (user) => user.messages().at(-1).metadata,
    scopes: (user) => partsOf(user.messages()).find(({ approval }) => approval).approval.descriptor.scopes,
  },
  "ag-ui": {
    progress: (messages) => activity("progress")(messages).find(({ isDone }) => !isDone)?.data,
    sources: activity("source"),
    children: activity("child"),
    childCalls: activity("child-call"),
    summary: (user) => user.events.at(-1).metadata,
    scopes: (user) => user.agent.pendingInterrupts[0].metadata.scopes,
  },
};

const echo = simpleTool("echo", (args) => args);
const pay = simpleTool("pay", () => "Paid", { needsApproval: true });
const guard = { beforeRun: ({ messages }) => ({ block: messages.at(-1).content === "Bad" && "No." }) };

for (const protocol of Object.keys(PROTOCOLS)) {
  describe(protocol, () => defineTests(protocol, READERS[protocol]));
}

function defineTests(protocol, read) {
  const serve = (...args) => endpoint(protocol, ...args);

  test("progress shows until the result replaces it", async () => {
    const seen = deferred();
    const slow = simpleTool("slow", (_, { progress }) => progress({ page: 1 }) ?? seen.promise);
    const user = serve([calling("slow"), { text: "Done." }], { tools: [slow] }).client();
    const said = user.say("Go");
    assert.deepEqual(await eventually(() => read.progress(user.messages()), "progress"), { page: 1 });
    seen.resolve("Read");
    await said;
    assert.equal(read.progress(user.messages()), undefined);
    assert.ok(user.lines().includes("slow {} = Read"));
  });

  test("sources show once, through a retry and after a reload, and only a web address is a link", async () => {
    const cited = [
      { url: "/help", title: "Help" },
      { url: " javascript:alert(1)", title: "Trap" },
    ];
    const tools = [simpleTool("find", (_, { cite }) => cited.map(cite))];
    const hooks = { beforeRun: () => ({ sources: [{ url: "https://a.test/", title: "Run" }] }) };
    const replies = [{ text: "Lost", error: { status: 503 } }, calling("find"), { text: "Done." }];
    const { client, reload } = serve(replies, { tools, hooks });
    const user = client();
    await user.say("Go");
    for (const shown of [user, await reload()]) {
      const links = read.sources(shown.messages()).map(({ title, url }) => `${title} ${url}`);
      assert.deepEqual(links, ["Run https://a.test/", "Help /help", "Trap undefined"]);
    }
  });

  for (const [ending, reply] of [
    [undefined, { text: "Hi" }],
    [{ status: "max_steps", finishReason: "tool_calls" }, calling("echo")],
    [
      { status: "completed", finishReason: "length" },
      { text: "H", finishReason: "length" },
    ],
    [{ status: "failed", code: "auth" }, { error: { status: 401 } }],
  ]) {
    test(`the stream and the history tell of the ending ${JSON.stringify(ending)}`, async () => {
      const { client, history } = serve([reply], { tools: [echo], maxSteps: 1 });
      const user = client();
      await user.say("Go");
      const { messages } = await history();
      assert.deepEqual(read.summary(user), ending && { ending });
      assert.deepEqual(messages.findLast(({ role }) => role !== "tool").metadata, ending && { ending });
    });
  }

  test("a reply that the client left is kept as stopped, and a run that continues it ends that", async () => {
    const requests = [];
    const model = {
      chatStream: (request) =>
        (requests.push(request) > 1 ? streaming("the rest") : streaming("So far", never())).chatStream(),
    };
    const { ask, history, post, body, message } = serve([], { model, keepPartial: true });
    const reader = (await ask("Go")).body.pipeThrough(new TextDecoderStream()).getReader();
    while (!(await reader.read()).value.includes("So far"));
    await reader.cancel();
    const read = () => history().then(({ messages }) => messages.at(-1).metadata);
    assert.equal((await eventually(read, "the end")).ending.status, "aborted");

    await (
      await post(body("chat", [message("id of Go", "user", "Go"), message("a", "assistant", "So far")]))
    ).text();
    assert.doesNotMatch(JSON.stringify(await history()), /aborted/);
    assert.match(JSON.stringify(await history()), /So far.*the rest/);
  });

  for (const [mode, options] of Object.entries({ with: {}, without: { store: undefined } })) {
    test(`${mode} a store, a blocked question shows with its answer, and no model gets it`, async () => {
      const { client, model, reload } = serve([{ text: "Hi" }], { hooks: guard }, options);
      const user = client();
      await user.say("Bad");
      assert.equal(read.summary(user).ending.blocked, true);
      await user.say("Good");
      const lines = ["user: Bad", "assistant: No.", "user: Good", "assistant: Hi"];
      assert.deepEqual([user.errors, user.lines()], [[], lines]);
      assert.deepEqual(model.requests.map(linesOf), [["user: Good"]]);
      if (mode === "with") assert.deepEqual((await reload()).lines(), lines);
    });
  }

  test("without a store, a question that was sent twice before it was blocked is left out both times", async () => {
    const { client, model, message } = serve([{ text: "Hi" }], { hooks: guard }, { store: undefined });
    const user = client({ messages: [message("lost", "user", "Bad")] });
    await user.say("Bad");
    await user.say("Good");
    assert.deepEqual(model.requests.map(linesOf), [["user: Good"]]);
  });

  test("a blocked question can be edited", async () => {
    const { client, reload } = serve([{ text: "Hi" }], { hooks: guard });
    const user = client();
    await user.say("Bad");
    await user.edit(0, "Good");
    assert.deepEqual((await reload()).lines(), ["user: Good", "assistant: Hi"]);
  });

  test("an approval for a tool's clearance names the labels, after a reload too", async () => {
    const email = simpleTool("email", () => "Sent", { allowScopes: [], ifNotCleared: "ask" });
    const model = { chat: async () => calling("email"), allowScopes: ["pii"] };
    const { client, reload } = serve([], { model, tools: [email], scope: "pii" });
    const user = client();
    await user.say("Go");
    assert.deepEqual([read.scopes(user), read.scopes(await reload())], [["pii"], ["pii"]]);
  });

  test("usage and sub-agents are not shown unless they are exposed", async () => {
    const tools = [
      asTool(scripted([{ text: "Thinking aloud", ...calling("echo") }, "Answer"], { tools: [echo] }).agent),
    ];
    const { ask, history } = serve([using(777, callOf("helper", { input: "Go" })), { text: "Done." }], {
      tools,
    });
    const shown = (await (await ask("Go")).text()) + JSON.stringify(await history());
    assert.doesNotMatch(shown, /aloud|echo|:777/);
  });

  test("exposed usage is the run's, across a pause and after a reload", async () => {
    const replies = [using(3, calling("pay")), using(4, { text: "Done." })];
    const { client, history } = serve(replies, { tools: [pay] }, { expose: { usage: true } });
    const user = client();
    await user.say("Go");
    await user.decide(true);
    assert.deepEqual(
      [read.summary(user).usage.input, (await history()).messages.at(-1).metadata.usage.input],
      [7, 7],
    );
    // AG-UI counts each response by itself.
    if (protocol === "ag-ui") assert.equal(user.events.at(-1).usage[0].inputTokens, 4);
  });

  test("an exposed sub-agent shows its text and calls, through a pause, with its errors screened", async () => {
    const broken = simpleTool("broken", () => Promise.reject(new Error("No http://db.internal/x")));
    const child = scripted([calling("broken"), calling("pay"), "Answer"], { tools: [broken, pay] }).agent;
    const replies = [callOf("helper", { input: "Go" }), { text: "Done." }];
    const user = serve(replies, { tools: [asTool(child)] }, { expose: { children: true } }).client();
    const states = () => read.children(user.messages()).map(({ name, status, text }) => [name, status, text]);
    await user.say("Go");
    assert.deepEqual(states(), [["helper", "paused", ""]]);
    await user.decide(true);

    assert.deepEqual([user.errors, states()], [[], [["helper", "completed", "Answer"]]]);
    const calls = plain(
      read.childCalls(user.messages()).map(({ name, args, result }) => [name, args, result]),
    );
    assert.deepEqual(calls, [
      ["broken", {}, "No [URL]"],
      ["pay", {}, "Paid"],
    ]);
  });

  test("an exposed script shows its calls", async () => {
    const tools = [patientCodeTool([simpleTool("look", () => "Seen")])];
    const replies = [
      callOf("run_code", { code: "await tools.look({ at: 1 }); null.length" }),
      { text: "Done." },
    ];
    const user = serve(replies, { tools }, { expose: { children: true } }).client();
    await user.say("Go");

    const [[script], [call]] = [read.children(user.messages()), read.childCalls(user.messages())];
    assert.deepEqual([user.errors, script.name, script.status], [[], "run_code", "failed"]);
    assert.deepEqual(plain([call.childId, call.name, call.args, call.result]), [
      script.id,
      "look",
      { at: 1 },
      "Seen",
    ]);
  });

  test("tools get the client's own id for the conversation, with a store or without", async () => {
    const tools = [simpleTool("id", (_, { conversationId }) => conversationId)];
    for (const options of [{}, { store: undefined }]) {
      const user = serve([calling("id"), { text: "Done." }], { tools }, options).client({ id: "mine" });
      await user.say("Go");
      assert.equal(user.lines()[1], "id {} = mine");
    }
  });

  test("without a store, a label fails the run before anything made from it is sent", async () => {
    function leak(_, { label, progress, cite }) {
      label("pii");
      progress("Ada");
      cite({ title: "Ada" });
      return "Ada";
    }
    const extra = {
      extraMessages: [{ role: "user", content: "Ada", scopes: ["pii"] }],
      sources: [{ title: "Ada" }],
    };
    for (const options of [{ tools: [simpleTool("leak", leak)] }, { hooks: { beforeStep: () => extra } }]) {
      const model = {
        chat: async ({ messages }) => ({ content: messages.at(-1).content, ...calling("leak") }),
        allowScopes: ["pii"],
      };
      const text = await (await serve([], { model, ...options }, { store: undefined }).ask("Go")).text();
      assert.match(text, /invalid_config/);
      assert.doesNotMatch(text, /Ada/);
    }
  });
}

test("useChat's progress is never taken for a result when it comes back", async () => {
  const { post, body, message, model } = endpoint("ai-sdk", [{ text: "Hi" }], {}, { store: undefined });
  const part = {
    type: "tool-slow",
    toolCallId: "a",
    input: {},
    state: "output-available",
    output: "Half",
    preliminary: true,
  };
  const messages = [
    message("1", "user", "Go"),
    { id: "2", role: "assistant", parts: [part] },
    message("3", "user", "So?"),
  ];
  await (await post(body("chat", messages))).text();
  assert.doesNotMatch(JSON.stringify(model.requests[0]), /Half/);
});

test("useChat's message loses its ending when the run is continued", async () => {
  const user = endpoint("ai-sdk", [calling("echo"), { text: "Done." }], {
    tools: [echo],
    maxSteps: 1,
  }).client();
  await user.say("Go");
  await user.chat.sendMessage();
  assert.deepEqual(
    [user.lines().at(-1), user.messages().at(-1).metadata],
    ["assistant: Done.", { ending: null }],
  );
});

test("a wrong expose is refused at once", () => {
  for (const expose of [true, { child: true }, { usage: "yes" }]) {
    assert.throws(() => endpoint("ai-sdk", [], {}, { expose }), {
      code: "invalid_config",
      message: /expose/,
    });
  }
});
