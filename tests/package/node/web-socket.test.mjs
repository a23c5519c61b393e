import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent } from "agentfold";
import { webSocket } from "agentfold/transports";
import { WebSocket } from "ws";
import { collect, collectFailure, ofType } from "../support/events.mjs";
import { skip } from "../support/outside-data.mjs";
import { runProgram } from "../support/program.mjs";
import {
  calls,
  echoes,
  fails,
  isCancelled,
  midway,
  queued,
  recordedReply,
  says,
  socketError,
} from "../support/responses.mjs";
import { BREAK, startResponses } from "../support/responses-server.mjs";
import { asTool } from "../support/runs.mjs";
import { payTool, simpleTool } from "../support/tools.mjs";
import { deferred, eventually, never, within } from "../support/waiting.mjs";

const KEY = "sk-test-0123456789abcdefghijklmnop";
const ping = simpleTool("ping", () => "pong");
const echo = simpleTool("echo", ({ text }) => text);

function modelFor({ baseURL }, options) {
  const transport = webSocket({ WebSocket });
  return { protocol: "openai-responses", model: "mock", baseURL, apiKey: KEY, transport, ...options };
}

function agentFor(server, { model, ...options } = {}) {
  return new Agent({ model: modelFor(server, model), tools: [ping], retry: { initialMs: 0 }, ...options });
}

/** For each request: its socket, whether it continued a response, and how many items it had. */
function trafficOf({ requests }) {
  return requests.map(({ socket, body }) => {
    return `socket ${socket}: ${body.previous_response_id ? "new" : "all"} ${body.input.length}`;
  });
}

function allClosed({ sockets }) {
  assert.ok(sockets.length > 0);
  return within(Promise.all(sockets.map(({ closed }) => closed)), "the sockets to close");
}

test("one socket serves a run, and each step sends only what is new", async (t) => {
  const server = await startResponses(t, [calls("ping"), calls("ping"), says("Do", "ne")]);
  const run = agentFor(server, { system: "Be brief." }).run("Go");
  const deltas = ofType(await collect(run), "text_delta").map(({ content }) => content);

  assert.deepEqual(deltas, ["Do", "ne"]);
  assert.equal((await run.result).usage.input, 30);
  assert.deepEqual(trafficOf(server), ["socket 0: all 1", "socket 0: new 1", "socket 0: new 1"]);
  const { input, body } = server.requests[2];
  assert.equal(input.length, 5);
  assert.deepEqual([body.instructions, body.tools[0].name, body.store], ["Be brief.", "ping", false]);
  assert.equal(server.sockets[0].url, "/v1/responses");
  assert.equal(server.sockets[0].headers.authorization, `Bearer ${KEY}`);
  assert.deepEqual(server.log, []);
  assert.deepEqual(await allClosed(server), [1000]);
});

for (const name of ["stateless-reasoning-tool-stream", "phase-tool-stream"]) {
  test(`the recorded ${name} is read over a socket, and continued`, { skip }, async (t) => {
    const [first, second] = [recordedReply(`${name}-1`), recordedReply(`${name}-2`)];
    const server = await startResponses(t, [first.events, second.events]);
    const tools = [simpleTool(first.expected.toolCalls[0].name, () => "Found")];
    const { text } = await agentFor(server, { tools }).run("Go").result;

    assert.equal(text, second.expected.text);
    assert.deepEqual(trafficOf(server), ["socket 0: all 1", "socket 0: new 1"]);
  });
}

/** A reply with a text and then a call. */
function saysAndCalls(text) {
  const [spoken, called] = [says(text), calls("ping")];
  const { response } = spoken.at(-1);
  const output = [...response.output, ...called.at(-1).response.output];
  return [...spoken.slice(0, -1), { type: "response.completed", response: { ...response, output } }];
}

const onSecondStep = (change) => ({ hooks: { beforeStep: ({ step }) => (step === 2 ? change : undefined) } });

function maskCards() {
  return new TransformStream({ transform: (text, output) => output.enqueue(text.replace("4111", "****")) });
}

const CHANGES = {
  "the system prompt": onSecondStep({ system: "Be brief." }),
  "the tools": onSecondStep({ tools: [ping, echo] }),
  "an extra message that is gone": {
    hooks: {
      beforeStep: ({ step }) =>
        step === 1 ? { extraMessages: [{ role: "user", content: "Note" }] } : undefined,
    },
  },
  "the reply's text": { hooks: { transformText: maskCards } },
};

for (const [what, options] of Object.entries(CHANGES)) {
  test(`a change of ${what} sends the whole history`, async (t) => {
    const server = await startResponses(t, [saysAndCalls("Card 4111"), says("Done")]);
    await agentFor(server, options).run("Go").result;
    assert.equal(trafficOf(server)[1], "socket 0: all 4");
  });
}

test("without such a change, the same reply is continued", async (t) => {
  const server = await startResponses(t, [saysAndCalls("Card 4111"), says("Done")]);
  await agentFor(server).run("Go").result;
  assert.equal(trafficOf(server)[1], "socket 0: new 1");
});

test("after a fold, the provider holds nothing of what was folded", async (t) => {
  const long = "An old question. ".repeat(200);
  const steps = [calls("ping"), calls("ping"), says("Done")];
  const server = await startResponses(t, ({ body }) => (body.tools ? steps.shift() : says("A summary")));
  let count = 0;
  const tools = [simpleTool("ping", () => (++count === 1 ? long : "Short. ".repeat(200)))];
  const events = await collect(agentFor(server, { tools, fold: { atTokens: 300, keepSteps: 1 } }).run("Go"));

  assert.ok(ofType(events, "fold").length > 0);
  const { body, input } = server.requests.at(-1);
  assert.equal(body.previous_response_id, undefined);
  assert.ok(!JSON.stringify(input).includes(long));
});

test("JSON passes as text, in both directions", async (t) => {
  const item = '{"type":"web_search_call","status":"completed","2":12345678901234567890,"1":1.50}';
  const [created, ...rest] = calls("ping");
  const hosted = `{"type":"response.output_item.done",\n"output_index":0,"item":${item}}`;
  const server = await startResponses(t, [[created, hosted, ...rest], says("Done")]);
  const question = 'A "quote", a ] and a \\';
  await agentFor(server, onSecondStep({ system: "Again." })).run(question).result;

  assert.ok(server.requests[1].text.includes(item));
  assert.equal(server.requests[1].input[0].content, question);
});

const IDLE_FAULTS = {
  "forgets the response": (socket) => {
    socket.held = undefined;
  },
  "closes the socket": (socket) => socket.close(),
  "reports the socket's age": (socket) => socket.send(socketError(400, "websocket_connection_limit_reached")),
};

for (const [what, fault] of Object.entries(IDLE_FAULTS)) {
  test(`if the server ${what} between steps, a new socket gets the whole history`, async (t) => {
    const server = await startResponses(t, ({ input }) =>
      input.length === 1 ? calls("ping") : says("Done"),
    );
    const tools = [simpleTool("ping", () => fault(server.sockets[0]))];
    const { text } = await agentFor(server, { tools, retry: { attempts: 1 } }).run("Go").result;

    assert.equal(text, "Done");
    assert.equal(trafficOf(server).at(-1), "socket 1: all 3");
    await allClosed(server);
  });
}

const LOST_HISTORIES = {
  "an error with no code": [socketError(404, null, "Unknown response")],
  "an error about the result's call": [socketError(400, null, "No tool call found for this output")],
  "an error with no type": [{ error: { message: "Previous response is missing" } }],
  "a response that begins and fails": fails("previous_response_not_found", "Gone"),
};

for (const [what, refusal] of Object.entries(LOST_HISTORIES)) {
  test(`new items that meet ${what} are followed by the whole history, at no attempt`, async (t) => {
    const answer = says("Done");
    const server = await startResponses(t, [calls("ping"), refusal, answer]);
    const events = await collect(agentFor(server, { retry: { attempts: 1 } }).run("Go"));

    assert.deepEqual(trafficOf(server), ["socket 0: all 1", "socket 0: new 1", "socket 1: all 3"]);
    assert.equal(ofType(events, "step_end")[1].response.id, answer[0].response.id);
  });
}

test("a refusal that the whole history meets too is reported", async (t) => {
  const refusal = fails("invalid_prompt", "Not allowed");
  const server = await startResponses(t, [calls("ping"), refusal, refusal]);

  await assert.rejects(agentFor(server).run("Go").result, { code: "bad_request", message: /Not allowed/ });
  assert.equal(server.requests.length, 3);
});

test("the late events of a completed response are no part of the next one", async (t) => {
  const first = calls("ping");
  const [itemDone, completed] = first.slice(-2);
  const done = { ...completed, type: "response.done" };
  const late = [itemDone, { type: "response.done" }, done];
  const server = await startResponses(t, [first, [...late, ...midway(says("Do", "ne"), done)]]);

  assert.equal((await agentFor(server).run("Go").result).text, "Done");
  assert.deepEqual(trafficOf(server), ["socket 0: all 1", "socket 0: new 1"]);
});

test("a server may give every response the same id", async (t) => {
  const withSameId = (event) => ({ ...event, response: event.response && { ...event.response, id: "same" } });
  const server = await startResponses(t, [calls("ping").map(withSameId), says("Done").map(withSameId)]);
  assert.equal((await within(agentFor(server).run("Go").result, "the run")).text, "Done");
});

test("a response whose output was never shown whole is not continued", async (t) => {
  const [created, added, , completed] = calls("ping");
  const delta = { type: "response.function_call_arguments.delta", output_index: 0, delta: "{}" };
  const emptied = { ...completed, response: { ...completed.response, output: [] } };
  const server = await startResponses(t, [[created, added, delta, emptied], says("Done")]);
  await agentFor(server).run("Go").result;

  assert.equal(trafficOf(server)[1], "socket 0: all 3");
});

const REPLY_FAULTS = {
  "a broken socket": [midway(says("Lost"), BREAK), "network"],
  "a failed response": [fails("server_error", "Oops"), "provider"],
  "a cancelled response": [isCancelled(), "provider"],
  "the socket's age": [
    midway(says("Lost"), socketError(400, "websocket_connection_limit_reached")),
    "network",
  ],
  "a rate limit within the stream": [midway(says("Lost"), socketError(429, "slow_down")), "rate_limited"],
};

for (const [what, [reply, code]] of Object.entries(REPLY_FAULTS)) {
  test(`after ${what}, the retry sends the whole history on a new socket`, async (t) => {
    const server = await startResponses(t, [calls("ping"), reply, says("Done")]);
    const run = agentFor(server).run("Go");
    const [retry] = ofType(await collect(run), "retry");

    assert.equal(retry.error.code, code);
    assert.equal((await run.result).text, "Done");
    assert.equal(trafficOf(server)[2], "socket 1: all 3");
  });
}

test("the late events of a reply that timed out do not reach the retry", async (t) => {
  const retried = deferred();
  const server = await startResponses(t, [
    midway(says("Old", " and late"), retried.promise),
    [retried.resolve, () => server.sockets[0].closed, ...says("New")],
  ]);
  const run = agentFor(server, { timeouts: { idleMs: 300 } }).run("Go");

  assert.equal(ofType(await collect(run), "retry")[0].error.code, "timeout");
  assert.equal((await run.result).text, "New");
});

test("an error event has the code, the wait and the request id of the same error over HTTP", async (t) => {
  const headers = { "Retry-After-Ms": 7, "x-request-id": "req_9" };
  const server = await startResponses(t, [
    [socketError(429, "rate_limit_exceeded", "Slow down", { headers })],
    [socketError(401, "invalid_api_key", `Incorrect API key: ${KEY}`, { headers })],
  ]);
  const { events, error } = await collectFailure(agentFor(server).run("Go"));

  assert.equal(ofType(events, "retry")[0].delayMs, 7);
  assert.deepEqual([error.code, error.status, error.requestId], ["auth", 401, "req_9"]);
  assert.match(error.message, /Incorrect API key: \[redacted\]/);
  await allClosed(server);
});

test("an error event that is not the first keeps its wait", async (t) => {
  const limit = socketError(429, "rate_limit_exceeded", "Slow down", { headers: { "retry-after-ms": 7 } });
  const server = await startResponses(t, [queued(says("Lost"), limit), says("Done")]);
  const [{ error, delayMs }] = ofType(await collect(agentFor(server).run("Go")), "retry");

  assert.deepEqual([error.code, delayMs], ["rate_limited", 7]);
});

test("a close reason that breaks off within a key shows nothing of the key", async (t) => {
  const token = "mcp-token-9876543210zyxwvutsrq";
  const providerTools = [{ definition: { type: "mcp", server_label: "crm", authorization: token } }];
  for (const start of [KEY.slice(0, 20), `${KEY.slice(0, 20)}...`, token.slice(0, 20)]) {
    const server = await startResponses(t, [[() => server.sockets[0].closeWith(1008, `Bad key ${start}`)]]);
    const options = { model: { providerTools }, retry: { attempts: 1 } };
    const { error } = await collectFailure(agentFor(server, options).run("Go"));

    assert.match(error.message, /code 1008 \(Bad key\)$/);
    assert.match(error.cause.message, /code 1008 \(Bad key\)$/);
  }
});

test("a setting that the server refuses is left out, as over HTTP", async (t) => {
  const message = "Unsupported parameter: 'temperature' is not supported with this model.";
  const server = await startResponses(t, [
    [socketError(400, "unsupported_parameter", message)],
    says("Done"),
  ]);
  await agentFor(server, { temperature: 0.5 }).run("Go").result;
  assert.deepEqual(
    server.requests.map(({ body }) => body.temperature),
    [0.5, undefined],
  );
});

test("an event that is too large fails the reply", async (t) => {
  const huge = { type: "response.output_text.delta", delta: "x".repeat(17 << 20) };
  const server = await startResponses(t, [midway(says("A"), huge, never())]);
  await assert.rejects(agentFor(server).run("Go").result, { code: "limit_exceeded" });
  await allClosed(server);
});

test("a refused handshake has the code of its cause", async (t) => {
  const refusal = { status: 401, body: { error: { message: `Incorrect API key: ${KEY}` } } };
  const badKey = await startResponses(t, [], () => refusal);
  await assert.rejects(agentFor(badKey).run("Go").result, { code: "auth", message: /key: \[redacted\]/ });

  const httpOnly = await startResponses(t, [], ({ method }) => method === "UPGRADE" && { status: 405 });
  await assert.rejects(agentFor(httpOnly).run("Go").result, {
    code: "network",
    message: /405.*WebSocket mode/,
  });
  assert.deepEqual(httpOnly.requests, []);
});

test("a rate limit on handshakes alone has its code and its wait", async (t) => {
  const limits = [{ status: 429, headers: { "retry-after-ms": 7 } }];
  const server = await startResponses(
    t,
    [says("Done")],
    ({ method }) => method === "UPGRADE" && limits.pop(),
  );
  const [{ error, delayMs }] = ofType(await collect(agentFor(server).run("Go")), "retry");

  assert.deepEqual([error.code, delayMs], ["rate_limited", 7]);
});

test("a redirect is not followed", async (t) => {
  const other = await startResponses(t, [says("Moved")]);
  const headers = { location: `${other.baseURL}/responses` };
  const server = await startResponses(t, [], () => ({ status: 307, headers }));

  await assert.rejects(agentFor(server).run("Go").result, { code: "bad_request", message: /redirect/ });
  assert.deepEqual([other.sockets, other.log], [[], []]);
});

test("a new key gets a new socket, which replaces the old one", async (t) => {
  const keys = ["first-key", "first-key", "second-key"];
  const lastReply = [() => server.sockets[0].closed, ...says("Done")];
  const server = await startResponses(t, [calls("ping"), calls("ping"), lastReply]);
  await within(agentFor(server, { model: { apiKey: () => keys.shift() } }).run("Go").result, "the run");

  assert.deepEqual(trafficOf(server), ["socket 0: all 1", "socket 0: new 1", "socket 1: all 5"]);
  assert.equal(server.sockets[1].headers.authorization, "Bearer second-key");
});

test("two models in one run keep their own sockets and keys", async (t) => {
  const first = await startResponses(t, [calls("ping"), says("Done")]);
  const second = await startResponses(t, [calls("ping")]);
  await agentFor(first, onSecondStep({ model: modelFor(second, { apiKey: "other-key" }) })).run("Go").result;

  assert.deepEqual(trafficOf(first), ["socket 0: all 1", "socket 0: new 3"]);
  assert.equal(first.requests[1].input.length, 5);
  assert.equal(second.sockets[0].headers.authorization, "Bearer other-key");
  await Promise.all([allClosed(first), allClosed(second)]);
});

test("a sub-agent leaves its parent's socket alone", async (t) => {
  const server = await startResponses(t, [
    calls("helper", { input: "Help" }),
    calls("ping"),
    says("Helped"),
    says("Done"),
  ]);
  await agentFor(server, { tools: [asTool(agentFor(server))] }).run("Go").result;

  assert.deepEqual(trafficOf(server), [
    "socket 0: all 1",
    "socket 1: all 1",
    "socket 1: new 1",
    "socket 0: new 1",
  ]);
  await allClosed(server);
});

test("sub-agents that run at once each continue on a socket of their own", async (t) => {
  const callHelper = (input) => calls("helper", { input }).at(-1).response.output[0];
  const output = ["one", "two"].map(callHelper);
  const parent = await startResponses(t, [
    [{ type: "response.completed", response: { id: "resp_both", status: "completed", output } }],
    says("Done"),
  ]);
  const haveBothAsked = () => eventually(() => server.requests.length >= 2, "both sub-agents");
  const server = await startResponses(t, (request) => [haveBothAsked, ...echoes(request)]);
  await agentFor(parent, { tools: [asTool(agentFor(server, { tools: [echo] }))] }).run("Go").result;

  assert.deepEqual(
    parent.requests[1].body.input.map((result) => result.output),
    ["one", "two"],
  );
  const expected = ["socket 0: all 1", "socket 0: new 1", "socket 1: all 1", "socket 1: new 1"];
  assert.deepEqual(trafficOf(server).toSorted(), expected);
});

test("overlapping runs of one agent share no socket", async (t) => {
  const server = await startResponses(t, echoes);
  const agent = agentFor(server, { tools: [echo] });
  const results = await Promise.all(["one", "two"].map((question) => agent.run(question).result));

  assert.deepEqual(
    results.map(({ text }) => text),
    ["one", "two"],
  );
  assert.equal(server.sockets.length, 2);
});

test("a pause and an abort close the socket", async (t) => {
  const server = await startResponses(t, [calls("pay"), midway(says("Hel", "lo"), never())]);
  const agent = agentFor(server, { tools: [payTool().pay] });
  assert.equal((await agent.run("Pay").result).status, "paused");
  await allClosed(server);

  const run = agent.run("Greet");
  await collect(run, ({ type }) => type === "text_delta" && run.abort());
  assert.equal((await run.result).status, "aborted");
  await allClosed(server);
});

test("a process ends by itself after a run", async (t) => {
  const server = await startResponses(t, [says("Done")]);
  const { stdout } = await runProgram(async (baseURL) => {
    const [{ Agent }, { webSocket }, { WebSocket }] = await Promise.all(
      ["agentfold", "agentfold/transports", "ws"].map((name) => import(name)),
    );
    const model = {
      protocol: "openai-responses",
      model: "mock",
      baseURL,
      transport: webSocket({ WebSocket }),
    };
    console.log((await new Agent({ model }).run("Go").result).text);
  }, server.baseURL);
  assert.equal(stdout, "Done\n");
});

test("a socket does not wait for a dead server to confirm that it is closed", async (t) => {
  const server = await startResponses(t, [[() => server.sockets[0].stopReading(), ...says("Done")]]);
  const closed = deferred();
  class Watched extends WebSocket {
    constructor(url, options) {
      super(url, options);
      this.on("close", closed.resolve);
    }
  }
  await agentFor(server, { model: { transport: webSocket({ WebSocket: Watched }) } }).run("Go").result;

  // By itself, `ws` waits for longer than `within` does.
  assert.equal(await within(closed.promise, "the socket to close"), 1006);
});

test("headers and a fetch are never dropped in silence", async (t) => {
  const server = await startResponses(t, echoes);
  class WithoutHeaders extends WebSocket {
    constructor(url) {
      super(url, []);
    }
  }
  const runWith = (model) => agentFor(server, { model }).run("Go").result;

  await assert.rejects(runWith({ transport: webSocket({ WebSocket: WithoutHeaders }) }), {
    code: "invalid_config",
    message: /cannot send headers.*authorization/,
  });
  await assert.rejects(runWith({ transport: webSocket(), fetch }), {
    code: "invalid_config",
    message: /fetch/,
  });
  assert.deepEqual(server.requests, []);
});

test("wrong options are refused by name", () => {
  const server = { baseURL: "http://127.0.0.1/v1" };
  assert.throws(() => webSocket({ websocket: WebSocket }), {
    code: "invalid_config",
    message: /"websocket"/,
  });
  assert.throws(() => webSocket({ WebSocket: {} }), { code: "invalid_config", message: /a class/ });
  for (const model of [{ protocol: "anthropic" }, { transport: webSocket }]) {
    assert.throws(() => agentFor(server, { model }), { code: "invalid_config", message: /transport/ });
  }
});
