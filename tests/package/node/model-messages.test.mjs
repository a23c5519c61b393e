// fromModelMessages and toModelMessages, against the `ai` package.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent, AgentContext } from "agentfold";
import { fromModelMessages, toModelMessages } from "agentfold/ai-sdk";
import { testModel } from "agentfold/testing";
import { generateText, isStepCount, modelMessageSchema, streamText, tool } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { z } from "zod";
import {
  API_KEY,
  callBlock,
  claude,
  claudeReply,
  claudeSays,
  textBlock,
  thinkingBlock,
} from "../support/ai-sdk.mjs";
import {
  accepted,
  assertRefused,
  IMAGE,
  looking,
  PDF,
  PNG,
  PNG_BYTES,
  REPORT,
  textPart,
  user,
} from "../support/conversion.mjs";
import { stubProvider } from "../support/provider.mjs";

const PHOTO_URL = "https://example.com/photo";
const PDF_URL = "https://example.com/a.pdf?v=1";

const reply = (...content) => ({ role: "assistant", content });
const answers = (...content) => ({ role: "tool", content });
const call = (toolCallId, more) => ({ type: "tool-call", toolCallId, toolName: "look", input: {}, ...more });
const result = (toolCallId, output) => ({ type: "tool-result", toolCallId, toolName: "look", output });
const request = (id) => ({ type: "tool-approval-request", approvalId: `for-${id}`, toolCallId: id });
const response = (id, more) => ({ type: "tool-approval-response", approvalId: `for-${id}`, ...more });
const withOutput = (output) => [reply(call("1")), answers(result("1", output))];
const failed = (toolCallId, content) => ({ role: "tool", toolCallId, content, isError: true });

test("a history that the AI SDK wrote arrives with its reasoning, calls, results and errors", async () => {
  const calls = [callBlock("1", "look", '{"n":"7"}'), callBlock("2", "fail", "{}")];
  const blocks = [thinkingBlock("Hm.", "signed"), textBlock("One "), textBlock("moment."), ...calls];
  const provider = stubProvider([claudeReply(blocks, { reason: "tool_use" }), claudeSays("Rain.")]);
  const tools = {
    look: tool({
      inputSchema: z.object({ n: z.string().transform(BigInt) }),
      execute: () => ({ sky: "grey" }),
    }),
    fail: tool({ inputSchema: z.object({}), execute: () => Promise.reject("Offline") }),
  };
  const stream = streamText({ model: claude(provider), tools, prompt: "Go", stopWhen: isStepCount(1) });

  assert.deepEqual(await accepted(fromModelMessages(await stream.responseMessages)), [
    {
      role: "assistant",
      content: "One moment.",
      reasoning: "Hm.",
      toolCalls: [
        { id: "1", name: "look", args: { n: "7" } },
        { id: "2", name: "fail", args: {} },
      ],
    },
    { role: "tool", toolCallId: "1", content: '{"sky":"grey"}' },
    failed("2", "Offline"),
  ]);
});

test("an image arrives as base64 with its type, however it was given", async () => {
  const dataUrl = `data:image/png;base64,${PNG}`;
  const bytes = new Uint8Array(PNG_BYTES);
  const sources = [
    PNG_BYTES,
    bytes,
    bytes.buffer,
    PNG,
    PNG_BYTES.toString("base64url"),
    dataUrl,
    new URL(dataUrl),
  ];
  const parts = [
    ...sources.map((image) => ({ type: "image", image })),
    ...sources.map((data) => ({ type: "file", mediaType: "image", data })),
    { type: "file", mediaType: "image/*", data: { type: "data", data: bytes } },
    { type: "file", mediaType: "image/gif", data: { type: "url", url: new URL(dataUrl) } },
  ];

  assert.deepEqual(await accepted(fromModelMessages([user(...parts)])), [user(...parts.map(() => IMAGE))]);
});

test("URLs, names and text files arrive", async () => {
  const note = { type: "file", mediaType: "text/plain", data: Buffer.from("så ja").toString("base64") };
  const linked = { type: "image", mediaType: "image/*", url: PHOTO_URL };
  const pairs = [
    [{ type: "text", text: "Hi", providerOptions: { anthropic: { cacheControl: {} } } }, textPart("Hi")],
    [{ type: "image", image: new URL(PHOTO_URL) }, linked],
    [{ type: "image", image: PHOTO_URL }, linked],
    [{ type: "file", mediaType: "image", data: { type: "url", url: PHOTO_URL } }, linked],
    [{ type: "file", mediaType: "application/pdf", data: PDF, filename: "report.pdf" }, REPORT],
    [{ type: "file", mediaType: "text/plain", data: { type: "text", text: "så ja" } }, note],
    [{ type: "file", mediaType: "text", data: "data:text/plain;charset=utf-8,så%20ja" }, note],
  ];

  const converted = fromModelMessages([user(...pairs.map(([given]) => given))]);
  assert.deepEqual(await accepted(converted), [user(...pairs.map(([, expected]) => expected))]);
});

test("each kind of output becomes a result", async () => {
  const pairs = [
    [{ type: "text", value: "a" }, { content: "a" }],
    [{ type: "json", value: "a" }, { content: '"a"' }],
    [{ type: "json", value: null }, { content: "null" }],
    [
      { type: "error-text", value: "No" },
      { content: "No", isError: true },
    ],
    [
      { type: "error-json", value: { code: 1 } },
      { content: '{"code":1}', isError: true },
    ],
    [{ type: "execution-denied" }, { content: "This call was denied.", isError: true }],
  ];
  for (const [output, expected] of pairs) {
    const [, converted] = await accepted(fromModelMessages(withOutput(output)));
    assert.deepEqual(converted, { role: "tool", toolCallId: "1", ...expected });
  }
});

test("a result's files arrive in the forms of AI SDK 5, 6 and 7", async () => {
  const value = [
    { type: "media", mediaType: "image/png", data: PNG },
    { type: "image-data", mediaType: "image/png", data: PNG },
    { type: "file", mediaType: "image", data: { type: "data", data: PNG } },
    { type: "file-data", mediaType: "application/pdf", data: PDF, filename: "report.pdf" },
    { type: "image-url", url: PHOTO_URL },
    { type: "file-url", url: PDF_URL },
    { type: "custom", providerOptions: { anthropic: { type: "tool-reference" } } },
  ];

  const [, { content }] = await accepted(fromModelMessages(withOutput({ type: "content", value })));
  assert.deepEqual(content, [
    IMAGE,
    IMAGE,
    IMAGE,
    REPORT,
    { type: "image", mediaType: "image/*", url: PHOTO_URL },
    { type: "file", mediaType: "application/pdf", url: PDF_URL },
  ]);
});

test("what only a provider can read is left out, and the reply's own calls stay", async () => {
  const found = { type: "json", value: [] };
  const messages = [
    reply(
      call("own"),
      call("search", { providerExecuted: true }),
      result("search", found),
      call("remote", { providerExecuted: true }),
      request("remote"),
      { type: "reasoning", text: "", providerOptions: { openai: { reasoningEncryptedContent: "x" } } },
      { type: "reasoning-file", mediaType: "image/png", data: PNG },
      { type: "custom", kind: "openai.compaction" },
    ),
    answers(
      response("remote", { approved: false, providerExecuted: true }),
      result("remote", { type: "execution-denied" }),
      result("own", found),
    ),
  ];

  assert.deepEqual(await accepted(fromModelMessages(messages)), [
    looking("own"),
    { role: "tool", toolCallId: "own", content: "[]" },
  ]);
});

test("a denied call gets one error result, whether or not the AI SDK has written it", async () => {
  const ids = ["yes", "written", "unwritten"];
  const messages = [
    reply(...ids.map((id) => call(id)), ...ids.map(request)),
    answers(
      response("yes", { approved: true }),
      response("written", { approved: false, reason: "Too much" }),
      response("unwritten", { approved: false, reason: "Too late" }),
    ),
    answers(
      result("yes", { type: "text", value: "Paid" }),
      result("written", { type: "execution-denied", reason: "Too much" }),
    ),
  ];

  assert.deepEqual(await accepted(fromModelMessages(messages)), [
    looking(...ids),
    { role: "tool", toolCallId: "yes", content: "Paid" },
    failed("written", "This call was denied. Too much"),
    failed("unwritten", "This call was denied. Too late"),
  ]);
});

test("an approval in a history runs nothing", async (t) => {
  const messages = [reply(call("1"), request("1")), answers(response("1", { approved: true }))];
  const execute = t.mock.fn();
  const look = { name: "look", description: "", parameters: { type: "object" }, execute };
  const context = new AgentContext(fromModelMessages(messages));
  await new Agent({ model: testModel([{ text: "Done." }]), tools: [look] }).resume(context).result;

  assert.equal(execute.mock.callCount(), 0);
  assert.deepEqual(context.messages[1], failed("1", "This call was not run."));
});

test("what cannot be carried is refused by its path", () => {
  const file = (data) => [user({ type: "file", mediaType: "application/pdf", data })];
  const stored = (value) => JSON.parse(JSON.stringify(value));
  const cases = [
    ["text", "messages must be an array"],
    [[null], "messages[0] must be an object"],
    [[{ role: "developer", content: "" }], "messages[0].role must be one of"],
    [[{ role: "user", parts: [] }], "messages[0].parts is unknown: this is a UIMessage"],
    [
      [{ role: "assistant", content: "", tool_calls: [] }],
      "messages[0].tool_calls is unknown: this message is OpenAI's",
    ],
    [[looking("1")], "messages[0].toolCalls is unknown: this message is agentfold's"],
    [file({ openai: "file-1" }), "messages[0].content[0].data is the id of a file"],
    [
      file({ type: "reference", reference: { openai: "file-1" } }),
      "messages[0].content[0].data is the id of a file",
    ],
    [file("./report.pdf"), "messages[0].content[0].data must be valid base64"],
    [file(stored(PNG_BYTES)), "messages[0].content[0].data must be bytes"],
    [file(stored(new Uint8Array(2))), "messages[0].content[0].data must be bytes"],
    [[reply({ type: "file", mediaType: "image/png", data: 7 })], "messages[0].content[0].data must be bytes"],
    [[reply(call("1", { input: undefined, args: {} }))], "messages[0].content[0] must be a call of AI SDK 5"],
    [[reply(call("1"), result("1", {}))], "messages[0].content[1] must be in a tool message"],
    [withOutput({ type: "video" }), "messages[1].content[0].output.type must be one of"],
    [
      withOutput({ type: "content", value: [{ type: "file-id", fileId: "f" }] }),
      "messages[1].content[0].output.value[0] is the id of a file",
    ],
  ];
  for (const [messages, start] of cases) assertRefused(() => fromModelMessages(messages), start);
});

const HISTORY = [
  { role: "system", content: "Be brief." },
  user(textPart("What are these?"), IMAGE, REPORT, { type: "image", mediaType: "image/*", url: PHOTO_URL }),
  {
    ...looking("1", "2", "3", "4", "5"),
    content: "Looking.",
    reasoning: "Hm.",
    native: { issuer: "a", data: [1] },
  },
  { role: "tool", toolCallId: "1", content: '{"sky":"grey"}', scopes: ["pii"] },
  { role: "tool", toolCallId: "2", content: '{"id": 12345678901234567890}' },
  failed("3", "Offline"),
  failed("4", '{"code":1}'),
  {
    role: "tool",
    toolCallId: "5",
    content: [textPart("Here"), IMAGE, { type: "file", mediaType: "application/pdf", url: PDF_URL }],
  },
  { role: "assistant", content: "Rain.", scopes: ["pii"] },
  { role: "user", content: "Thanks" },
];

test("the AI SDK takes a converted history without a warning", async () => {
  const messages = toModelMessages(HISTORY, { allowScopes: ["pii"] });
  assert.deepEqual(z.array(modelMessageSchema).parse(messages), messages);

  const usage = { inputTokens: {}, outputTokens: {} };
  const doGenerate = { content: [], finishReason: { unified: "stop" }, usage, warnings: [] };
  // A model that takes every URL, so that the AI SDK downloads none.
  const model = new MockLanguageModelV4({ doGenerate, supportedUrls: { "*/*": [/./] } });
  const { warnings } = await generateText({ model, messages, allowSystemInMessages: true });

  assert.deepEqual(warnings, []);
  const { prompt } = model.doGenerateCalls[0];
  assert.deepEqual(
    prompt.map(({ role }) => role),
    ["system", "user", "assistant", "tool", "assistant", "user"],
  );
  assert.deepEqual(
    prompt[1].content.map(({ data }) => data?.type),
    [undefined, "data", "data", "url"],
  );
  const outputs = prompt[3].content.map(({ output }) => output.type);
  assert.deepEqual(outputs, ["json", "text", "error-text", "error-json", "content"]);
});

test("a history survives the trip to the AI SDK, through JSON and back", () => {
  const json = JSON.stringify(toModelMessages(HISTORY, { allowScopes: ["pii"] }));
  assert.deepEqual(fromModelMessages(JSON.parse(json)), HISTORY);
});

test("signed thinking goes back to its provider after the trip", async () => {
  const provider = stubProvider([
    claudeReply([thinkingBlock("Hm.", "signed"), textBlock("Hi")]),
    claudeSays("Bye"),
  ]);
  const model = { protocol: "anthropic", model: "claude-sonnet-4-5", apiKey: API_KEY, fetch: provider.fetch };
  const agent = new Agent({ model, reasoning: "low" });
  const first = await agent.run("Hello").result;
  const context = new AgentContext(fromModelMessages(toModelMessages(first.context.messages)));
  await agent.run("Goodbye", { context }).result;

  assert.equal(provider.requests[1].body.messages[1].content[0].signature, "signed");
});

test("a labelled message leaves only if allowScopes has all its labels", () => {
  const messages = [user(), { role: "user", content: "Secret", scopes: ["pii", "health"] }];
  assertRefused(() => toModelMessages(messages), 'messages[1] has the scope "pii"', "scope_violation");
  assertRefused(
    () => toModelMessages(messages, { allowScopes: ["pii"] }),
    'messages[1] has the scope "health"',
    "scope_violation",
  );
  assertRefused(
    () => toModelMessages(messages, { allowScopes: "pii,health" }),
    "allowScopes must",
    "invalid_config",
  );
});

test("scopes that are set on the AI SDK's messages are kept", () => {
  const [asking, answering] = withOutput({ type: "text", value: "a" });
  const [, converted] = fromModelMessages([asking, { ...answering, scopes: ["pii"] }]);
  assert.deepEqual(converted.scopes, ["pii"]);
});

test("broken arguments, empty replies and an error's files do not reach the AI SDK", () => {
  const messages = [
    { role: "assistant", content: "", reasoning: "Hm." },
    { role: "assistant", content: " ", toolCalls: [{ id: "1", name: "look", args: '{"cut' }] },
    failed("1", [textPart("No"), IMAGE]),
  ];
  assert.deepEqual(toModelMessages(messages), withOutput({ type: "error-text", value: "No" }));
});

test("toModelMessages refuses what is no history of agentfold's", () => {
  assertRefused(() => toModelMessages(new AgentContext()), "messages must be an array");
  assertRefused(
    () => toModelMessages([failed("1", "No")]),
    "messages[0].toolCallId must be the id of an earlier call",
  );
  assertRefused(
    () => toModelMessages([reply(call("1"))]),
    "messages[0].content[0].type belongs to the AI SDK",
  );
});

test("a reply's files and sources survive the AI SDK's form, also in a reply without text", async () => {
  const sources = [{ url: PHOTO_URL, title: "A photo" }];
  const messages = [
    { role: "user", content: "Draw" },
    { role: "assistant", content: "", files: [IMAGE, REPORT], sources },
    { role: "user", content: "More" },
  ];
  const converted = toModelMessages(messages);

  assert.deepEqual(modelMessageSchema.parse(converted[1]).content, [
    { type: "file", mediaType: "image/png", data: PNG },
    { type: "file", mediaType: "application/pdf", data: PDF, filename: "report.pdf" },
  ]);
  assert.deepEqual(await accepted(fromModelMessages(converted)), messages);
});

test("the result of OpenAI's image tool arrives as the reply's file", () => {
  const toolName = "image_generation";
  const made = { ...result("1", { type: "json", value: { result: PNG } }), toolName };
  assert.deepEqual(fromModelMessages([reply(call("1", { toolName, providerExecuted: true }), made)]), [
    { role: "assistant", content: "", files: [IMAGE] },
  ]);
});
