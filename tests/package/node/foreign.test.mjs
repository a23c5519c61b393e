// Another library's tools and messages are refused with the name of their converter.

import assert from "node:assert/strict";
import { test } from "node:test";
import { openai } from "@ai-sdk/openai";
import { Agent, AgentContext, ToolRegistry } from "agentfold";
import { testModel } from "agentfold/testing";
import { tool } from "ai";
import { z } from "zod";
import { IMAGE, PNG, textPart, user } from "../support/conversion.mjs";

const model = testModel([]);

test("the AI SDK's tools are sent to fromTools", async () => {
  const weather = tool({ inputSchema: z.object({}), execute: () => "Rain" });
  const expected = { code: "invalid_config", message: /inputSchema.*fromTools.*"agentfold\/ai-sdk"/ };
  for (const given of [weather, { weather }, { ...weather, name: "weather" }, openai.tools.webSearch()]) {
    assert.throws(() => new ToolRegistry().register(given), expected);
    assert.throws(() => new Agent({ model, tools: given }), expected);
    assert.throws(() => new Agent({ model, tools: [given] }), expected);
    await assert.rejects(new Agent({ model }).run("Go", { tools: given }).result, expected);
  }
});

const MESSAGES_BY_CONVERTER = {
  fromModelMessages: [
    user({ type: "image", image: PNG }),
    user({ type: "file", mediaType: "image/png", data: PNG, filename: "a.png" }),
    user({ type: "file", mediaType: "image/png", data: new URL("https://example.com/a.png") }),
    user({ type: "file", mediaType: "image/png", data: { type: "data", data: PNG } }),
    { role: "user", content: "Hi", providerOptions: {} },
    { role: "assistant", content: [textPart("Hi")] },
    { role: "assistant", content: [{ type: "tool-call", toolCallId: "1", toolName: "look", input: {} }] },
    { role: "tool", content: [{ type: "tool-result", toolCallId: "1", toolName: "look", output: {} }] },
  ],
  convertToModelMessages: [{ id: "1", role: "user", parts: [textPart("Hi")] }],
  fromOpenAIMessages: [
    { role: "developer", content: "Be brief." },
    { role: "user", content: "Hi", name: "ada" },
    user({ type: "image_url", image_url: { url: "https://example.com/a.png" } }),
    user({ type: "file", file: { file_id: "file-1" } }),
    { role: "assistant", content: [textPart("Hi")] },
    { role: "assistant", content: "Hi", refusal: null, annotations: [] },
    { role: "assistant", content: null, tool_calls: [] },
    { role: "tool", tool_call_id: "1", content: "Rain" },
  ],
};

for (const [converter, messages] of Object.entries(MESSAGES_BY_CONVERTER)) {
  test(`the error for a message that needs ${converter} names it`, async () => {
    const at = (path) => ({ code: "invalid_input", message: new RegExp(`^${path}\\..*${converter}`) });
    for (const message of messages) {
      assert.throws(() => new AgentContext([message]), at("messages\\[0\\]"));
      assert.throws(() => new AgentContext().add(message), at("message"));
      await assert.rejects(new Agent({ model }).run([message]).result, at("input\\[0\\]"));
    }
  });
}

test("a message that only looks foreign is still accepted", () => {
  const toolCalls = [{ id: "1", name: "look", args: { image: 1, parts: [], tool_calls: [] } }];
  const messages = [
    user({ ...IMAGE, name: "a.png", data: new URL(`data:image/png;base64,${PNG}`) }),
    { parts: ["Hi"], toJSON: () => ({ role: "user", content: "Hi" }) },
    { role: "assistant", content: null, refusal: null, providerOptions: undefined, toolCalls },
  ];
  assert.equal(new AgentContext(messages).messages.length, 3);
});
