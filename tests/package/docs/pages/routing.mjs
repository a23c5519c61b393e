import assert from "node:assert/strict";
import { Agent, ModelRegistry } from "agentfold";
import { callBlock, claudeReply } from "../../support/ai-sdk.mjs";
import { textReply } from "../../support/openai.mjs";
import { stubProvider } from "../../support/provider.mjs";
import { apiKey } from "../support/given.mjs";

const LOCAL_URL = "http://local.test/v1";

function claudeCalls(name, args, usage) {
  return claudeReply([callBlock("call_1", name, JSON.stringify(args))], { reason: "tool_use", usage });
}

export const EXAMPLES = {
  async "Where does Ada live"(example) {
    const { fetch, requests } = stubProvider([
      claudeCalls("customer", { name: "Ada" }),
      textReply("In London."),
    ]);
    const given = { fetch, apiKey, baseURL: LOCAL_URL, lookUp: (name) => `${name}: London` };
    const { text } = await example.inNode({ given, read: ["text"] });

    assert.equal(text, "In London.");
    const hosts = requests.map(({ url }) => new URL(url).host);
    assert.deepEqual(hosts, ["api.anthropic.com", "local.test"]);
    assert.equal(requests[1].body.messages.at(-1).content, "Ada: London");
  },

  async "budget: {"(example) {
    const { fetch } = stubProvider([claudeCalls("search", {}, { input_tokens: 100_000 })]);
    const given = { Agent, apiKey, fetch };
    const { status, usage } = await example.inNode({ given, read: ["status", "usage"] });

    assert.equal(status, "budget_exceeded");
    assert.equal(usage.cost.toFixed(6), "0.300075");
  },

  async "models.warmup()"(example) {
    const { fetch } = stubProvider([Response.json({ data: [] })]);
    const models = new ModelRegistry().register({
      id: "cloud",
      protocol: "anthropic",
      model: "claude",
      fetch,
    });
    const { reports } = await example.inNode({ given: { models }, read: ["reports"] });

    assert.deepEqual(reports, [{ id: "cloud", ok: true, ms: Number(reports[0].ms) }]);
  },
};
