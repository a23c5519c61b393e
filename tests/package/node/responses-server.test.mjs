// There is no recording of a socket or of a cancellation, so the official client checks the server that stands in.

import assert from "node:assert/strict";
import { test } from "node:test";
import OpenAI from "openai";
import { ResponsesWS } from "openai/resources/responses/ws";
import { calls, midway, says } from "../support/responses.mjs";
import { startResponses } from "../support/responses-server.mjs";
import { deferred, never } from "../support/waiting.mjs";

const QUESTION = { role: "user", content: "Hi" };

test("the official client continues a response on the server's socket", async (t) => {
  const server = await startResponses(t, [calls("ping"), says("Done")]);
  const socket = new ResponsesWS(new OpenAI({ baseURL: server.baseURL, apiKey: "secret" }));
  t.after(() => socket.close());
  const ask = (request, answer) => {
    socket.send({ type: "response.create", model: "mock", store: false, ...request });
    return new Promise((resolve) => socket.once(answer, resolve));
  };

  const { response } = await ask({ input: [QUESTION] }, "response.completed");
  const result = { type: "function_call_output", call_id: response.output[0].call_id, output: "pong" };
  await ask({ previous_response_id: response.id, input: [result] }, "response.completed");
  const refusal = await ask({ previous_response_id: response.id, input: [result] }, "error");

  assert.deepEqual(server.requests[1].input, [QUESTION, ...response.output, result]);
  assert.equal(refusal.error.error.code, "previous_response_not_found");
  assert.equal(server.sockets[0].url, "/v1/responses");
  assert.equal(server.sockets[0].headers.authorization, "Bearer secret");
});

test("the official client rejoins, retrieves and cancels the server's background responses", async (t) => {
  const rest = deferred();
  const server = await startResponses(t, [
    midway(says("Hel", "lo"), rest.promise),
    midway(says("No"), never()),
  ]);
  const { responses } = new OpenAI({ baseURL: server.baseURL, apiKey: "secret" });
  const request = { model: "mock", input: [QUESTION], background: true };

  const seen = [];
  for await (const event of await responses.create({ ...request, stream: true })) {
    if (seen.push(event) && event.delta) break;
  }
  const { id } = seen[0].response;
  const rejoined = await responses.retrieve(id, {
    stream: true,
    starting_after: seen.at(-1).sequence_number,
  });
  rest.resolve();
  for await (const event of rejoined) seen.push(event);

  assert.deepEqual(
    seen.flatMap(({ delta }) => delta ?? []),
    ["Hel", "lo"],
  );
  assert.equal((await responses.retrieve(id)).output_text, "Hello");
  const second = await responses.create(request);
  assert.equal((await responses.cancel(second.id)).status, "cancelled");
});
