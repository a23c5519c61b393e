// Real React in Chromium rejoins answers that a Durable Object gives in real workerd.

import assert from "node:assert/strict";
import { test } from "node:test";
import { openFixture, openOtherDevice } from "../support/chromium.mjs";
import { callEvent, DONE, deltaEvent, finishEvent, textReply } from "../support/openai.mjs";
import { startProvider } from "../support/provider.mjs";
import { sseResponse } from "../support/sse.mjs";
import { deferred, eventually } from "../support/waiting.mjs";
import { startWorker } from "../support/workerd.mjs";

const PAGE = new URL("fixtures/rejoin.mjs", import.meta.url);
const WORKER = new URL("fixtures/rejoin-worker.mjs", import.meta.url);

const HISTORY = ["user: Hello", "assistant: Hi.", "user: Where is it?"];
const FIRST_STEP = ["assistant: Let me look.", "call_1: Found."];

/** Greets, and then calls a tool. Each later request gets half an answer that names its try, until `finish`. */
async function startModel(t) {
  const finished = deferred();
  const say = (content) => deltaEvent({ content });
  const call = [
    say("Let me look."),
    callEvent({ id: "call_1", name: "look" }),
    finishEvent("tool_calls"),
    DONE,
  ];
  const answer = (attempt) => () =>
    sseResponse([say(`Try ${attempt}:`), finished.promise, say(" in Oslo."), finishEvent("stop"), DONE]);
  const provider = await startProvider(t, [textReply("Hi."), sseResponse(call), answer(1), answer(2)]);
  return { ...provider, finish: finished.resolve };
}

/** Leaves `page` in the middle of the first try. The page's own origin passes requests on, and outlasts a restart. */
async function startAnswer(t, query) {
  const model = await startModel(t);
  const worker = await startWorker(t, WORKER, {
    vars: { BASE_URL: model.baseURL },
    durableObjects: { CONVERSATIONS: "Conversation" },
  });
  const gateway = { origin: worker.origin };

  async function forward(request) {
    const { pathname, search } = new URL(request.url);
    const { method, signal } = request;
    const body = method === "POST" ? await request.text() : undefined;
    const headers = { "content-type": "application/json", "accept-encoding": "identity" };
    const forwarded = fetch(gateway.origin + pathname + search, { method, headers, body, signal });
    return forwarded.catch(() => new Response("The Worker is down.", { status: 502 }));
  }
  const paths = ["/api/chat", "/api/chat/chat/stream", "/api/chat/chat/changes"];
  const page = await openFixture(t, PAGE, {
    routes: Object.fromEntries(paths.map((path) => [path, forward])),
  });
  const open = (search) => openOtherDevice(page, new URL(`/?${search}`, page.url()).href);

  await page.goto(new URL(`/?${query}`, page.url()).href);
  await page.waitForFunction(() => window.say);
  await page.evaluate(() => say("Hello"));
  await shows(page, "ready", HISTORY.slice(0, 2));
  await page.evaluate(() => say("Where is it?"));
  await shows(page, "streaming", [...HISTORY, ...FIRST_STEP, "assistant: Try 1:"]);

  /** Gives the new origin. No request reaches it until `gateway` has it, so it is an alarm that resumes the run. */
  async function restart() {
    const origin = await worker.restart();
    await eventually(() => model.requests.length === 4, "the alarm to resume the run");
    return origin;
  }
  return { page, open, model, gateway, restart };
}

/** Waits for exactly this, and checks that no render on the way showed a part twice. */
async function shows(page, status, lines) {
  const expected = `${status}\n${lines.join("\n")}`;
  let shown;
  async function isShown() {
    shown = await page.locator("pre").evaluate((pre) => `${pre.title}\n${pre.textContent}`);
    return shown === expected;
  }
  await eventually(isShown, "the page").catch(() => assert.equal(shown, expected));
  for (const commit of await page.evaluate(() => commits)) {
    const parts = commit.map((line) => line.replace(/(Try|call_1).*/, "$1"));
    assert.deepEqual(parts, [...new Set(parts)]);
  }
}

for (const [mode, flag] of [
  ["without StrictMode", ""],
  ["under StrictMode", "&strict"],
]) {
  test(`useChat({ resume: true }) picks up a live answer ${mode}`, async (t) => {
    const { page, open, model, gateway, restart } = await startAnswer(t, `load=resume${flag}`);
    const half = (attempt) => [...FIRST_STEP, `assistant: Try ${attempt}:`];
    let device;

    await t.test("after a reload", async () => {
      await page.reload();
      await shows(page, "streaming", half(1));
    });

    await t.test("on a second device, which loads the history too", async () => {
      device = await open(`load=history${flag}`);
      await shows(device, "streaming", [...HISTORY, ...half(1)]);
    });

    for (const [late, url, early] of [
      ["history", /\?id=/, ["streaming", half(1)]],
      ["stream", /\/stream$/, ["ready", [...HISTORY, ...FIRST_STEP]]],
    ]) {
      await t.test(`where the ${late} is the later of the two`, async () => {
        const released = deferred();
        await device.route(url, (route) => released.promise.then(() => route.continue()));
        await device.reload();
        await shows(device, ...early);
        released.resolve();
        await shows(device, "streaming", [...HISTORY, ...half(1)]);
      });
    }

    await t.test("after an alarm has resumed the run", async () => {
      gateway.origin = await restart();
      await Promise.all([page.reload(), device.reload()]);
      await shows(page, "streaming", half(2));
      await shows(device, "streaming", [...HISTORY, ...half(2)]);

      model.finish();
      const whole = [...FIRST_STEP, "assistant: Try 2: in Oslo."];
      await shows(page, "ready", whole);
      await shows(device, "ready", [...HISTORY, ...whole]);
      assert.equal(model.requests.length, 4);
    });
  });
}

test("with syncChat, an open page rejoins a resumed run by itself", async (t) => {
  const { page, open, model, gateway, restart } = await startAnswer(t, "load=sync&strict");
  const device = await open("load=sync&strict");
  await shows(device, "streaming", [...HISTORY, ...FIRST_STEP, "assistant: Try 1:"]);

  gateway.origin = await restart();
  for (const each of [page, device])
    await shows(each, "streaming", [...HISTORY, ...FIRST_STEP, "assistant: Try 2:"]);
  model.finish();
  for (const each of [page, device]) {
    await shows(each, "ready", [...HISTORY, ...FIRST_STEP, "assistant: Try 2: in Oslo."]);
  }
});

test("with syncChat, a page that was cut off gets the finished answer, and its error goes", async (t) => {
  const { page, model, gateway, restart } = await startAnswer(t, "load=sync&strict");
  const origin = await restart();
  await shows(page, "error", [...HISTORY, ...FIRST_STEP, "assistant: Try 1:"]);
  model.finish();
  const history = async () => (await fetch(`${origin}/api/chat?id=chat`)).json();
  await eventually(async () => (await history()).status === "idle", "the run to end");
  gateway.origin = origin;
  await shows(page, "ready", [...HISTORY, ...FIRST_STEP, "assistant: Try 2: in Oslo."]);
});
