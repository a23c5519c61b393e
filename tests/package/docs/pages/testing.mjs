import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { Agent } from "agentfold";
import { recordFetch } from "agentfold/testing";
import { textReply } from "../../support/openai.mjs";
import { stubProvider } from "../../support/provider.mjs";
import { simpleTool } from "../../support/tools.mjs";
import { apiKey } from "../support/given.mjs";

const model = { protocol: "openai-compat", model: "mock" };

const fjordProvider = () => stubProvider([textReply("Sognefjord.")]);

export const EXAMPLES = {
  async "testModel(["(example) {
    const weather = simpleTool("weather", () => "Rain");
    const { text } = await example.inNode({ given: { weather }, read: ["text"] });
    assert.equal(text, "Take a coat.");
  },

  async "recordFetch()"(example) {
    await example.inNode({ given: { Agent, model, apiKey, fetch: fjordProvider().fetch } });

    const saved = await readFile(join(example.directory, "fjord.json"), "utf8");
    assert.match(JSON.parse(saved).exchanges[0].response.body, /Sognefjord/);
    assert.ok(!saved.includes(apiKey));
  },

  async "replayFetch("(example) {
    const fetch = recordFetch(fjordProvider().fetch);
    await new Agent({ model: { ...model, apiKey, fetch } }).run("Name a fjord.").result;
    const files = { "fjord.json": JSON.stringify(fetch.recording) };
    const { text } = await example.inNode({ given: { Agent, model }, files, read: ["text"] });

    assert.equal(text, "Sognefjord.");
  },
};
