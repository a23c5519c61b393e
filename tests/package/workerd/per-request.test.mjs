import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { talkTo } from "../support/endpoint.mjs";
import { callThenRepeat } from "../support/openai.mjs";
import { startProvider } from "../support/provider.mjs";
import { startWorker } from "../support/workerd.mjs";

const FIXTURE = new URL("fixtures/per-request.mjs", import.meta.url);

for (const route of ["direct", "object"]) {
  test(`${route}: agents that are made for each request share their model's limit`, async (t) => {
    const reply = callThenRepeat("echo");
    let [open, mostOpen] = [0, 0];
    const { baseURL } = await startProvider(t, async (request) => {
      mostOpen = Math.max(mostOpen, ++open);
      // Gives other requests the time to overlap, if they can.
      await delay(50);
      open--;
      return reply(request);
    });
    const options = { vars: { BASE_URL: baseURL }, durableObjects: { Conversation: "Conversation" } };
    const { origin, log } = await startWorker(t, FIXTURE, options);
    const users = [..."abcdef"].map((id) => talkTo("ai-sdk", `${origin}/${route}`).client({ id }));
    await Promise.all(users.map((user) => user.say("Go")));

    assert.ok(mostOpen <= 2, `${mostOpen} requests were open at once`);
    assert.deepEqual(
      users.map((user) => user.lines().at(-1)),
      [..."ABCDEF"].map((id) => `assistant: ${id}`),
    );
    assert.equal(users[0].messages().at(-1).metadata.usage.input, 20);
    assert.equal(log(), "");
  });
}
