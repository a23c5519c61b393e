// fromOpenAIMessages and toOpenAIMessages, against the `openai` package.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent, AgentContext } from "agentfold";
import { fromOpenAIMessages, toOpenAIMessages } from "agentfold/openai";
import OpenAI from "openai";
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
  WAV,
} from "../support/conversion.mjs";
import { modelFor, textReply } from "../support/openai.mjs";
import { startProvider, stubProvider } from "../support/provider.mjs";

const AUDIO = { type: "file", mediaType: "audio/wav", data: WAV };
const LINKED = { type: "image", mediaType: "image/*", url: "https://example.com/photo" };
const LARGE_ID = '{"id":12345678901234567890}';

const call = (id, text) => ({ id, type: "function", function: { name: "look", arguments: text } });
const reply = (fields) => ({ role: "assistant", content: null, ...fields });

/** Sends `messages` with the official client, to a server that answers with `message`. */
async function send(t, messages, message = reply({ content: "Hi" })) {
  const { baseURL, requests } = await startProvider(t, [Response.json({ choices: [{ index: 0, message }] })]);
  const client = new OpenAI({ baseURL, apiKey: "test", maxRetries: 0 });
  const { choices } = await client.chat.completions.create({ model: "mock", messages });
  return { sent: requests[0].body.messages, received: choices[0].message };
}

test("each role arrives", async () => {
  const messages = [
    { role: "system", content: "Be brief.", name: "rules" },
    { role: "developer", content: [textPart("Be kind."), textPart("Be true.")] },
    { role: "user", content: "Hi", name: "ada" },
    reply({ function_call: { name: "look", arguments: '{"at":"sky"}' } }),
    { role: "function", name: "look", content: null },
    reply({ tool_calls: [call("1", "")] }),
    { role: "tool", tool_call_id: "1", content: [textPart("Grey")] },
  ];

  assert.deepEqual(await accepted(fromOpenAIMessages(messages)), [
    { role: "system", content: "Be brief." },
    { role: "system", content: "Be kind.\nBe true." },
    { role: "user", content: "Hi" },
    {
      role: "assistant",
      content: "",
      toolCalls: [{ id: "function_call_3", name: "look", args: { at: "sky" } }],
    },
    { role: "tool", toolCallId: "function_call_3", content: "" },
    looking("1"),
    { role: "tool", toolCallId: "1", content: [textPart("Grey")] },
  ]);
});

test("images, audio and files arrive with their types", async () => {
  const message = user(
    { type: "image_url", image_url: { url: `data:image/png;base64,${PNG}`, detail: "low" } },
    { type: "image_url", image_url: { url: LINKED.url } },
    { type: "input_audio", input_audio: { data: WAV, format: "wav" } },
    { type: "input_audio", input_audio: { data: "AAAA", format: "mp3" } },
    { type: "file", file: { filename: "report.pdf", file_data: `data:application/pdf;base64,${PDF}` } },
    { type: "file", file: { filename: "report.pdf", file_data: PDF } },
    { type: "file", file: { file_data: "AAAA" } },
  );

  const mp3 = { type: "file", mediaType: "audio/mpeg", data: "AAAA" };
  const unknown = { type: "file", mediaType: "application/octet-stream", data: "AAAA" };
  assert.deepEqual(await accepted(fromOpenAIMessages([message])), [
    user(IMAGE, LINKED, AUDIO, mp3, REPORT, REPORT, unknown),
  ]);
});

test("a response's refusal, transcript and reasoning arrive", async (t) => {
  const pairs = [
    [{ refusal: "I cannot.", annotations: [] }, { content: "I cannot." }],
    [{ content: [textPart("Well. "), { type: "refusal", refusal: "No." }] }, { content: "Well. No." }],
    [{ audio: { id: "a", data: WAV, transcript: "Hello" } }, { content: "Hello" }],
    [
      { content: "Hi", refusal: null, tool_calls: null, reasoning_content: "Hm." },
      { content: "Hi", reasoning: "Hm." },
    ],
    [
      { content: "Hi", reasoning: "Hm.", reasoning_details: [] },
      { content: "Hi", reasoning: "Hm." },
    ],
  ];
  for (const [fields, expected] of pairs) {
    const { received } = await send(t, [], reply(fields));
    assert.deepEqual(await accepted(fromOpenAIMessages([received])), [{ role: "assistant", ...expected }]);
  }
});

test("arguments stay text unless they are an exact object, and a custom call's text is wrapped", async () => {
  const custom = { id: "4", type: "custom", custom: { name: "sql", input: "SELECT 1" } };
  const tool_calls = [call("1", '{"cut'), call("2", "[1]"), call("3", LARGE_ID), custom];
  const [{ toolCalls }] = await accepted(fromOpenAIMessages([reply({ tool_calls })]));

  assert.deepEqual(
    toolCalls.map(({ args }) => args),
    ['{"cut', "[1]", LARGE_ID, { input: "SELECT 1" }],
  );
});

test("what cannot be carried is refused by its path", () => {
  const cases = [
    [{ role: "model", content: "" }, "messages[0].role must be one of"],
    [{ role: "user" }, "messages[0].content must be a string or an array"],
    [
      user({ type: "file", file: { file_id: "file-1" } }),
      "messages[0].content[0].file.file_id is the id of a file",
    ],
    [user({ type: "input_text", text: "" }), "messages[0].content[0].type must be one of"],
    [
      user({ type: "image_url", image_url: { url: "data:image/png;base64,?" } }),
      "messages[0].content[0].image_url.url must be valid base64",
    ],
    [
      { role: "system", content: [{ type: "image_url", image_url: LINKED }] },
      "messages[0].content[0] must be text",
    ],
    [reply({ audio: { id: "a" } }), "messages[0].audio has no transcript"],
    [{ role: "function", name: "look", content: "" }, "messages[0] must be right after the function_call"],
    [
      { role: "user", content: "", providerOptions: {} },
      "messages[0].providerOptions is unknown: this message is the AI SDK's",
    ],
  ];
  for (const [message, start] of cases) assertRefused(() => fromOpenAIMessages([message]), start);
});

test("the official client sends a converted history as the built-in protocol does", async (t) => {
  const notes = { type: "file", mediaType: "text/plain", data: Buffer.from("så ja") };
  const calls = [{ at: "sky" }, '{"cut', LARGE_ID].map((args, index) => ({
    id: `c${index}`,
    name: "look",
    args,
  }));
  const history = [
    { role: "system", content: [textPart("Be brief."), textPart("Be kind.")] },
    user(
      textPart("These?"),
      { ...IMAGE, mediaType: "image/*", data: PNG_BYTES },
      LINKED,
      AUDIO,
      REPORT,
      notes,
    ),
    { role: "assistant", content: "", reasoning: "Hm.", toolCalls: calls },
    { role: "tool", toolCallId: "c0", content: [textPart("Here"), IMAGE] },
    { role: "tool", toolCallId: "c1", content: "Not JSON", isError: true },
    { role: "tool", toolCallId: "c2", content: [{ ...REPORT, name: undefined }] },
    { role: "assistant", content: "Rain." },
    user(textPart("And"), textPart("tomorrow?")),
    { role: "assistant", content: "" },
  ];
  const provider = await startProvider(t, [textReply("Sun.")]);
  await new Agent({ model: modelFor(provider) }).run(history).result;

  for (const messages of [history, new AgentContext(history).messages]) {
    const { sent } = await send(t, toOpenAIMessages(messages));
    assert.deepEqual(sent, provider.requests[0].body.messages);
  }
});

test("a history survives the trip to OpenAI's form and back, with reasoningField", () => {
  const history = [
    { role: "system", content: "Be brief." },
    user(textPart("These?"), IMAGE, LINKED, AUDIO, REPORT),
    { ...looking("1"), reasoning: "Hm." },
    { role: "tool", toolCallId: "1", content: "Grey" },
  ];
  for (const reasoningField of ["reasoning_content", "reasoning"]) {
    const converted = toOpenAIMessages(history, { reasoningField });
    assert.equal(converted[2][reasoningField], "Hm.");
    assert.deepEqual(fromOpenAIMessages(converted), history);
  }
  assertRefused(
    () => toOpenAIMessages(history, { reasoningField: "content" }),
    "reasoningField must",
    "invalid_config",
  );
});

test("a label can be set on the way in, and needs allowScopes on the way out", () => {
  const messages = fromOpenAIMessages([{ role: "user", content: "Secret", scopes: ["pii"] }]);

  assertRefused(() => toOpenAIMessages(messages), 'messages[0] has the scope "pii"', "scope_violation");
  assert.deepEqual(toOpenAIMessages(messages, { allowScopes: ["pii"] }), [
    { role: "user", content: "Secret" },
  ]);
});

test("a response's citations and images arrive as sources and files", async (t) => {
  const page = { url: "https://example.com/a", title: "A" };
  const citation = { type: "url_citation", url_citation: { ...page, start_index: 0, end_index: 2 } };
  const images = [{ type: "image_url", image_url: { url: `data:image/png;base64,${IMAGE.data}` } }];
  const { received } = await send(t, [], reply({ content: "Hi", annotations: [citation, citation], images }));

  assert.deepEqual(await accepted(fromOpenAIMessages([received])), [
    { role: "assistant", content: "Hi", sources: [page], files: [IMAGE] },
  ]);
});

test("a reply's files follow its step, as the openai-compat protocol sends them", async () => {
  const history = [
    { role: "user", content: "Draw" },
    { ...looking("call_1"), files: [IMAGE] },
    { role: "tool", toolCallId: "call_1", content: "Seen" },
    { role: "assistant", content: "", files: [IMAGE] },
    { role: "user", content: "More" },
  ];
  const provider = stubProvider([textReply("Done")]);
  await new Agent({ model: modelFor(provider) }).run(history).result;

  assert.deepEqual(toOpenAIMessages(history), provider.requests[0].body.messages);
  assert.equal(toOpenAIMessages(history)[3].content[1].type, "image_url");
});
