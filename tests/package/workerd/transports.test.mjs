import assert from "node:assert/strict";
import { test } from "node:test";
import { talkTo } from "../support/endpoint.mjs";
import { skip } from "../support/outside-data.mjs";
import { echoes, midway, recordedReply, says } from "../support/responses.mjs";
import { BREAK, startResponses } from "../support/responses-server.mjs";
import { deferred, eventually, never, within } from "../support/waiting.mjs";
import { startWorker } from "../support/workerd.mjs";

const FIXTURE = new URL("fixtures/transports.mjs", import.meta.url);

async function start(t, replies, intercept) {
  const server = await startResponses(t, replies, intercept);
  const options = { vars: { BASE_URL: server.baseURL }, durableObjects: { Conversation: "Conversation" } };
  const worker = await startWorker(t, FIXTURE, options);
  const ask = async (path) => (await fetch(worker.origin + path)).json();
  return { ...worker, server, ask };
}

test("each of a Worker's requests has a socket of its own, with the key in a header", async (t) => {
  const { server, ask } = await start(t, echoes);
  const results = await Promise.all(["one", "two"].map((question) => ask(`/socket?question=${question}`)));
  results.push(await ask("/socket?question=three"));

  assert.deepEqual(
    results.map(({ text }) => text),
    ["one", "two", "three"],
  );
  assert.deepEqual(
    server.sockets.map(({ headers }) => headers.authorization),
    Array(3).fill("Bearer secret"),
  );
  assert.equal(server.requests.filter(({ body }) => body.previous_response_id).length, 3);
  await within(Promise.all(server.sockets.map(({ closed }) => closed)), "the sockets to close");
});

test("a Worker reads a recorded reply over a socket and in the background", { skip }, async (t) => {
  const { events, expected } = recordedReply("stateless-reasoning-tool-stream-2");
  const { ask } = await start(t, [events, midway(events, BREAK)]);

  assert.equal((await ask("/socket?question=Go")).text, expected.text);
  assert.equal((await ask("/polling?question=Go")).text, expected.text);
});

test("a refusal, a redirect and a broken socket reach a Worker as coded errors", async (t) => {
  const refusals = [{ status: 401 }, { status: 307, headers: { location: "/v1/moved" } }];
  const { server, ask } = await start(t, [midway(says("Hel", "lo"), BREAK)], () => refusals.shift());

  assert.equal((await ask("/socket?question=Go")).code, "auth");
  assert.match((await ask("/socket?question=Go")).message, /redirect/);
  assert.deepEqual(server.sockets, []);
  assert.equal((await ask("/socket?question=Go")).code, "network");
});

test("a Worker that answers right after an abort has cancelled the response", async (t) => {
  const { server, ask } = await start(t, [midway(says("Hel", "lo"), never())]);
  assert.equal((await ask("/polling?question=Go&aborts")).status, "aborted");
  assert.deepEqual(server.statuses, ["cancelled"]);
});

test("an evicted Durable Object resumes its response, and a stop cancels the next", async (t) => {
  const rest = deferred();
  const replies = [midway(says("Hel", "lo"), rest.promise), midway(says("Never"), never())];
  const { server, origin, restart } = await start(t, replies);
  await talkTo("ai-sdk", `${origin}/chat`).ask("Greet");
  // What an object sends waits for its writes, so the id is stored by now.
  await eventually(() => server.log.some((line) => line.startsWith("GET")), "a look at the status");

  const chat = talkTo("ai-sdk", `${await restart()}/chat`);
  const rejoined = await chat.call("GET", "/chat/stream");
  rest.resolve();
  await rejoined.text();
  assert.deepEqual((await chat.reload()).lines(), ["user: Greet", "assistant: Hello"]);
  assert.equal(server.requests.length, 1);

  await chat.ask("More");
  await eventually(() => server.requests.length === 2, "the second request");
  await chat.call("POST", "/chat/stop");
  assert.deepEqual(server.statuses, ["completed", "cancelled"]);
});
