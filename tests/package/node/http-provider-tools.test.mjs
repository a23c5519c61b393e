// What each protocol's official client is shown of a provider's calls, sources and files.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { Agent } from "agentfold";
import { chatTransport } from "agentfold/ai-sdk";
import { memoryStore } from "agentfold/stores";
import {
  lastAssistantMessageIsCompleteWithApprovalResponses,
  lastAssistantMessageIsCompleteWithToolCalls,
} from "ai";
import { aiSdkClient, PROTOCOLS } from "../support/chat-clients.mjs";
import { endpoint, linesOf } from "../support/endpoint.mjs";
import { skip } from "../support/outside-data.mjs";
import { stubProvider } from "../support/provider.mjs";
import {
  failure,
  finish,
  PIXEL,
  providerCall,
  providerModel,
  recordedResponse,
  SEARCH,
} from "../support/provider-tools.mjs";
import { asTool } from "../support/runs.mjs";
import { simpleTool } from "../support/tools.mjs";
import { deferred, eventually, never } from "../support/waiting.mjs";

const QUERY = { query: "Oslo" };
const PAGE = { url: "https://a.test/", title: "<b>A</b>" };
const PIXEL_URL = `data:image/png;base64,${PIXEL.data}`;
const ownCall = (name) => ({ type: "tool_call", name, args: {} });
const echo = simpleTool("echo", () => "Echo");
const pay = simpleTool("pay", () => "Paid", { needsApproval: true });

const ERRORS = {
  "The provider's tool failed.": "failed",
  "The provider's tool did not finish.": "interrupted",
};

/** Gives the items of one type, in the form that AG-UI has them in. */
const FINDERS = {
  "ai-sdk"(messages, type) {
    const parts = messages.flatMap((message) => message.parts);
    if (type === "source") return parts.filter((part) => part.type.startsWith("source-"));
    if (type === "file") return parts.filter((part) => part.type === "file");
    if (type !== "provider-call")
      return parts.flatMap((part) => (part.type === `data-${type}` ? [part.data] : []));
    const calls = parts.filter((part) => part.type === "dynamic-tool" && part.providerExecuted);
    return calls.map(({ toolCallId, toolName, input, output, errorText }) => ({
      id: toolCallId,
      name: toolName,
      args: input,
      status: output?.status ?? ERRORS[errorText] ?? "running",
    }));
  },
  "ag-ui": (messages, type) =>
    messages.filter(({ activityType }) => activityType === type).map(({ content }) => content),
};

function shownBy(protocol, user) {
  const find = (type) => FINDERS[protocol](user.messages(), type);
  const calls = find("provider-call").filter(({ status }) => status !== "discarded");
  return {
    calls: calls.map(({ name, args = {}, status }) => `${name} ${JSON.stringify(args)} ${status}`),
    sources: find("source").map(({ url, title }) => url ?? title),
    files: find("file").map(({ url }) => url),
  };
}

const NOTHING = { calls: [], sources: [], files: [] };
const searched = (status) => `web_search {"query":"Oslo"} ${status}`;
const SEARCH_REPLY = [
  providerCall("s1", "running", QUERY),
  providerCall("s1", "completed"),
  "Cold.",
  finish({ sources: [PAGE], files: [PIXEL], response: { id: "resp_hidden", requestId: "req_hidden" } }),
];
const SEARCH_SHOWN = { calls: [searched("completed")], sources: [PAGE.url], files: [PIXEL_URL] };

/** With the tool that each used, and what it gave. */
const RECORDED = [
  ["anthropic", "anthropic-messages/web-search-stream", /^web_search \{"query".* completed$/, "sources"],
  ["anthropic", "anthropic-code-execution", /code_execution .* completed$/],
  ["openai-responses", "openai-responses/web-search-stream", /^web_search .* completed$/, "sources"],
  ["openai-responses", "responses-file-search", /^file_search .* completed$/, "sources"],
  ["openai-responses", "responses-image-generation", /^image_generation .* completed$/, "files"],
  ["gemini", "gemini-search", /search .* completed$/, "sources"],
  ["openai-compat", "openrouter-search", undefined, "sources"],
];

for (const protocol of Object.keys(PROTOCOLS)) describe(protocol, () => defineTests(protocol));

function defineTests(protocol) {
  const shown = (user) => shownBy(protocol, user);

  function serve(replies, agent, options) {
    const model = providerModel(replies);
    return { ...endpoint(protocol, [], { model, ...agent }, options), model };
  }

  async function assertLiveAndReloaded(user, reload, expected) {
    assert.deepEqual(shown(user), { ...NOTHING, ...expected });
    assert.deepEqual(shown(await reload()), { ...NOTHING, ...expected });
  }

  for (const [wire, name, call, gave] of RECORDED) {
    test(`${name} shows alike live and after a reload, and can be sent back`, { skip }, async () => {
      const { fetch, requests } = stubProvider(() => recordedResponse(name));
      const model = { protocol: wire, model: "m", apiKey: "synthetic-key", fetch, providerTools: SEARCH };
      const { client, reload } = endpoint(protocol, [], { model });
      const user = client();
      await user.say("Go");
      const live = shown(user);
      if (call) assert.match(live.calls.at(-1), call);
      if (gave) assert.notDeepEqual(live[gave], []);
      await assertLiveAndReloaded(user, reload, live);

      const stateless = endpoint(protocol, [], { model }, { store: undefined });
      const returning = stateless.client({ messages: user.messages() });
      await returning.say("More");
      assert.deepEqual([...user.errors, ...returning.errors], []);
      assert.doesNotMatch(JSON.stringify(requests[1].body), /tool_use|function_call|functionCall|tool_calls/);
    });
  }

  test("a client that rejoins gets each call, source and file once", async () => {
    const gate = deferred();
    const second = [providerCall("s2", "running", QUERY), gate.promise, providerCall("s2", "failed"), "No."];
    const { client, reload } = serve([[ownCall("echo"), ...SEARCH_REPLY], second], { tools: [echo] });
    const user = client();
    const said = user.say("Go");
    await eventually(() => shown(user).calls.length === 2, "the second search");
    const late = await reload();
    const rejoined = late.rejoin();
    await eventually(() => shown(late).calls.at(-1) === searched("running"), "the running search");
    gate.resolve();
    await Promise.all([said, rejoined]);
    const calls = [searched("completed"), searched("failed")];
    await assertLiveAndReloaded(late, reload, { ...SEARCH_SHOWN, calls });
  });

  test("a retry takes back the calls of its attempt, and no others", async () => {
    const { client, reload } = serve(
      [
        [providerCall("s1", "running", QUERY), ownCall("echo")],
        [providerCall("lost", "running", QUERY), providerCall("s1", "failed"), failure(503)],
        ["Done."],
      ],
      { tools: [echo] },
    );
    const user = client();
    await user.say("Go");
    await assertLiveAndReloaded(user, reload, { calls: [searched("interrupted")] });
  });

  test("a failure leaves no call running", async () => {
    const first = [providerCall("s1", "running", QUERY), ownCall("echo")];
    const { client, reload } = serve([first, [providerCall("s2", "running"), failure(401)]], {
      tools: [echo],
    });
    const user = client();
    await user.say("Go");
    await assertLiveAndReloaded(user, reload, { calls: [searched("interrupted")] });
  });

  test("a stop leaves no call running", async () => {
    const { client, call } = serve([[providerCall("s1", "running", QUERY), never()]]);
    const user = client();
    const said = user.say("Go");
    await eventually(() => shown(user).calls.length > 0, "the search");
    await call("POST", "/chat/stop", { json: {} });
    await said;
    assert.deepEqual(shown(user).calls, [searched("interrupted")]);
  });

  test("a call waits through an approval, and ends where it began", async () => {
    const { client, reload } = serve(
      [
        [providerCall("s1", "running", QUERY), ownCall("pay"), ownCall("echo"), finish({ sources: [PAGE] })],
        [providerCall("s1", "completed"), "Paid.", finish({ sources: [{ ...PAGE, text: "Again" }] })],
      ],
      { tools: [pay, echo], scheduling: "serial" },
    );
    const user = client();
    await user.say("Go");
    await assertLiveAndReloaded(user, reload, { calls: [searched("waiting")], sources: [PAGE.url] });
    await user.decide(true);
    await assertLiveAndReloaded(user, reload, { calls: [searched("completed")], sources: [PAGE.url] });
  });

  test("a page is listed once, but each of a hook's passages is", async () => {
    const passages = ["One", "Two"].map((text) => ({ url: "https://b.test/", title: "B", text }));
    const hooks = { beforeRun: () => ({ sources: [{ url: PAGE.url }, ...passages] }) };
    const other = { url: "https://c.test/" };
    const { client, reload } = serve(
      [
        [ownCall("echo"), finish({ sources: [{ ...PAGE, text: "Cited" }, other] })],
        ["Done.", finish({ sources: [{ ...other, text: "Cited" }, { url: "https://b.test/" }] })],
      ],
      { tools: [echo], hooks },
    );
    const user = client();
    await user.say("Go");
    const sources = [PAGE.url, "https://b.test/", "https://b.test/", other.url];
    await assertLiveAndReloaded(user, reload, { sources });
  });

  test("no link or file can run script", async () => {
    const files = [
      { type: "image", mediaType: "image/svg+xml", data: "AAAA" },
      { type: "image", mediaType: "image/png", url: "data:text/html;base64,BBBB" },
      { type: "file", mediaType: "text/html,<script>alert(1)</script>", data: "CCCC" },
      { type: "image", mediaType: "image/png", url: "javascript:alert(1)" },
      { type: "image", mediaType: "image/png", url: "https://a.test/a.png" },
    ];
    const sources = [{ url: "javascript:alert(1)", title: "Trap" }];
    const { client, reload } = serve([[finish({ files, sources })]]);
    const user = client();
    await user.say("Go");
    await assertLiveAndReloaded(user, reload, {
      sources: ["Trap"],
      files: [
        "data:application/octet-stream;base64,AAAA",
        "data:image/png;base64,BBBB",
        "data:application/octet-stream;base64,CCCC",
        "https://a.test/a.png",
      ],
    });
  });

  test("an undeclared call is hidden, with the private files and the passages that its step found", async () => {
    const gate = deferred();
    const sources = [
      { ...PAGE, text: "Private passage" },
      { id: "file_1", title: "Private.pdf" },
    ];
    const first = [
      ownCall("echo"),
      providerCall("s1", "completed", QUERY),
      finish({ sources, files: [PIXEL] }),
    ];
    const model = providerModel([first, ["So", gate.promise]], {});
    const hooks = { beforeRun: () => ({ sources: [{ url: "/help" }] }) };
    const { client, reload } = endpoint(protocol, [], { model, hooks, tools: [echo] });
    const user = client();
    const said = user.say("Go");
    await eventually(() => user.lines().includes("assistant: So"), "the second step");
    const late = await reload();
    const rejoined = late.rejoin();
    await eventually(() => late.lines().includes("assistant: So"), "the rejoined step");
    gate.resolve();
    await Promise.all([said, rejoined]);
    await assertLiveAndReloaded(user, reload, { sources: ["/help", PAGE.url], files: [PIXEL_URL] });
    assert.deepEqual(shown(late), shown(user));
    const held = [user, late, await reload()].map((client) => client.messages());
    assert.doesNotMatch(JSON.stringify(held), /Private/);
  });

  test("no response id is sent", async () => {
    const { say, history } = serve([SEARCH_REPLY], {}, { expose: { children: true, usage: true } });
    const sent = (await say("Go")) + JSON.stringify(await history());
    assert.match(sent, /web_search/);
    assert.doesNotMatch(sent, /_hidden/);
  });

  for (const children of [true, false]) {
    test(`a sub-agent's calls and files show as expose.children is ${children}`, async () => {
      const helper = new Agent({ model: providerModel([[providerCall("s0", "running"), ...SEARCH_REPLY]]) });
      const calling = [{ ...ownCall("helper"), args: { input: "Go" } }];
      const user = serve(
        [calling, ["Done."]],
        { tools: [asTool(helper)] },
        { expose: { children } },
      ).client();
      await user.say("Go");
      const find = (type) => FINDERS[protocol](user.messages(), type);
      const seen = [
        ...find("child-provider-call").map(({ status }) => status),
        ...find("child-file").map(({ url }) => url),
        ...find("child").flatMap(({ sources }) => sources.map(({ url }) => url)),
      ];
      assert.deepEqual(seen, children ? ["interrupted", "completed", PIXEL_URL, PAGE.url] : []);
      assert.deepEqual(shown(user), NOTHING);
    });
  }

  test("images that together pass the limit on unread data reach the client", async () => {
    const drawing = (digit) => finish({ files: [{ ...PIXEL, data: digit.repeat(9 * 2 ** 20) }] });
    const { ask, get } = serve([[ownCall("echo"), drawing("A")], [drawing("B")]], { tools: [echo] });
    const response = await ask("Go");
    await eventually(async () => (await get("?id=chat&limit=1")).status === "idle", "the run's end");
    const sent = await response.text();
    assert.ok(sent.length > 18 * 2 ** 20);
    assert.ok(!sent.includes("limit_exceeded"));
  });
}

describe("useChat", () => {
  test("a reload leaves the provider's sources after the text", async () => {
    const { client, reload } = endpoint("ai-sdk", [], {
      model: providerModel([["Found", finish({ sources: [PAGE] })]]),
    });
    const user = client();
    await user.say("Go");
    for (const shownTo of [user, await reload()]) {
      const types = shownTo.messages()[1].parts.map(({ type }) => type);
      assert.deepEqual(types, ["step-start", "text", "source-url"]);
    }
  });

  const shown = (user) => shownBy("ai-sdk", user);

  test("neither runs nor answers a provider's call, and sends a decision past one that waits", async () => {
    const model = providerModel([
      [providerCall("s1", "running", QUERY), ownCall("pay")],
      [providerCall("s1", "completed"), providerCall("s2", "completed", QUERY), "Paid."],
    ]);
    const asked = [];
    const user = endpoint("ai-sdk", [], { model, tools: [pay] }).client({
      onToolCall: ({ toolCall }) => void asked.push(toolCall),
      sendAutomaticallyWhen: (chat) =>
        lastAssistantMessageIsCompleteWithApprovalResponses(chat) ||
        lastAssistantMessageIsCompleteWithToolCalls(chat),
    });
    await user.say("Go");
    const { approval } = user.messages()[1].parts.find((part) => part.approval);
    await user.chat.addToolApprovalResponse({ id: approval.id, approved: true });
    await eventually(
      () => user.lines().includes("assistant: Paid.") && user.chat.status === "ready",
      "the end",
    );
    assert.deepEqual([asked, user.errors], [[], []]);
  });

  test("without a store, a model gets its image back, and no call of the provider's as one of ours", async () => {
    const remote = { type: "image", mediaType: "image/png", url: "https://a.test/a.png" };
    const model = providerModel([
      [providerCall("s1", "completed", QUERY), finish({ files: [PIXEL, remote] })],
      ["Ok."],
    ]);
    const tools = [simpleTool("web_search", () => assert.fail("it was run"))];
    const user = endpoint("ai-sdk", [], { model, tools }, { store: undefined }).client();
    await user.say("Draw");
    await user.say("Again");
    assert.deepEqual(linesOf(model.requests[1]), ["user: Draw", "assistant: ", "user: Again"]);
    assert.deepEqual(model.requests[1].messages[1].files, [PIXEL]);
  });

  test("chatTransport shows them live, in its history and to another tab", async () => {
    const gate = deferred();
    const model = providerModel([
      [ownCall("echo"), ...SEARCH_REPLY],
      ["So", gate.promise],
    ]);
    const transport = chatTransport(new Agent({ model, tools: [echo] }), { store: memoryStore() });
    const user = aiSdkClient({ transport, id: "chat" });
    const said = user.say("Go");
    await eventually(() => user.lines().includes("assistant: So"), "the second step");
    const { messages } = await transport.history("chat");
    const other = aiSdkClient({ transport, id: "chat", messages });
    assert.deepEqual(shown(other), SEARCH_SHOWN);
    const rejoined = other.rejoin();
    gate.resolve();
    await Promise.all([said, rejoined]);
    assert.deepEqual([shown(user), shown(other)], [SEARCH_SHOWN, SEARCH_SHOWN]);
  });

  describe("chatTransport without a store, after a reload", () => {
    const traits = { allowScopes: ["web"], providerTools: [{ ...SEARCH[0], scope: "web" }] };

    async function requestAfterReload(messages) {
      const model = providerModel([["Ok."]], traits);
      await aiSdkClient({ transport: chatTransport(new Agent({ model })), messages }).say("More");
      return model.requests[0];
    }

    function chatWith(reply) {
      return aiSdkClient({ transport: chatTransport(new Agent({ model: providerModel([reply], traits) })) });
    }

    test("keeps the label that a provider's tool gave to a reply", async () => {
      const user = chatWith(SEARCH_REPLY);
      await user.say("Go");
      assert.deepEqual((await requestAfterReload(user.messages())).messages[1].scopes, ["web"]);
    });

    test("gives that label to a reply that was stopped before the provider told of its tool", async () => {
      const user = chatWith(["Found", never()]);
      const said = user.say("Go");
      await eventually(() => user.lines().includes("assistant: Found"), "the text");
      await user.chat.stop();
      await said;
      assert.deepEqual((await requestAfterReload(user.messages())).messages[1].scopes, ["web"]);
    });

    test("gives it to no complete reply that did not use the tool", async () => {
      const user = chatWith(["Known"]);
      await user.say("Go");
      assert.equal((await requestAfterReload(user.messages())).messages[1].scopes, undefined);
    });
  });
});
