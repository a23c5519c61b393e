import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { Agent } from "agentfold";
import { recordFetch } from "agentfold/testing";
import { stubProvider } from "../../../support/provider.mjs";
import { API_KEY, claudeSays } from "../../support/given.mjs";

export const EXAMPLES = {
  async "Take a coat."(example) {
    const { text } = await example.inNode({ read: ["text"] });
    assert.equal(text, "Take a coat.");
  },

  async providerStatus(example) {
    const { printed } = await example.inNode();
    assert.match(printed, /^step_start\nprovider_tool\ntext_delta\nsource\nfile\nmessage\n/);
  },

  async "recordFetch()"(example) {
    const { directory } = await example.inNode({ replies: [claudeSays("Sognefjord.")] });

    const saved = await readFile(join(directory, "fjord.json"), "utf8");
    assert.match(JSON.parse(saved).exchanges[0].response.body, /Sognefjord/);
    assert.ok(!saved.includes(API_KEY));
  },

  async "replayFetch("(example) {
    const fetch = recordFetch(stubProvider([claudeSays("Sognefjord.")]).fetch);
    const model = { protocol: "anthropic", model: "claude-sonnet-5-6", apiKey: API_KEY, fetch };
    await new Agent({ model }).run("Name a fjord.").result;
    const { printed } = await example.inNode({ files: { "fjord.json": JSON.stringify(fetch.recording) } });

    assert.equal(printed, "Sognefjord.\n");
  },
};
