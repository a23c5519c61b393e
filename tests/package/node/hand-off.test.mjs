import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent, AgentContext } from "agentfold";
import { testModel } from "agentfold/testing";
import { modelFor } from "../support/openai.mjs";
import { startProvider, stubProvider } from "../support/provider.mjs";
import { simpleTool } from "../support/tools.mjs";
import { PROTOCOLS, REPLY_IN } from "./fixtures/protocols.mjs";

const signatureOf = (protocol) => `signed+by/${protocol}==`;
const lastBody = (provider) => JSON.stringify(provider.requests.at(-1).body);

/** A turn in which the model signs a call and then answers. Every turn uses the same call id. */
function turnIn(protocol) {
  const call = { id: "call_1", name: "ping", args: {} };
  return [{ call, signature: signatureOf(protocol) }, { text: `Answer in ${protocol}` }].map(
    REPLY_IN[protocol],
  );
}

function runOn(context, model) {
  return new Agent({ model, tools: [simpleTool("ping", () => "pong")] }).run("Go on", { context }).result;
}

test("a conversation changes protocol at each turn, and each signature returns only to its issuer", async (t) => {
  const order = [...PROTOCOLS, ...PROTOCOLS];
  const provider = await startProvider(t, order.flatMap(turnIn));
  const context = new AgentContext();

  for (const [turn, protocol] of order.entries()) {
    const earlier = context.messages;
    await runOn(context, modelFor(provider, { protocol }));

    const body = lastBody(provider);
    const signatures = Array(turn < PROTOCOLS.length ? 1 : 2).fill(signatureOf(protocol));
    assert.deepEqual(body.match(/signed\+by[^"]*/g), signatures);
    assert.deepEqual(
      body.match(/Answer in [\w-]+/g) ?? [],
      order.slice(0, turn).map((name) => `Answer in ${name}`),
    );
    assert.equal(body.match(/"pong"/g).length, turn + 1);
    assert.deepEqual(context.messages.slice(0, earlier.length), earlier);
  }

  const ids = context.messages.flatMap(({ toolCalls = [] }) => toolCalls.map(({ id }) => id));
  assert.equal(new Set(ids).size, order.length);
});

for (const protocol of PROTOCOLS) {
  test(`a saved ${protocol} signature goes to its issuer, and not to another vendor of the protocol`, async () => {
    const provider = stubProvider([protocol, protocol, protocol].flatMap(turnIn));
    const modelAt = (host) => modelFor(provider, { protocol, baseURL: `https://${host}/v1` });
    const { context } = await runOn(undefined, modelAt("issuer.example"));
    const saved = JSON.stringify(context.messages);

    for (const [host, isIssuer] of [
      ["other.example", false],
      ["issuer.example", true],
    ]) {
      const next = provider.requests.length;
      await runOn(new AgentContext(JSON.parse(saved)), modelAt(host));
      assert.equal(JSON.stringify(provider.requests[next].body).includes(signatureOf(protocol)), isIssuer);
    }
  });
}

test("an adapter gets its own native data back, and no other adapter does", async () => {
  const issuer = testModel([{ text: "One", native: { signature: "own" } }, { text: "Three" }]);
  const other = testModel([{ text: "Two" }]);
  const context = new AgentContext();
  for (const model of [issuer, other, issuer]) await runOn(context, model);

  assert.equal(other.requests[0].messages[1].native, undefined);
  assert.deepEqual(issuer.requests[1].messages[1].native, { signature: "own" });
});
