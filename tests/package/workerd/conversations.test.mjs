import assert from "node:assert/strict";
import { test } from "node:test";
import { PROTOCOLS } from "../support/chat-clients.mjs";
import { refusalOf, talkTo } from "../support/endpoint.mjs";
import { callReply, errorReply, textReply } from "../support/openai.mjs";
import { startProvider } from "../support/provider.mjs";
import { serve } from "../support/server.mjs";
import { aborted, deferred, eventually, never, within } from "../support/waiting.mjs";
import { startWorker } from "../support/workerd.mjs";

const FIXTURE = new URL("fixtures/conversations.mjs", import.meta.url);

/** Calls the tool that a question starts with, and then repeats its result. */
function obey({ body }) {
  const { role, content } = body.messages.at(-1);
  if (role === "tool") return content === "Fail." ? errorReply(400, "org-17 is barred") : textReply(content);
  const [name, text] = content.split(" ");
  return callReply({ id: `call_${body.messages.length}`, name, args: { text } });
}

/** `answer(call, request)` gives each tool's result. */
async function start(t, answer = ({ owner, text }) => `${owner}/${text}`, objectClass = "Watchful") {
  const calls = [];
  const service = await serve(t, async (request) => {
    const call = Object.fromEntries(new URL(request.url).searchParams);
    calls.push(call);
    return new Response(await answer(call, request));
  });
  const { baseURL, requests } = await startProvider(t, obey);
  const vars = { BASE_URL: baseURL, SERVICE: service };
  const worker = await startWorker(t, FIXTURE, {
    vars,
    durableObjects: { Conversation: objectClass },
  });
  return { ...worker, calls, requests, chat: talkTo("ai-sdk", `${worker.origin}/ai-sdk`) };
}

function whenIdle({ history }) {
  const read = () => history().then((shown) => shown.status === "idle" && shown);
  return eventually(read, "the run to end");
}

for (const protocol of Object.keys(PROTOCOLS)) {
  test(`${protocol}: a payment that is approved after a restart is sent once, for its owner alone`, async (t) => {
    const { origin, restart, calls } = await start(t);
    await talkTo(protocol, `${origin}/${protocol}`).client({ owner: "Zoë 李" }).say("pay rent");

    const { reload, history, client } = talkTo(protocol, `${await restart()}/${protocol}`);
    const thief = client({ owner: "mallory", ...(await history("chat", "Zoë 李")) });
    await thief.decide(true);
    assert.match(thief.errors[0], /invalid_input/);
    const tabs = [await reload("chat", "Zoë 李"), await reload("chat", "Zoë 李")];
    await Promise.all(tabs.map((tab) => tab.decide(true)));

    assert.deepEqual(calls, [{ tool: "pay", text: "rent", owner: "Zoë 李", callId: "call_1" }]);
    assert.equal(tabs.flatMap((tab) => tab.errors).length, 1);
    assert.equal((await reload("chat", "Zoë 李")).lines().at(-1), "assistant: Zoë 李/rent");
  });
}

test("a run outlives its client and several alarms, refuses a second request, and can be read later", async (t) => {
  const [started, finished] = [deferred(), deferred()];
  const { chat, calls } = await start(t, () => started.resolve() ?? finished.promise);
  const hangUp = new AbortController();
  await chat.ask("send mail", { signal: hangUp.signal });
  await started.promise;
  hangUp.abort();

  assert.equal((await refusalOf(await chat.ask("send more"))).code, "context_busy");
  // Lets alarms come. Were one to take the run for a crashed one, its result would be lost.
  await new Promise((resolve) => setTimeout(resolve, 600));
  assert.equal((await chat.history()).status, "running");
  finished.resolve("Sent.");
  await whenIdle(chat);
  assert.equal((await chat.reload()).lines().at(-1), "assistant: Sent.");
  assert.equal(calls.length, 1);
});

for (const [tool, runs, ending] of [
  ["read", 2, /^assistant: alice\/x$/],
  ["send", 1, /^assistant: .*unknown/],
]) {
  test(`killed in the middle of "${tool}", workerd resumes by its alarm, with no request`, async (t) => {
    const started = deferred();
    const answer = ({ owner, text }) => (calls.length === 1 ? never(started.resolve()) : `${owner}/${text}`);
    const { chat, calls, requests, restart } = await start(t, answer);
    const response = await chat.ask(`${tool} x`);
    await started.promise;
    await response.body.cancel();
    const restarted = talkTo("ai-sdk", `${await restart()}/ai-sdk`);

    await eventually(() => requests.length === 2, "the alarm to resume the run");
    await whenIdle(restarted);
    assert.match((await restarted.reload()).lines().at(-1), ending);
    assert.deepEqual(calls, Array(runs).fill({ tool, text: "x", owner: "alice", callId: "call_1" }));
  });
}

function stop(origin, id, owner = "alice") {
  const headers = { owner, "content-type": "application/json" };
  return fetch(`${origin}/ai-sdk/${encodeURIComponent(id)}/stop`, { method: "POST", headers });
}

test("its owner can stop a run, and the next message finds the conversation free", async (t) => {
  const started = deferred();
  const answer = ({ text }, request) => (text === "slow" ? never(started.resolve(request.signal)) : text);
  const { origin, chat } = await start(t, answer);
  const id = "a/b ü";
  const user = chat.client({ id });
  const saying = user.say("send slow");
  const signal = await within(started.promise, "the tool to start");
  assert.equal((await stop(origin, id, "mallory")).status, 204);
  assert.equal((await chat.history(id)).status, "running");

  assert.equal((await stop(origin, id)).status, 204);
  assert.equal((await chat.history(id)).status, "idle");
  await Promise.all([saying, aborted(signal)]);
  await user.say("send quick");
  assert.deepEqual([user.errors, user.lines().at(-1)], [[], "assistant: quick"]);
});

test("a stop keeps the alarm from resuming a run that was cut", async (t) => {
  const { origin } = await start(t, undefined, "Sample");
  const alarmAfter = async (action) => (await fetch(`${origin}/sample?do=${action}`)).json();
  assert.notEqual(await alarmAfter("fill"), null);
  assert.equal((await stop(origin, "rent")).status, 204);
  assert.equal(await alarmAfter("nothing"), null);
});

test("an object in layout 1 is found by its name, shown, and resumed for its owner", async (t) => {
  const { origin, chat, calls } = await start(t, undefined, "Sample");
  await fetch(`${origin}/sample?do=fill`);
  const { status, error } = await chat.history("rent");
  assert.deepEqual([status, error.code], ["interrupted", "store"]);

  await fetch(`${origin}/sample?do=wake`);
  await whenIdle({ history: () => chat.history("rent") });
  assert.deepEqual(calls, [{ tool: "read", text: "lease", owner: "alice", callId: "call_1" }]);
});

test("a failure that nobody heard is in the GET, until the next run", async (t) => {
  const { chat, log } = await start(t, ({ text }) => text);
  await (await chat.ask("send Fail.")).body.cancel();
  const { error } = await eventually(
    () => chat.history().then((shown) => shown.error && shown),
    "the failure",
  );
  assert.deepEqual(error, { code: "bad_request", message: "the model's provider refused the request" });
  await eventually(() => log().includes("org-17"), "the log to have the provider's words");

  await (await chat.ask("send Fine.")).text();
  assert.equal((await chat.history()).error, undefined);
});

test("200 conversations are in a tool at once, and nothing is mixed or lost", async (t) => {
  const everyoneIsIn = deferred();
  async function answer({ owner, text }) {
    if (calls.length === 200) everyoneIsIn.resolve();
    await everyoneIsIn.promise;
    return `${owner}/${text}`;
  }
  const { chat, calls } = await start(t, answer, "Conversation");
  const pairs = Array.from({ length: 200 }, (_, index) => ({
    owner: `owner${index % 20}`,
    id: `id${Math.floor(index / 20)}`,
  }));

  async function converse({ owner, id }) {
    const user = chat.client({ owner, id });
    const texts = [`${id}-first`, `${id}-second`];
    for (const text of texts) await user.say(`send ${text}`);
    const expected = texts.flatMap((text) => [
      `user: send ${text}`,
      `send {"text":"${text}"} = ${owner}/${text}`,
      `assistant: ${owner}/${text}`,
    ]);
    assert.deepEqual([user.errors, user.lines()], [[], expected]);
    assert.deepEqual((await chat.reload(id, owner)).lines(), expected);
  }
  await Promise.all(pairs.map(converse));
  assert.equal(calls.length, 400);
});

test("the route checks the caller, passes on its scope, and ignores a header that names another", async (t) => {
  const { origin, chat, calls, log } = await start(t);
  const send = (headers) =>
    chat.ask("send x", { headers: { "content-type": "application/json", ...headers } });
  assert.equal((await send({})).status, 401);
  assert.equal((await chat.post({ id: "chat" })).status, 400);
  assert.match(await (await send({ owner: "hr", scope: "hr" })).text(), /scope_violation/);

  await (await send({ owner: "mallory", "agentfold-envelope": '{"owner":"alice"}' })).text();
  assert.deepEqual(
    calls.map(({ owner }) => owner),
    ["mallory"],
  );

  const deep = await chat.ask("send x", { body: "[".repeat(100_000) });
  assert.deepEqual([deep.status, (await refusalOf(deep)).code], [413, "limit_exceeded"]);

  const unbound = await talkTo("ai-sdk", `${origin}/unbound`).ask("send x");
  assert.equal((await refusalOf(unbound)).code, "invalid_config");
  await eventually(() => log().includes("namespace must be"), "the log to name the cause");
});

test("createHandler aborts its run when the client hangs up, and the conversation goes on", async (t) => {
  const started = deferred();
  const answer = ({ text }, request) => (text === "slow" ? never(started.resolve(request.signal)) : text);
  const { origin } = await start(t, answer);
  const chat = talkTo("ai-sdk", `${origin}/direct`);
  const hangUp = new AbortController();
  await chat.ask("send slow", { signal: hangUp.signal });
  const signal = await within(started.promise, "the tool to start");
  hangUp.abort();
  await aborted(signal);
  await whenIdle(chat);

  const user = await chat.reload();
  await user.say("send quick");
  assert.match(user.lines().join("\n"), /unknown.*\nuser: send quick\n.*\nassistant: quick$/);
});
