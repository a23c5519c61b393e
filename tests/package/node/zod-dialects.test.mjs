// What Zod really writes, as each vendor is sent it. tests/core/tool_schemas.rs has the rules.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent, tool } from "agentfold";
import { z } from "zod";
import { stubProvider } from "../support/provider.mjs";
import { REPLY_IN } from "./fixtures/protocols.mjs";

async function toolsSentOver(protocol, parameters) {
  const { fetch, requests } = stubProvider([REPLY_IN[protocol]({ text: "Hi" })]);
  const tools = [tool({ name: "look", description: "Looks", parameters })];
  await new Agent({ model: { protocol, model: "m", fetch }, tools }).run("Go").result;
  return JSON.stringify(requests[0].body.tools);
}

test("Claude gets a draft-07 tuple, as an MCP server lists it, under prefixItems", async () => {
  const schema = z.toJSONSchema(z.object({ pair: z.tuple([z.string(), z.number()]) }), { target: "draft-7" });
  assert.ok(Array.isArray(schema.properties.pair.items));

  const sent = await toolsSentOver("anthropic", schema);
  assert.match(sent, /"prefixItems":\[/);
  assert.doesNotMatch(sent, /"items":\[/);
});

test("Gemini gets a discriminated union's tags as enums", async () => {
  const members = ["city", "zip"].map((by) => z.object({ by: z.literal(by) }));
  const sent = await toolsSentOver("gemini", z.object({ place: z.discriminatedUnion("by", members) }));
  assert.match(sent, /"enum":\["city"\]/);
  assert.doesNotMatch(sent, /"const"/);
});

test("OpenAI gets a lookahead in a description, and not as a pattern", async () => {
  const sent = await toolsSentOver("openai-responses", z.object({ name: z.string().regex(/^(?!x)/) }));
  assert.match(sent, /"description":"\(pattern: /);
  assert.doesNotMatch(sent, /"pattern":/);
});
