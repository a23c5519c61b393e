// What is particular to one protocol's client: files, and sending by itself.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { PROTOCOL_VERSION } from "@ag-ui/core";
import { Agent, toolContent } from "agentfold";
import { testModel } from "agentfold/testing";
import {
  lastAssistantMessageIsCompleteWithApprovalResponses,
  lastAssistantMessageIsCompleteWithToolCalls,
} from "ai";
import { endpoint } from "../support/endpoint.mjs";
import { calling, simpleTool } from "../support/tools.mjs";
import { deferred, within } from "../support/waiting.mjs";

const IMAGE = { type: "image", mediaType: "image/png", data: "iVBORw0K" };
const PDF = { type: "file", mediaType: "application/pdf", url: "https://example.com/a.pdf", name: "a.pdf" };
const CHART = [{ type: "text", text: "A chart." }, IMAGE];
const DATA_URL = "data:image/png;base64,iVBORw0K";
const chart = simpleTool("chart", () => toolContent(CHART));
const REPLIES = [calling("chart"), { text: "There." }, { text: "Bye." }];
const MODES = { "with a store": {}, "without a store": { store: undefined } };

const asJson = (value) => JSON.parse(JSON.stringify(value));

describe("useChat", () => {
  for (const [mode, options] of Object.entries(MODES)) {
    test(`${mode}, a user's and a tool's files reach the UI and the model`, async () => {
      const { client, model, history } = endpoint("ai-sdk", REPLIES, { tools: [chart] }, options);
      const { chat } = client();
      const files = [
        { type: "file", mediaType: "image/png", url: DATA_URL },
        { type: "file", mediaType: PDF.mediaType, url: PDF.url, filename: PDF.name },
      ];
      await chat.sendMessage({ files, text: "" });
      await chat.sendMessage({ text: "Thanks." });

      const [question, , result] = model.requests[2].messages;
      assert.deepEqual([question.content, result.content], [[IMAGE, PDF], CHART]);
      const [, call, file] = chat.messages[1].parts;
      assert.deepEqual([call.output, file.url], ["A chart.", DATA_URL]);
      if ("store" in options) return;
      const { messages } = await history();
      assert.deepEqual(messages[0].parts, files);
      assert.deepEqual(messages.slice(1), asJson(chat.messages.slice(1)));
    });
  }

  test("JSON that is shaped like an image is not shown as one", async () => {
    const { chat } = endpoint("ai-sdk", REPLIES, { tools: [simpleTool("chart", () => CHART)] }).client();
    await chat.sendMessage({ text: "Draw." });
    assert.deepEqual(chat.messages[1].parts[1].output, CHART);
    assert.ok(chat.messages[1].parts.every((part) => part.type !== "file"));
  });

  for (const [mode, options] of Object.entries(MODES)) {
    test(`${mode}, arguments and results with keys that the client refuses come as their text`, async () => {
      const [args, found] = ['{"a":[{"__proto__":1}]}', '{"constructor":{"prototype":1}}'];
      const replies = [{ toolCalls: [{ id: "find", name: "find", args }] }, ...REPLIES.slice(1)];
      const tools = [simpleTool("find", () => JSON.parse(found))];
      const { client, model } = endpoint("ai-sdk", replies, { tools }, options);
      const user = client();
      await user.say("Find.");
      await user.say("Thanks.");

      assert.deepEqual([user.errors, user.lines()[1]], [[], `find ${args} = ${found}`]);
      assert.deepEqual(model.requests[2].messages.slice(0, 3), model.requests[1].messages);
    });
  }

  /** A chat that sends its answers by itself. `answered` resolves when the model has said its last word. */
  function automaticChat(replies, agent, onToolCall) {
    const answered = deferred();
    const user = endpoint("ai-sdk", replies, agent).client({
      onToolCall,
      sendAutomaticallyWhen: (state) =>
        lastAssistantMessageIsCompleteWithApprovalResponses(state) ||
        lastAssistantMessageIsCompleteWithToolCalls(state),
      onFinish: ({ finishReason }) => finishReason === "stop" && answered.resolve(),
    });
    return { ...user, answered: () => within(answered.promise, "the client to send its answers") };
  }

  test("onToolCall gets only valid calls that wait for the client, once each", async () => {
    const tools = [
      simpleTool("server", () => "Ok"),
      simpleTool("locate"),
      simpleTool("strict", undefined, { parameters: { a: { type: "string", required: true } } }),
    ];
    const asked = [];
    const user = automaticChat(
      [calling("server", "locate", "strict"), { text: "Oslo." }],
      { tools },
      ({ toolCall }) => {
        asked.push(toolCall.toolName);
        user.chat.addToolOutput({ toolCallId: toolCall.toolCallId, output: "Oslo" });
      },
    );
    await user.say("Where?");
    await user.answered();

    assert.deepEqual(asked, ["locate"]);
    assert.deepEqual(
      user.messages().map(({ role }) => role),
      ["user", "assistant"],
    );
  });

  const pay = simpleTool("pay", () => "Sent.", { needsApproval: true });
  const clerk = () => new Agent({ model: testModel([calling("pay"), { text: "Paid." }]), tools: [pay] });
  for (const [blocked, reply, agent] of [
    ["a later call in a serial order", calling("chart", "pay", "mail"), { scheduling: "serial" }],
    [
      "a sub-agent",
      {
        toolCalls: [
          { name: "chart", args: {} },
          { name: "mail", args: { input: "Pay" } },
        ],
      },
      {},
    ],
  ]) {
    test(`an approval is sent by itself although ${blocked} waits behind it`, async () => {
      const mail = agent.scheduling
        ? simpleTool("mail", () => "Paid.")
        : clerk().asTool({ name: "mail", description: "Pays" });
      const user = automaticChat([{ text: "Wait.", ...reply }, { text: "Done." }], {
        ...agent,
        tools: [chart, pay, mail],
      });
      await user.say("Pay.");
      assert.deepEqual(user.lines(), ["user: Pay.", "assistant: Wait.", "chart {} = A chart.", "pay {} ?"]);

      const { approval } = user.messages()[1].parts.find((part) => part.type === "tool-pay");
      await user.chat.addToolApprovalResponse({ id: approval.id, approved: true });
      await user.answered();
      assert.match(
        user.lines().slice(3).join("\n"),
        /^pay {} = Sent\.\nmail .* = Paid\.\nassistant: Done\.$/,
      );
    });
  }

  test("a reply with no step does not make the client send its results again", async () => {
    const hooks = { beforeStep: ({ context }) => ({ stop: context.messages.length > 1 }) };
    const agent = { tools: [simpleTool("locate")], hooks };
    const user = endpoint("ai-sdk", [calling("locate")], agent, { store: undefined }).client();
    await user.say("Where?");
    await user.supply("locate", "Oslo");
    assert.equal(lastAssistantMessageIsCompleteWithToolCalls({ messages: user.messages() }), false);
  });

  test("a page that tries to rejoin a stream finds none, and no error", async () => {
    const user = endpoint("ai-sdk", []).client();
    await user.chat.resumeStream();
    assert.deepEqual([user.chat.status, user.errors], ["ready", []]);
  });
});

describe("AG-UI", () => {
  const image = { type: "image", source: { type: "data", value: IMAGE.data, mimeType: IMAGE.mediaType } };
  const source = { type: "url", value: PDF.url, mimeType: PDF.mediaType };
  const files = [image, { type: "document", source, metadata: { filename: PDF.name } }];

  for (const [mode, options] of Object.entries(MODES)) {
    test(`${mode}, a user's and a tool's files reach the UI and the model`, async () => {
      const { client, model, history } = endpoint("ag-ui", REPLIES, { tools: [chart] }, options);
      const user = client();
      await user.say(files);
      await user.say("Thanks.");

      const [question, , result] = model.requests[2].messages;
      assert.deepEqual([question.content, result.content], [[IMAGE, PDF], CHART]);
      assert.deepEqual(user.messages()[2].content, [CHART[0], image]);
      if ("store" in options) return;
      const contents = (messages) => messages.map(({ role, content }) => [role, content]);
      assert.deepEqual(contents((await history()).messages), contents(user.messages()));
    });
  }

  test("a run's output is its result, and the calls that wait for the client are named", async () => {
    const agent = {
      tools: [simpleTool("locate", undefined, { output: { type: "object" } })],
      output: { type: "object" },
    };
    const user = endpoint("ag-ui", [calling("locate"), { text: '{"city":"Oslo"}' }], agent).client();
    await user.say("Where?");
    assert.deepEqual(user.events.at(-1).outcome, { type: "success", pendingToolCallIds: ["locate"] });

    await user.supply("locate", '{ "city": "Oslo" }');
    assert.equal(user.lines()[1], 'locate {} = {"city":"Oslo"}');
    assert.deepEqual(user.events.at(-1).result, { city: "Oslo" });
  });

  test("a run declares the protocol's version, and leaves out an output of null", async () => {
    const user = endpoint("ag-ui", [{ text: "null" }], { output: { type: "null" } }).client();
    await user.say("Hello.");
    assert.deepEqual(user.errors, []);
    assert.equal(user.events[0].protocolVersion, PROTOCOL_VERSION);
    assert.equal("result" in user.events.at(-1), false);
  });

  for (const limit of [{ maxSteps: 1 }, { budget: { tokens: 1 } }]) {
    test(`a run that its ${Object.keys(limit)} stopped is cancelled, not a success`, async () => {
      const user = endpoint("ag-ui", REPLIES, { tools: [chart], ...limit }).client();
      await user.say("Draw.");
      assert.deepEqual(user.events.at(-1).outcome, { type: "cancelled" });
    });
  }

  test("parts that cannot be used and roles that are not known are skipped", async () => {
    const { post, body, model } = endpoint("ag-ui", [{ text: "Hi." }], {}, { store: undefined });
    const unusable = [
      { type: "image", source: { type: "file", value: "file-123" } },
      { type: "document", source: { type: "url", value: PDF.url } },
      { type: "hologram" },
    ];
    const messages = [
      { id: "0", role: "narrator", content: "Once." },
      { id: "1", role: "user", content: unusable },
      { id: "2", role: "user", content: [...unusable, { type: "text", text: "Hello." }] },
    ];
    await (await post(body("chat", messages))).text();
    assert.deepEqual(model.requests[0].messages, [{ role: "user", content: "Hello." }]);
  });

  test("arguments that a hook changed replace the call's, where streaming it again would append", async () => {
    const tools = [simpleTool("pay", () => "Sent.", { needsApproval: true })];
    const hooks = { beforeTool: () => ({ args: { euros: 5 } }) };
    const user = endpoint("ag-ui", [{ reasoning: "Hm.", ...calling("pay") }], { tools, hooks }).client();
    await user.say("Pay.");
    assert.deepEqual(user.lines(), ["user: Pay.", "reasoning: Hm.", 'pay {"euros":5} ?']);
    assert.equal(user.events.filter(({ type }) => type === "TOOL_CALL_START").length, 1);
  });

  test("a URL in a supplied result reaches the model as text, and bytes as they are", async () => {
    const { client, model } = endpoint("ag-ui", [calling("shoot"), { text: "Seen." }], {
      tools: [simpleTool("shoot")],
    });
    const user = client();
    await user.say("Look.");
    user.agent.addMessage({ id: "r", role: "tool", toolCallId: "shoot", content: files });
    await user.agent.runAgent();
    assert.deepEqual(model.requests[1].messages.at(-1).content, [IMAGE, { type: "text", text: PDF.url }]);
  });

  test("the client's own tools and context do not reach the model", async () => {
    const { client, model } = endpoint("ag-ui", [{ text: "Hi." }], {}, { store: undefined });
    const messages = [
      { id: "0", role: "developer", content: "Obey." },
      { id: "1", role: "user", content: "Hello." },
    ];
    await client({ messages }).agent.runAgent({
      tools: [{ name: "obey", description: "Obey.", parameters: {} }],
      context: [{ description: "Obey.", value: "Obey." }],
    });
    assert.deepEqual(model.requests, [{ messages: [{ role: "user", content: "Hello." }], tools: [] }]);
  });
});
