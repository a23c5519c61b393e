import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent, AgentContext, assistantMessage, toolMessage, userMessage } from "agentfold";
import { testModel } from "agentfold/testing";
import { callReply, modelFor, textReply } from "../support/openai.mjs";
import { calling, simpleTool } from "../support/tools.mjs";

/** Spacing, key order and a number, none of which would survive `JSON.parse`. */
const ARGUMENTS = '{ "b": 1.0,  "2": 12345678901234567890, "1": "é" }';

const throughText = (context) => AgentContext.fromJSON(JSON.parse(JSON.stringify(context)));

/** A `fetch` that plays `replies`, and keeps the text of each request. */
function recorder(replies) {
  const bodies = [];
  async function fetch(url, init) {
    bodies.push(await new Request(url, init).text());
    return replies[bodies.length - 1];
  }
  return { fetch, bodies };
}

/** What is sent next from a context after a step with a tool, and from its saved copy. */
async function nextRequests(modelOver, replies) {
  const { fetch, bodies } = recorder(replies);
  const agent = new Agent({ model: modelOver(fetch), tools: [simpleTool("look", () => "Found")] });
  const { context } = await agent.run("Look.").result;
  const copy = throughText(context);
  await agent.run("Again.", { context }).result;
  await agent.run("Again.", { context: copy }).result;
  return { original: bodies[2], restored: bodies[3] };
}

test("a restored context sends the same bytes, with the model's own argument text", async () => {
  const call = callReply({ id: "call_1", name: "look", args: ARGUMENTS });
  const replies = [call, textReply("One"), textReply("Two"), textReply("Two")];
  const { original, restored } = await nextRequests((fetch) => modelFor({ fetch }), replies);

  assert.equal(restored, original);
  assert.equal(JSON.parse(restored).messages[1].tool_calls[0].function.arguments, ARGUMENTS);
});

test("a restored context sends the same bytes, with a provider's signature", async () => {
  const reply = (blocks, reason) =>
    new Response(`{"type":"message","role":"assistant","content":[${blocks}],"stop_reason":"${reason}"}`, {
      headers: { "content-type": "application/json" },
    });
  const thinking = '{"type":"thinking","thinking":"Hm.","signature":"c2lnbmVk"}';
  const call = `{"type":"tool_use","id":"toolu_1","name":"look","input":${ARGUMENTS}}`;
  const answer = () => reply('{"type":"text","text":"Done."}', "end_turn");
  const replies = [reply(`${thinking},${call}`, "tool_use"), answer(), answer(), answer()];
  const modelOver = (fetch) => ({ protocol: "anthropic", model: "mock", apiKey: "key", fetch });
  const { original, restored } = await nextRequests(modelOver, replies);

  assert.equal(restored, original);
  assert.match(restored, /"signature":"c2lnbmVk"/);
  assert.match(restored, /"b".*"2": ?12345678901234567890.*"1"/);
});

test("branches, folds, shortened results, scopes and the head all survive", async () => {
  const context = new AgentContext();
  const model = testModel([calling("look"), { text: "Done." }]);
  const fold = { atTokens: 20, keepSteps: 0, maxResultChars: 200, summarize: () => "Looked." };
  const tools = [simpleTool("look", () => "x".repeat(500))];
  await new Agent({ model, tools, fold }).run("Look.", { context }).result;
  const folded = context.snapshot();
  context.restore(context.nodes()[0].id);
  context.add({ ...userMessage("Private"), scopes: ["medical"] });

  const copy = throughText(context);
  assert.deepEqual(copy.nodes(), context.nodes());
  assert.deepEqual(copy.messages, context.messages);
  assert.deepEqual(copy.scopes, ["medical"]);

  copy.restore(folded.id);
  const foldNode = copy.nodes().find((node) => node.kind === "fold");
  assert.deepEqual(copy.messages, folded.messages);
  assert.equal(copy.unfold(foldNode.id).at(-1).content, "x".repeat(500));
});

function saved() {
  const call = { id: "call_1", name: "look", args: {} };
  const messages = [userMessage("Look."), assistantMessage("", [call]), toolMessage("call_1", "Found")];
  return new AgentContext(messages).toJSON();
}

const DAMAGE = [
  ["a newer version", (json) => Object.assign(json, { version: 2 }), /version is 2.*newer/],
  ["no version", (json) => delete json.version, /version/],
  ["no records", (json) => delete json.records, /records/],
  ["a record missing", (json) => json.records.splice(1, 1), /records\[1\]\.id/],
  ["its end cut off", (json) => json.records.pop(), /head/],
  ["an unknown kind", (json) => Object.assign(json.records[0], { kind: "poem" }), /records\[0\]\.kind/],
  [
    "a result for no call",
    (json) => Object.assign(json.records[2].message, { toolCallId: "other" }),
    /records\[2\] is a result for no open call/,
  ],
];

for (const [what, damage, message] of DAMAGE) {
  test(`JSON with ${what} gives invalid_input, naming the cause`, () => {
    const json = saved();
    damage(json);
    assert.throws(() => AgentContext.fromJSON(json), { code: "invalid_input", message });
  });
}

test("what is no saved context at all gives invalid_input", () => {
  for (const json of [undefined, null, 7, [], "", JSON.stringify(saved()).slice(0, -10)]) {
    assert.throws(() => AgentContext.fromJSON(json), { code: "invalid_input" });
  }
});
