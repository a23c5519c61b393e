import assert from "node:assert/strict";
import { talkTo } from "../../../support/endpoint.mjs";
import { readPage } from "../../support/manual.mjs";

const wrangler = JSON.parse(readPage("docs/guides/cloudflare.md").match(/```jsonc\n([^`]+)```/)[1]);
const [{ name: binding, class_name: className }] = wrangler.durable_objects.bindings;

const WORKER = {
  prelude: new URL("../../fixtures/claude-echo.mjs", import.meta.url),
  compatibilityDate: wrangler.compatibility_date,
  durableObjects: { [binding]: className },
  vars: { ANTHROPIC_API_KEY: "secret" },
};

export const EXAMPLES = {
  async "conversationObject<Env>"(example) {
    const { origin } = await example.inWorkerd(WORKER);
    const chat = talkTo("ai-sdk", `${origin}/api/chat`);

    await chat.client().say("Hi");
    const lines = (await chat.reload()).lines();
    assert.deepEqual(lines, ["user: Hi", "assistant: api.anthropic.com got a key of 6 characters"]);
    assert.deepEqual(wrangler.migrations[0].new_sqlite_classes, [className]);
  },

  async stopRun(example) {
    const { origin } = await example.earlier("worker.ts").inWorkerd(WORKER);
    const realFetch = globalThis.fetch;
    const statuses = [];
    async function fetch(path, init) {
      const response = await realFetch(origin + path, init);
      statuses.push(response.status);
    }
    const { stopRun } = await example.inNode({ globals: { fetch } });
    await stopRun("a/b c");

    assert.deepEqual(statuses, [204]);
  },
};
