import assert from "node:assert/strict";
import { test } from "node:test";
import { openFixture } from "../support/chromium.mjs";
import { callThenRepeat, deltaEvent, modelFor } from "../support/openai.mjs";
import { startProvider } from "../support/provider.mjs";
import { sseResponse } from "../support/sse.mjs";
import { aborted, never } from "../support/waiting.mjs";

const LIBRARY = new URL("fixtures/library.mjs", import.meta.url);

const stalledReply = () => sseResponse([deltaEvent({ content: "Hel" }), never()]);

for (const [description, passFetch] of [
  ["the global fetch", false],
  ["a native fetch passed as an option", true],
]) {
  test(`a page runs a tool for a model on another origin, through ${description}`, async (t) => {
    const provider = await startProvider(t, callThenRepeat("shout"));
    const page = await openFixture(t, LIBRARY);
    const text = await page.evaluate(
      async ({ model, passFetch }) => {
        const { Agent, tool } = await import("/main.js");
        const shout = tool({
          name: "shout",
          description: "Shouts",
          parameters: { text: { type: "string", required: true } },
          execute: ({ text }) => text.toUpperCase(),
        });
        const agent = new Agent({ model: passFetch ? { ...model, fetch } : model, tools: [shout] });
        return (await agent.run("hello 世界 🌍").result).text;
      },
      { model: modelFor(provider, { apiKey: "page-key" }), passFetch },
    );

    assert.equal(text, "HELLO 世界 🌍");
    assert.equal(provider.requests[0].headers.authorization, "Bearer page-key");
  });
}

test("text reaches a page while it streams, and an abort closes the connection", async (t) => {
  const provider = await startProvider(t, stalledReply);
  const page = await openFixture(t, LIBRARY);
  const status = await page.evaluate(async (model) => {
    const { Agent } = await import("/main.js");
    const run = new Agent({ model }).run("Hello");
    for await (const event of run) if (event.type === "text_delta") run.abort();
    return (await run.result).status;
  }, modelFor(provider));

  assert.equal(status, "aborted");
  await aborted(provider.requests[0].signal);
});

test("an idle time-out in a page closes the connection", async (t) => {
  const provider = await startProvider(t, stalledReply);
  const page = await openFixture(t, LIBRARY);
  const code = await page.evaluate(async (model) => {
    const { Agent } = await import("/main.js");
    const agent = new Agent({ model, timeouts: { idleMs: 50 }, retry: { attempts: 1 } });
    return agent.run("Hello").result.catch((error) => error.code);
  }, modelFor(provider));

  assert.equal(code, "timeout");
  await aborted(provider.requests[0].signal);
});

test("a page does not follow a provider's redirect, and is told of it", async (t) => {
  const elsewhere = await startProvider(t, []);
  const headers = { location: `${elsewhere.baseURL}/chat/completions` };
  const provider = await startProvider(t, () => new Response(null, { status: 307, headers }));
  const page = await openFixture(t, LIBRARY);
  const message = await page.evaluate(async (model) => {
    const { Agent } = await import("/main.js");
    return new Agent({ model }).run("Hello").result.catch((error) => error.message);
  }, modelFor(provider));

  assert.match(message, /redirect/i);
  assert.deepEqual(elsewhere.requests, []);
});
