import assert from "node:assert/strict";
import { once } from "node:events";
import { request as httpRequest } from "node:http";
import { test } from "node:test";
import { callThenRepeat } from "../support/openai.mjs";
import { startProvider } from "../support/provider.mjs";
import { aborted, deferred, within } from "../support/waiting.mjs";
import { startWorker } from "../support/workerd.mjs";

const OVERLAP = new URL("fixtures/overlap.mjs", import.meta.url);
const NAMES = Array.from({ length: 100 }, (_, index) => `caller-${index}`);

const answerTo = (name) => [name, name, name].join();

/** A Worker whose provider holds every reply until `release`. `allWaiting` resolves at the hundredth request. */
async function startHeldWorker(t, flags = []) {
  const [allWaiting, released] = [deferred(), deferred()];
  const reply = callThenRepeat("echo");
  const provider = await startProvider(t, async (request) => {
    if (provider.requests.length === NAMES.length) allWaiting.resolve();
    await released.promise;
    return reply(request);
  });
  const worker = await startWorker(t, OVERLAP, { vars: { BASE_URL: provider.baseURL }, flags });

  const urlFor = (name, query) => `${worker.origin}/?${new URLSearchParams({ name, ...query })}`;

  return {
    urlFor,
    ask: async (name, query) => (await fetch(urlFor(name, query), { method: "POST", body: name })).text(),
    log: worker.log,
    requestOf: (name) => provider.requests.find(({ body }) => body.messages[0].content === name),
    allWaiting: within(allWaiting.promise, "all the requests to overlap"),
    release: released.resolve,
  };
}

test("100 overlapping requests succeed, each with its own I/O and AsyncLocalStorage value", async (t) => {
  const { ask, log, allWaiting, release } = await startHeldWorker(t);
  const answers = Promise.all(NAMES.map((name) => ask(name)));
  await allWaiting;
  release();

  assert.deepEqual(await answers, NAMES.map(answerTo));
  assert.equal(log(), "");
});

for (const [description, flags, query] of [
  ["workerd drops without notice", [], {}],
  ["aborts its run by its signal", ["enable_request_signal"], { passSignal: true }],
]) {
  test(`of 100 overlapping requests, a cancelled one that ${description} harms no other`, async (t) => {
    const { ask, urlFor, requestOf, allWaiting, release } = await startHeldWorker(t, flags);
    const [victim, ...others] = NAMES;
    const cancelled = httpRequest(urlFor(victim, query)).end();
    const answers = Promise.all(others.map((name) => ask(name, query)));
    await allWaiting;

    // workerd notices a reset at once, but an orderly close only when it next writes.
    cancelled.socket.resetAndDestroy();
    await once(cancelled, "error");
    await aborted(requestOf(victim).signal);
    release();

    assert.deepEqual(await answers, others.map(answerTo));
    assert.equal(await ask("latecomer", query), answerTo("latecomer"));
  });
}
