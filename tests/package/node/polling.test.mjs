import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent, AgentContext } from "agentfold";
import { fileStore } from "agentfold/stores/file";
import { polling } from "agentfold/transports";
import { temporaryDirectory } from "../support/directory.mjs";
import { collect, collectFailure, deltasOf, ofType } from "../support/events.mjs";
import { recordedExchanges, skip } from "../support/outside-data.mjs";
import { runProgram } from "../support/program.mjs";
import { startProvider } from "../support/provider.mjs";
import { fails, isCancelled, midway, queued, says } from "../support/responses.mjs";
import { BREAK, startResponses } from "../support/responses-server.mjs";
import { sseEvent, sseResponse } from "../support/sse.mjs";
import { simpleTool } from "../support/tools.mjs";
import { deferred, eventually, never } from "../support/waiting.mjs";

const KEY = "sk-test-0123456789abcdefghijklmnop";

function modelFor({ baseURL }, options) {
  const transport = polling({ intervalMs: 2 });
  return { protocol: "openai-responses", model: "mock", baseURL, apiKey: KEY, transport, ...options };
}

function agentFor(server, { model, ...options } = {}) {
  return new Agent({ model: modelFor(server, model), retry: { initialMs: 0 }, ...options });
}

function untilLogged(server, pattern) {
  const isLogged = () => server.log.some((line) => pattern.test(line));
  return eventually(isLogged, `a request like ${pattern}`);
}

test("the recorded polls give a call and then the answer", { skip }, async (t) => {
  const exchanges = recordedExchanges("responses-background-with-tool");
  const provider = await startProvider(
    t,
    exchanges.map(({ body }) => new Response(body)),
  );
  const tools = [simpleTool("get_weather", ({ city }) => `Sunny and 72F in ${city}`)];
  const { text } = await agentFor(provider, { model: { stream: false }, tools }).run("Weather?").result;

  assert.equal(text, "The weather in Paris is currently sunny with a temperature of 72°F.");
  const routeOf = ({ method, url }) => `${method} ${new URL(url).pathname}`;
  assert.deepEqual(provider.requests.map(routeOf), exchanges.map(routeOf));
  const { background, input } = provider.requests[2].body;
  assert.deepEqual([background, input.slice(1)], [true, exchanges[2].request.input.slice(1)]);
});

test("the recorded stream is rejoined where it broke", { skip }, async (t) => {
  const [created, rejoined] = recordedExchanges("responses-background-rejoined");
  const firstEvent = created.body.slice(0, created.body.indexOf("\n\n") + 2);
  const provider = await startProvider(t, [sseResponse([firstEvent]), sseResponse([rejoined.body])]);
  const model = { transport: polling({ intervalMs: 200 }) };
  const { text } = await agentFor(provider, { model }).run("What is 2 + 2?").result;

  assert.equal(text, "2 + 2 equals 4.");
  const [asked, recorded] = [new URL(provider.requests[1].url), new URL(rejoined.url)];
  assert.equal(asked.pathname, recorded.pathname);
  assert.deepEqual(Object.fromEntries(asked.searchParams), Object.fromEntries(recorded.searchParams));
});

test("a stream that breaks within a text goes on with no retry, and keeps the URL's query", async (t) => {
  const reply = midway(says("Hel", "lo"), BREAK);
  const server = await startResponses(t, [reply]);
  const model = { baseURL: `${server.baseURL}/?api-version=preview` };
  const events = await collect(agentFor(server, { model }).run("Go"));

  const { id } = reply[0].response;
  assert.deepEqual(deltasOf(events), ["Hel", "lo"]);
  assert.deepEqual(ofType(events, "retry"), []);
  assert.deepEqual(ofType(events, "step_end")[0].response, { id, model: "mock", requestId: "req_1" });
  assert.equal(server.log[0], "POST /v1/responses?api-version=preview");
  assert.ok(server.log.includes(`GET /v1/responses/${id}?api-version=preview&stream=true&starting_after=3`));
  assert.ok(!server.log.some((line) => line.includes("cancel")));
});

test("a reply that can no longer be streamed is polled, and no text is lost or repeated", async (t) => {
  const refuseStreams = ({ url }) => url.includes("stream=true") && { status: 400 };
  const replies = [queued(says("Hel", "lo"), BREAK), midway(says("Hel", "lo"), BREAK)];
  const server = await startResponses(t, replies, refuseStreams);

  for (const retries of [0, 1]) {
    const run = agentFor(server).run("Go");
    assert.equal(ofType(await collect(run), "retry").length, retries);
    assert.equal((await run.result).text, "Hello");
  }
  assert.equal(server.requests.length, 2);
});

function streamOf(events) {
  return sseResponse(events.map((event) => sseEvent(event, event.type)));
}

/**
 * Serves one response, whose first stream has only `streamed`. It completes after more polls than a run has attempts.
 * `rejoin` answers each later request for a stream, and is given the response as it then is.
 */
function startSlowResponse(t, reply, streamed, rejoin) {
  let polls = 0;
  return startProvider(t, ({ method, url }) => {
    if (method === "POST") return streamOf(streamed);
    const { response } = ++polls > 12 ? reply.at(-1) : reply[0];
    return url.includes("stream=true") ? rejoin(response) : Response.json(response);
  });
}

function postsTo({ requests }) {
  return requests.filter(({ method }) => method === "POST").map(({ url }) => new URL(url).pathname);
}

const HELLO = says("Hel", "lo");
const UNTIL_HEL = HELLO.slice(0, 4);
const UNNUMBERED = UNTIL_HEL.map((event) => ({ ...event, sequence_number: undefined }));
const TOO_OLD = { type: "error", error: { type: "invalid_request_error", message: "Too old to stream" } };

const LOST_STREAMS = {
  "has no sequence numbers": [UNNUMBERED, () => streamOf(UNNUMBERED)],
  "is refused": [UNTIL_HEL, () => Response.json(TOO_OLD, { status: 400 })],
  "is refused by an event": [UNTIL_HEL, () => streamOf([TOO_OLD])],
  "keeps failing": [UNTIL_HEL, () => new Response("Down", { status: 500 })],
  "is answered with the whole response": [UNTIL_HEL, (response) => Response.json(response)],
};

for (const [what, [streamed, rejoin]] of Object.entries(LOST_STREAMS)) {
  test(`if a stream broke within a text and ${what}, one retry reads the finished response`, async (t) => {
    const provider = await startSlowResponse(t, HELLO, streamed, rejoin);
    const run = agentFor(provider).run("Go");

    assert.equal(ofType(await collect(run), "retry").length, 1);
    assert.equal((await run.result).text, "Hello");
    assert.deepEqual(postsTo(provider), ["/v1/responses"]);
  });
}

test("after an error event, a response that is still running is rejoined", async (t) => {
  const reset = { type: "error", error: { type: "server_error", message: "Connection reset" } };
  const provider = await startSlowResponse(t, HELLO, [...UNTIL_HEL, reset], () => streamOf(HELLO));

  assert.deepEqual(deltasOf(await collect(agentFor(provider).run("Go"))), ["Hel", "lo"]);
  assert.deepEqual(postsTo(provider), ["/v1/responses"]);
});

test("an error event fails the reply if the response has failed, or has no status", async (t) => {
  const [created, { response }] = fails("insufficient_quota", "No credit");
  for (const status of [Response.json(response), new Response("Not found", { status: 404 })]) {
    const provider = await startProvider(t, [
      streamOf([created, { type: "error", ...response.error }]),
      status,
    ]);
    await assert.rejects(agentFor(provider).run("Go").result, { code: "quota", message: /No credit/ });
  }
});

test("a stream that ends with a cancellation is replaced by a new response", async (t) => {
  const provider = await startProvider(t, [streamOf(isCancelled()), streamOf(HELLO)]);
  const [{ error }] = ofType(await collect(agentFor(provider).run("Go")), "retry");

  assert.match(error.message, /cancelled/);
  assert.deepEqual(postsTo(provider), ["/v1/responses", "/v1/responses"]);
});

test("a response is polled until its status is known to be final", async (t) => {
  const { response } = HELLO.at(-1);
  const waiting = ["pending", undefined].map((status) => ({ ...response, status, output: [] }));
  const provider = await startProvider(
    t,
    [...waiting, response].map((body) => Response.json(body)),
  );

  assert.equal((await agentFor(provider, { model: { stream: false } }).run("Go").result).text, "Hello");
});

test("a poll waits for as long as the provider asks, in either header", async (t) => {
  const inAnHour = new Date(Date.now() + 3_600_000).toUTCString();
  for (const headers of [{ "retry-after-ms": 3_600_000 }, { "retry-after": inAnHour }]) {
    const limits = [{ status: 429, headers }];
    const server = await startResponses(t, [says("Hello")], ({ method }) => method === "GET" && limits.pop());
    const options = { model: { stream: false }, timeouts: { idleMs: 300 }, retry: { attempts: 1 } };

    // A second poll would have found the reply.
    await assert.rejects(agentFor(server, options).run("Go").result, { code: "timeout" });
  }
});

test("a connection that has died in silence is replaced", async (t) => {
  const reply = says("Hello");
  const sse = (events) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`);
  const provider = await startProvider(t, ({ method, url }) => {
    if (method === "POST") return sseResponse([...sse(reply.slice(0, 4)), never()]);
    // This server ignores `starting_after`.
    return url.includes("stream=true") ? sseResponse(sse(reply)) : Response.json(reply.at(-1).response);
  });
  assert.deepEqual(deltasOf(await collect(agentFor(provider).run("Go"))), ["Hello"]);
});

for (const stream of [true, false]) {
  const model = { stream };
  const mode = stream ? "streamed" : "polled";

  test(`a ${mode} reply may stay queued for longer than the time-outs`, async (t) => {
    const wait = () => new Promise((resolve) => setTimeout(resolve, 1500));
    const server = await startResponses(t, [queued(says("Hello"), wait)]);
    const options = { model, timeouts: { firstByteMs: 1000, idleMs: 1000 }, retry: { attempts: 1 } };
    assert.equal((await agentFor(server, options).run("Go").result).text, "Hello");
  });

  test(`an abort has cancelled a ${mode} response by the time of the result`, async (t) => {
    const server = await startResponses(t, [queued(says("Never"), never()), says("Again")]);
    const agent = agentFor(server, { model });
    const run = agent.run("Go");
    await untilLogged(server, /^GET/);
    run.abort();
    const { status, context } = await run.result;

    assert.deepEqual([status, server.statuses], ["aborted", ["cancelled"]]);
    assert.equal((await agent.resume(context).result).text, "Again");
  });

  test(`an abort before the id of a ${mode} response is known cancels it too`, async (t) => {
    const abort = () => run.abort();
    const server = await startResponses(t, [[abort, ...queued(says("Never"), never())]]);
    const run = agentFor(server, { model }).run("Go");

    assert.equal((await run.result).status, "aborted");
    assert.deepEqual(server.statuses, ["cancelled"]);
  });

  test(`a ${mode} response that fails is replaced by a new one`, async (t) => {
    const server = await startResponses(t, [fails("server_error", `Oops, ${KEY}`), says("Hello")]);
    const run = agentFor(server, { model }).run("Go");
    const [{ error }] = ofType(await collect(run), "retry");

    assert.equal(error.code, "provider");
    assert.match(error.message, /Oops, \[redacted\]/);
    assert.equal((await run.result).text, "Hello");
  });

  test(`a killed process's ${mode} response is resumed, and not paid for again`, async (t) => {
    const rest = deferred();
    const server = await startResponses(t, [midway(says("Hel", "lo"), rest.promise)]);
    const directory = await temporaryDirectory(t);
    const killed = runProgram(crashOnceIdIsStored, { directory, baseURL: server.baseURL, stream });
    await assert.rejects(killed, { signal: "SIGKILL" });

    const context = await AgentContext.open(fileStore(directory), "chat");
    const known = server.log.length;
    const events = collect(agentFor(server, { model }).resume(context));
    await eventually(() => server.log.length > known + 1, "the response to be followed");
    rest.resolve();

    assert.deepEqual(deltasOf(await events), stream ? ["Hel", "lo"] : ["Hello"]);
    assert.deepEqual(
      server.log.filter((line) => line.startsWith("POST")),
      ["POST /v1/responses"],
    );
  });
}

async function crashOnceIdIsStored({ directory, ...options }) {
  const { Agent, AgentContext } = await import("agentfold");
  const { fileStore } = await import("agentfold/stores/file");
  const { polling } = await import("agentfold/transports");
  const files = fileStore(directory);
  async function append(id, position, records) {
    const isStored = await files.append(id, position, records);
    if (records.join().includes("resp_")) process.kill(process.pid, "SIGKILL");
    return isStored;
  }
  const context = await AgentContext.open({ ...files, append }, "chat");
  const model = { protocol: "openai-responses", model: "mock", transport: polling(), ...options };
  await new Agent({ model }).run("Go", { context }).result;
}

test("after a time-out, the retry picks the same response up", async (t) => {
  const retried = deferred();
  const hangUntilRetried = ({ method }) => (method === "GET" ? retried.promise : undefined);
  const server = await startResponses(t, [queued(says("Hello"), retried.promise)], hangUntilRetried);
  const run = agentFor(server, { timeouts: { idleMs: 300 } }).run("Go");
  const events = await collect(run, ({ type }) => type === "retry" && retried.resolve());

  assert.equal(ofType(events, "retry")[0].error.code, "timeout");
  assert.equal((await run.result).text, "Hello");
  assert.deepEqual(server.statuses, ["completed"]);
});

test("a few failed polls cost no attempt", async (t) => {
  const statuses = [503, 429, 500];
  const failFirstPolls = ({ method }) =>
    method === "GET" && statuses.length > 0 && { status: statuses.shift() };
  const server = await startResponses(t, [says("Hello")], failFirstPolls);
  const options = { model: { stream: false }, retry: { attempts: 1 } };
  assert.equal((await agentFor(server, options).run("Go").result).text, "Hello");
});

test("a key that expires during the wait is renewed for the same response", async (t) => {
  const keys = ["old-key", "new-key"];
  const expire = ({ method, headers }) =>
    method === "GET" && headers.authorization.includes("old") && { status: 401 };
  const server = await startResponses(t, [says("Hello")], expire);
  const model = { stream: false, apiKey: () => keys.shift() };

  assert.equal((await agentFor(server, { model }).run("Go").result).text, "Hello");
  assert.equal(server.requests.length, 1);
});

test("a response that the provider has lost is started again", async (t) => {
  const forget = () => untilLogged(server, /^GET/).then(() => server.responses.clear());
  const server = await startResponses(t, [queued(says("Lost"), forget, never()), says("Hello")]);
  assert.equal((await agentFor(server, { model: { stream: false } }).run("Go").result).text, "Hello");
});

test("a response that a fallback left behind is cancelled when the run ends", async (t) => {
  const down = await startResponses(t, [queued(says("Never"), never())], ({ method }) => {
    return method === "GET" && { status: 503 };
  });
  const other = await startResponses(t, [says("Hello")]);
  const model = [modelFor(down, { id: "down", stream: false }), modelFor(other)];

  assert.equal((await new Agent({ model, retry: { initialMs: 0 } }).run("Go").result).text, "Hello");
  assert.deepEqual(down.statuses, ["cancelled"]);
});

test("a refusal has its code, and a redirect of a poll is not followed", async (t) => {
  const refusing = await startResponses(t, [], () => ({ status: 401 }));
  await assert.rejects(agentFor(refusing).run("Go").result, { code: "auth" });

  const other = await startResponses(t, []);
  const redirect = { status: 307, headers: { location: `${other.baseURL}/responses/moved` } };
  const server = await startResponses(t, [says("Hello")], ({ method }) => method === "GET" && redirect);
  const { error } = await collectFailure(agentFor(server, { model: { stream: false } }).run("Go"));
  assert.match(error.message, /redirect/);
  assert.deepEqual(other.log, []);
});

test("an endless line fails the reply, and cancels the response", async (t) => {
  const [created] = says();
  const pieces = [`data: ${JSON.stringify(created)}\n\ndata: `, "x".repeat(17 << 20), never()];
  const provider = await startProvider(t, [sseResponse(pieces), Response.json({})]);
  const model = { transport: polling() };

  await assert.rejects(agentFor(provider, { model }).run("Go").result, { code: "limit_exceeded" });
  assert.match(provider.requests[1].url, /\/cancel$/);
});

test("a page in place of a reply is reported", async (t) => {
  const provider = await startProvider(t, () => new Response("<html>\n<h1>Welcome</h1>\n</html>"));
  await assert.rejects(agentFor(provider).run("Go").result, { code: "invalid_response", message: /Welcome/ });
});

test("a cancellation that is never answered does not hold the result for good", async (t) => {
  const hang = ({ url }) => url.endsWith("/cancel") && never();
  const server = await startResponses(t, [midway(says("Hel", "lo"), never())], hang);
  const run = agentFor(server).run("Go");
  await collect(run, ({ type }) => type === "text_delta" && run.abort());

  assert.equal((await run.result).status, "aborted");
  assert.ok(server.log.some((line) => line.endsWith("/cancel")));
});

test("a run that starts during a cancellation is no part of the aborted run", async (t) => {
  const server = await startResponses(t, [midway(says("Hel", "lo"), never()), says("Second")], ({ url }) => {
    return url.endsWith("/cancel") && next.result.then(() => undefined);
  });
  const agent = agentFor(server);
  const context = new AgentContext();
  const run = agent.run("One", { context });
  let next;
  await collect(run, ({ type }) => {
    if (type !== "text_delta") return;
    run.abort();
    next = agent.run("Two", { context });
  });

  assert.equal((await next.result).text, "Second");
  assert.deepEqual(deltasOf(await collect(run.watch())), []);
});

test("a run whose core runs out of memory cancels its response", async (t) => {
  const server = await startResponses(t, [midway(says("Hel", "lo"), never())]);
  const { stdout } = await runProgram(trapOnText, server.baseURL, ["--wasm-max-mem-pages=256"]);
  assert.deepEqual([stdout, server.statuses], ["internal\n", ["cancelled"]]);
});

async function trapOnText(baseURL) {
  const { Agent, AgentContext, userMessage } = await import("agentfold");
  const { polling } = await import("agentfold/transports");
  const model = { protocol: "openai-responses", model: "mock", baseURL, transport: polling() };
  const run = new Agent({ model }).run("Go");
  try {
    for await (const { type } of run.watch()) {
      if (type === "text_delta") new AgentContext([userMessage("x".repeat(32 << 20))]);
    }
  } catch {
    console.log(await run.result.catch(({ code }) => code));
  }
  process.exit();
}

test("wrong options are refused by name", () => {
  assert.throws(() => polling({ interval: 5 }), { code: "invalid_config", message: /intervalMs/ });
  assert.throws(() => polling({ intervalMs: 0 }), { code: "invalid_config", message: /above 0/ });
});

test("the provider is asked to store the response, unless the model's body says otherwise", async (t) => {
  for (const [body, expected] of [
    [{ user: "ada" }, true],
    [{ store: false }, false],
  ]) {
    const provider = await startProvider(t, [new Response("No", { status: 400 })]);
    await collectFailure(agentFor(provider, { model: { body } }).run("Hi"));

    assert.equal(provider.requests[0].body.store, expected);
  }
});
