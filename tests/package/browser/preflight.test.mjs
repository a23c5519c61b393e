import assert from "node:assert/strict";
import { test } from "node:test";
import { REPLY_IN } from "../node/fixtures/protocols.mjs";
import { openFixture } from "../support/chromium.mjs";
import { serve } from "../support/server.mjs";

const LIBRARY = new URL("fixtures/library.mjs", import.meta.url);

const HEADERS = {
  "openai-responses": "authorization,content-type",
  anthropic: "anthropic-dangerous-direct-browser-access,anthropic-version,content-type,x-api-key",
  gemini: "content-type,x-goog-api-key",
};

/** Lets pages in with the protocol's headers and no others, and keeps what each preflight asked for. */
async function startStrictProvider(t, protocol) {
  const preflights = [];
  const origin = await serve(t, (request) => {
    const isPreflight = request.method === "OPTIONS";
    if (isPreflight) preflights.push(request.headers.get("access-control-request-headers"));
    const response = isPreflight
      ? new Response(null, { status: 204 })
      : REPLY_IN[protocol]({ text: "Hello" });
    response.headers.set("access-control-allow-origin", "*");
    response.headers.set("access-control-allow-headers", HEADERS[protocol]);
    return response;
  });
  return { baseURL: `${origin}/v1`, preflights };
}

function ask(page, model) {
  return page.evaluate(async (model) => {
    const { Agent } = await import("/main.js");
    const { result } = new Agent({ model, retry: { attempts: 1 } }).run("Hi");
    return result.then(
      ({ text }) => ({ text }),
      ({ code }) => ({ code }),
    );
  }, model);
}

for (const [protocol, headers] of Object.entries(HEADERS)) {
  test(`${protocol} passes a preflight with only the headers that it needs`, async (t) => {
    const { baseURL, preflights } = await startStrictProvider(t, protocol);
    const page = await openFixture(t, LIBRARY);

    assert.deepEqual(await ask(page, { protocol, baseURL, model: "mock", apiKey: "key" }), { text: "Hello" });
    assert.deepEqual(preflights, [headers]);
  });
}

test("a header that the server does not allow fails as the network does", async (t) => {
  const { baseURL } = await startStrictProvider(t, "gemini");
  const page = await openFixture(t, LIBRARY);
  const model = { protocol: "gemini", baseURL, model: "mock", headers: { "x-extra": "1" } };

  assert.deepEqual(await ask(page, model), { code: "network" });
});
