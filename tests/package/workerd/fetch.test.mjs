import assert from "node:assert/strict";
import { test } from "node:test";
import { callThenRepeat, deltaEvent, errorReply } from "../support/openai.mjs";
import { startProvider } from "../support/provider.mjs";
import { sseResponse } from "../support/sse.mjs";
import { aborted, never } from "../support/waiting.mjs";
import { startWorker } from "../support/workerd.mjs";

const ECHO = new URL("fixtures/echo.mjs", import.meta.url);

async function askWorker(t, provider, query, options) {
  const { origin } = await startWorker(t, ECHO, { vars: { BASE_URL: provider.baseURL }, ...options });
  const response = await fetch(`${origin}/?${new URLSearchParams({ question: "世界 🌍", ...query })}`);
  return response.json();
}

test("a Worker runs a tool for a model, through the global fetch", async (t) => {
  const provider = await startProvider(t, callThenRepeat("echo"));
  assert.deepEqual(await askWorker(t, provider), { status: "completed", text: "世界 🌍" });
});

test("a Worker can pass its native fetch as an option", async (t) => {
  const provider = await startProvider(t, callThenRepeat("echo"));
  assert.deepEqual(await askWorker(t, provider, { passFetch: true }), {
    status: "completed",
    text: "世界 🌍",
  });
});

test("a Worker from before FinalizationRegistry and Node compatibility runs too", async (t) => {
  const provider = await startProvider(t, callThenRepeat("echo"));
  const result = await askWorker(t, provider, {}, { compatibilityDate: "2024-01-01" });
  assert.deepEqual(result, { status: "completed", text: "世界 🌍" });
});

test("a provider's refusal reaches a Worker as a coded error", async (t) => {
  const provider = await startProvider(t, [errorReply(401, "Incorrect API key")]);
  const { code, status } = await askWorker(t, provider);
  assert.deepEqual({ code, status }, { code: "auth", status: 401 });
});

test("an idle time-out in a Worker closes the connection", async (t) => {
  const provider = await startProvider(t, [sseResponse([deltaEvent({ content: "Hel" }), never()])]);
  assert.equal((await askWorker(t, provider, { idleMs: 50 })).code, "timeout");
  await aborted(provider.requests[0].signal);
});
