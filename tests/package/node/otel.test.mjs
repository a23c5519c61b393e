import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";
import { context, SpanKind, SpanStatusCode, trace } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import {
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} from "@opentelemetry/sdk-trace-base";
import { Agent, AgentContext } from "agentfold";
import { Memory, recall } from "agentfold/memory";
import { traced } from "agentfold/otel";
import { memoryStore } from "agentfold/stores";
import { testModel } from "agentfold/testing";
import { map, parallel, sequence } from "agentfold/workflow";
import { endpoint } from "../support/endpoint.mjs";
import { collect, typesOf } from "../support/events.mjs";
import { callReply, errorReply, modelFor, textReply } from "../support/openai.mjs";
import { stubProvider } from "../support/provider.mjs";
import { failure, finish, PIXEL, providerCall, providerModel } from "../support/provider-tools.mjs";
import { scriptAgent } from "../support/scripts.mjs";
import { calling, simpleTool } from "../support/tools.mjs";
import { deferred, never } from "../support/waiting.mjs";

function recorder() {
  const exporter = new InMemorySpanExporter();
  const processor = new SimpleSpanProcessor(exporter);
  let started = 0;
  processor.onStart = () => started++;
  const provider = new BasicTracerProvider({ spanProcessors: [processor] });

  function spans() {
    assert.equal(exporter.getFinishedSpans().length, started, "a span was left open");
    return exporter.getFinishedSpans();
  }

  function pathOf({ name, parentSpanContext }) {
    const parent = spans().find((span) => span.spanContext().spanId === parentSpanContext?.spanId);
    return parent ? `${pathOf(parent)} > ${name}` : name;
  }

  const named = (name) => spans().filter((span) => span.name === name);
  return {
    provider,
    tracer: provider.getTracer("test"),
    spans,
    named,
    paths: () => spans().map(pathOf).sort(),
  };
}

function useContextManager(t) {
  context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
  t.after(() => context.disable());
}

const named = (id, replies) => ({ ...testModel(replies), id });

function weatherAgent() {
  const provider = stubProvider([
    errorReply(429, "Slow down about Oslo, sk-secret."),
    callReply({ id: "call_1", name: "weather", args: { city: "Oslo" } }, { id: "call_2", name: "broken" }),
    textReply("Oslo is cold."),
  ]);
  const model = modelFor(provider, {
    id: "main",
    baseURL: "https://llm.example:8443/v1",
    apiKey: "sk-secret",
  });
  const tools = [
    simpleTool("weather", () => "Oslo: 4"),
    simpleTool("broken", () => Promise.reject(new Error("No Oslo"))),
  ];
  return new Agent({ name: "guide", model, tools, system: "Know Oslo.", retry: { initialMs: 0 } });
}

test("a run, each try of a model and each tool get a span under the GenAI conventions", async () => {
  const { tracer, named, paths } = recorder();
  await traced(weatherAgent(), { tracer }).run("Oslo?").result;

  assert.deepEqual(paths(), [
    "invoke_agent guide",
    ...Array(3).fill("invoke_agent guide > chat mock"),
    "invoke_agent guide > execute_tool broken",
    "invoke_agent guide > execute_tool weather",
  ]);
  const [limited, answered] = named("chat mock");
  assert.equal(limited.status.code, SpanStatusCode.ERROR);
  assert.equal(limited.attributes["error.type"], "rate_limited");
  assert.equal(answered.kind, SpanKind.CLIENT);
  assert.deepEqual(answered.attributes, {
    "gen_ai.operation.name": "chat",
    "gen_ai.provider.name": "openai",
    "gen_ai.request.model": "mock",
    "agentfold.model.id": "main",
    "gen_ai.response.finish_reasons": ["tool_call"],
    "gen_ai.usage.input_tokens": 10,
    "gen_ai.usage.output_tokens": 5,
    "gen_ai.usage.cache_read.input_tokens": 0,
    "gen_ai.usage.cache_write.input_tokens": 0,
    "gen_ai.usage.reasoning.output_tokens": 0,
    "server.address": "llm.example",
    "server.port": 8443,
  });
  assert.deepEqual(named("execute_tool weather")[0].attributes, {
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.name": "weather",
    "gen_ai.tool.type": "function",
    "gen_ai.tool.call.id": "call_1",
  });
  assert.equal(named("execute_tool broken")[0].status.code, SpanStatusCode.ERROR);
  const run = named("invoke_agent guide")[0].attributes;
  assert.deepEqual([run["gen_ai.agent.name"], run["gen_ai.usage.input_tokens"]], ["guide", 20]);
});

test("content is on the spans only when asked for, and a key never", async () => {
  const textOf = (spans) =>
    JSON.stringify(spans.map(({ name, attributes, status, events }) => [name, attributes, status, events]));
  const [plain, full] = [recorder(), recorder()];
  await traced(weatherAgent(), { tracer: plain.tracer }).run("Oslo?").result;
  await traced(weatherAgent(), { tracer: full.tracer, recordContent: true }).run("Oslo?").result;

  assert.doesNotMatch(textOf(plain.spans()), /Oslo/);
  assert.doesNotMatch(textOf(full.spans()), /sk-secret/);
  const { attributes } = full.named("chat mock")[2];
  const input = JSON.parse(attributes["gen_ai.input.messages"]);
  assert.deepEqual(input.map(({ parts }) => parts[0]).slice(0, 4), [
    { type: "text", content: "Know Oslo." },
    { type: "text", content: "Oslo?" },
    { type: "tool_call", id: "call_1", name: "weather", arguments: { city: "Oslo" } },
    { type: "tool_call_response", id: "call_1", response: "Oslo: 4" },
  ]);
  assert.deepEqual(JSON.parse(attributes["gen_ai.output.messages"]), [
    { role: "assistant", parts: [{ type: "text", content: "Oslo is cold." }], finish_reason: "stop" },
  ]);
  const call = full.named("execute_tool weather")[0].attributes;
  assert.deepEqual(
    [call["gen_ai.tool.call.arguments"], call["gen_ai.tool.call.result"]],
    ['{"city":"Oslo"}', '"Oslo: 4"'],
  );
  assert.equal(full.named("execute_tool broken")[0].status.message, "No Oslo");
});

const KEY = "hunter2-hunter2";

for (const [place, options] of Object.entries({
  "a header": { apiKey: KEY },
  "a header of the caller's": { headers: { "x-gateway-key": KEY } },
  "the URL's query": { baseURL: `https://llm.example/v1?key=${KEY}` },
  "the URL's password": { baseURL: `https://ada:${KEY}@llm.example/v1` },
})) {
  test(`a key in ${place} is in no span, even when echoed`, async () => {
    const { tracer, spans } = recorder();
    const provider = stubProvider(() => errorReply(400, `Refused: ${KEY}`));
    const agent = new Agent({ model: modelFor(provider, options) });
    const tracedAgent = traced(agent, { tracer, recordContent: true });
    await assert.rejects(tracedAgent.run("Go").result);
    await assert.rejects(tracedAgent.embed(["a"]));
    await assert.rejects(traced(sequence(agent), { tracer, recordContent: true }).run("Go").result);

    for (const { status } of spans()) assert.match(status.message, /Refused: \[redacted\]/);
    assert.doesNotMatch(inspect([spans(), tracedAgent], { depth: null, showHidden: true }), /hunter2/);
  });
}

for (const [baseURL, address, port] of [
  ["https://llm.example/v1", "llm.example", 443],
  ["http://[2001:db8::1]/v1", "2001:db8::1", 80],
]) {
  test(`the server of ${baseURL} is named by its address and port`, async () => {
    const { tracer, named } = recorder();
    const model = modelFor(stubProvider([textReply("Hi")]), { baseURL });
    await traced(new Agent({ model }), { tracer }).run("Go").result;
    const [{ attributes }] = named("chat mock");
    assert.deepEqual([attributes["server.address"], attributes["server.port"]], [address, port]);
  });
}

/** Both of a run's sub-agents are in their tools before either goes on. */
function team(name, onWork = () => {}) {
  const [arrived, together] = [[], deferred()];
  const tools = ["left", "right"].map((side) => {
    const work = simpleTool("work", async () => {
      if (arrived.push(side) === 2) together.resolve();
      await together.promise;
      onWork(`${name} ${side}`);
    });
    const model = named(`${name} ${side}`, [calling("work"), { text: "Done." }]);
    return new Agent({ model, tools: [work] }).asTool({ name: side, description: side });
  });
  const toolCalls = tools.map((tool) => ({ name: tool.name, args: { input: "Go" } }));
  return new Agent({ name, model: named(name, [{ toolCalls }, { text: "Done." }]), tools });
}

function teamPaths(name, extra = () => []) {
  const run = `invoke_agent ${name}`;
  const sides = ["left", "right"].flatMap((side) => {
    const child = `${run} > execute_tool ${side} > invoke_agent ${side}`;
    const below = [
      `chat ${name} ${side}`,
      `chat ${name} ${side}`,
      "execute_tool work",
      ...extra(`${name} ${side}`),
    ];
    return [`${run} > execute_tool ${side}`, child, ...below.map((span) => `${child} > ${span}`)];
  });
  return [run, `${run} > chat ${name}`, `${run} > chat ${name}`, ...sides];
}

test("concurrent runs with concurrent sub-agents nest rightly with no context manager", async () => {
  const { tracer, paths } = recorder();
  await Promise.all(["a", "b"].map((name) => traced(team(name), { tracer }).run("Go.").result));
  assert.deepEqual(paths(), [...teamPaths("a"), ...teamPaths("b")].sort());
});

test("with a context manager, a run hangs from the caller's span and a tool's own spans from its call", async (t) => {
  useContextManager(t);
  const { tracer, paths } = recorder();
  const query = (worker) => tracer.startSpan(`query ${worker}`).end();
  const serve = (name) =>
    tracer.startActiveSpan(`request ${name}`, async (span) => {
      await traced(team(name, query), { tracer }).run("Go.").result;
      span.end();
    });
  await Promise.all(["a", "b"].map(serve));

  const expected = ["a", "b"].flatMap((name) => {
    const below = teamPaths(name, (worker) => [`execute_tool work > query ${worker}`]);
    return [`request ${name}`, ...below.map((path) => `request ${name} > ${path}`)];
  });
  assert.deepEqual(paths(), expected.sort());
});

test("a workflow's steps, a fold's summary and embeddings get spans", async () => {
  const { tracer, paths } = recorder();
  const replies = [calling("read"), { toolCalls: [{ name: "read", args: {} }] }, { text: "Done." }];
  const writer = new Agent({
    model: named("main", replies),
    roles: { summary: named("small", [{ text: "Read." }]), embed: { embed: async () => [[1]] } },
    tools: [simpleTool("read", () => "word ".repeat(400))],
    fold: { atTokens: 800, keepSteps: 1 },
  });
  const trim = (text) => text.trim();
  await traced(sequence(trim, parallel({ writer })), { tracer }).run("Go.").result;
  assert.deepEqual(await traced(writer, { tracer }).embed(["a"]), [Float32Array.of(1)]);

  assert.deepEqual(
    [...new Set(paths())],
    [
      "embeddings",
      "invoke_workflow",
      "invoke_workflow > invoke_agent writer",
      "invoke_workflow > invoke_agent writer > chat main",
      "invoke_workflow > invoke_agent writer > chat small",
      "invoke_workflow > invoke_agent writer > execute_tool read",
      "invoke_workflow > step trim",
    ],
  );
});

test("each item of a map gets a span, with its tool's call below it", async () => {
  const { tracer, paths, named: find } = recorder();
  const check = simpleTool("check", ({ isValid }) => assert.ok(isValid));
  await traced(map(check, { onError: "collect" }), { tracer }).run([{ isValid: true }, {}]).result;

  const steps = [1, 2].map((number) => `invoke_workflow > step check #${number}`);
  assert.deepEqual(paths(), [
    "invoke_workflow",
    ...steps.flatMap((it) => [it, `${it} > execute_tool check`]),
  ]);
  assert.equal(find("step check #2")[0].attributes["error.type"], "tool_failed");
});

test("a lookup of recall gets a span, which has the query only with recordContent", async () => {
  const memory = await Memory.open(memoryStore(), "a");
  await memory.add([{ id: "a", text: "A fox" }]);
  for (const recordContent of [false, true]) {
    const { tracer, paths, named: find } = recorder();
    const agent = new Agent({ model: named("main", [{ text: "Done." }]), hooks: [recall(memory)] });
    await traced(agent, { tracer, recordContent }).run("Which fox?").result;

    assert.ok(paths().includes("invoke_agent > retrieval"));
    const [{ attributes }] = find("retrieval");
    assert.equal(attributes["agentfold.hits"], 1);
    assert.equal(attributes["gen_ai.retrieval.query.text"], recordContent ? "Which fox?" : undefined);
  }
});

test("an abort in a sub-agent's request, a failure and bad options each end every span", async () => {
  const { tracer, named: find } = recorder();
  const asked = deferred();
  const child = new Agent({ model: { chat: () => never(asked.resolve()) } });
  const model = testModel([{ toolCalls: [{ name: "child", args: { input: "Go" } }] }]);
  const agent = traced(new Agent({ model, tools: [child.asTool({ name: "child", description: "Helps" })] }), {
    tracer,
  });
  const run = agent.run("Go.");
  await asked.promise;
  run.abort();
  await run.result;
  await assert.rejects(agent.run("Go.").result, { code: "provider" });
  await assert.rejects(agent.run("Go.", { maxSteps: 0 }).result, { code: "invalid_config" });

  const outcomes = find("invoke_agent").map(
    ({ attributes }) => attributes["agentfold.status"] ?? attributes["error.type"],
  );
  assert.deepEqual(outcomes, ["aborted", "provider", "invalid_config"]);
  assert.equal(find("chat adapter")[1].attributes["agentfold.unfinished"], true);
});

test("a call that waits for approval gets its span in the run that resumes it", async () => {
  const { tracer, paths, named } = recorder();
  const replies = [
    { ...calling("pay"), usage: { input: 10 } },
    { text: "Paid.", usage: { input: 20 } },
  ];
  const tools = [simpleTool("pay", () => "Sent.", { needsApproval: true })];
  const agent = traced(new Agent({ model: testModel(replies), tools }), {
    tracer,
  });
  const held = new AgentContext();
  await agent.run("Pay.", { context: held }).result;
  assert.deepEqual(paths(), ["invoke_agent", "invoke_agent > chat adapter"]);
  await agent.resume(held, { decisions: { [held.pending[0].id]: true } }).result;
  assert.equal(paths().at(-1), "invoke_agent > execute_tool pay");
  assert.deepEqual(
    named("invoke_agent").map(({ attributes }) => attributes["gen_ai.usage.input_tokens"]),
    [10, 20],
  );
});

test("a traced agent is an Agent with the same events, and uses the global provider by default", async (t) => {
  const { provider, paths } = recorder();
  trace.setGlobalTracerProvider(provider);
  t.after(() => trace.disable());
  const flatten = (events) => typesOf(events.map((event) => event.event ?? event));
  const plain = flatten(await collect(team("a").run("Go.")));
  assert.deepEqual(paths(), []);

  const agent = traced(team("a"));
  assert.ok(agent instanceof Agent);
  assert.deepEqual(flatten(await collect(agent.run("Go."))), plain);
  await endpoint("ai-sdk", [], {}, { agent: traced(team("b")) })
    .client()
    .say("Go.");
  assert.deepEqual(paths(), [...teamPaths("a"), ...teamPaths("b")].sort());
});

for (const method of ["onStart", "onEnd"]) {
  test(`a tracer that throws ${method} a span is reported once, and the run goes on`, async (t) => {
    const warn = t.mock.method(console, "warn", () => {});
    for (const harmless of [0, 1, 2, 3]) {
      let calls = 0;
      const processor = { onStart() {}, onEnd() {}, [method]: () => assert.ok(calls++ < harmless) };
      const tracer = new BasicTracerProvider({ spanProcessors: [processor] }).getTracer("test");
      const model = { ...testModel([calling("look"), { text: "Done" }]), embed: async () => [[1]] };
      const agent = traced(new Agent({ model, tools: [simpleTool("look", () => "Seen")] }), { tracer });
      warn.mock.resetCalls();

      const { context } = await agent.run("Go").result;
      const contents = context.messages.map(({ content }) => content);
      assert.deepEqual(contents, ["Go", "", "Seen", "Done"]);
      assert.equal((await agent.embed(["a"])).length, 1);
      assert.equal(warn.mock.callCount(), 1);
    }
  });
}

test("a warning is an event on the span of the request that it is about", async () => {
  const { tracer, named } = recorder();
  const model = modelFor(stubProvider([textReply("Hi")]), { model: "gpt-5" });
  await traced(new Agent({ model, temperature: 0 }), { tracer }).run("Go").result;

  const [{ name, attributes }] = named("chat gpt-5")[0].events;
  assert.deepEqual([name, attributes["agentfold.warning.code"]], ["agentfold.warning", "setting_dropped"]);
});

test("progress, sources and approvals are events on spans, with content only if that is recorded", async () => {
  const tools = [
    simpleTool("find", (_, { progress, cite }) => [progress("Oslo"), cite({ title: "Oslo" })]),
    simpleTool("email", assert.fail, { allowScopes: [], ifNotCleared: "ask" }),
  ];
  for (const recordContent of [false, true]) {
    const { tracer, spans } = recorder();
    const model = { ...testModel([calling("find", "email")]), allowScopes: ["pii"] };
    await traced(new Agent({ model, tools, scope: "pii" }), { tracer, recordContent }).run("Go").result;
    const events = Object.fromEntries(
      spans().flatMap((span) => span.events.map((it) => [it.name, it.attributes])),
    );
    assert.deepEqual(events["agentfold.progress"], recordContent ? { "agentfold.progress": '"Oslo"' } : {});
    assert.deepEqual(
      events["agentfold.source"],
      recordContent ? { "agentfold.source": '{"title":"Oslo"}' } : {},
    );
    assert.deepEqual(events["agentfold.approval_request"]["agentfold.scopes"], ["pii"]);
  }
});

test("spans tell of a block, and hold no text that a hook took out", async () => {
  const { tracer, spans, named: spansNamed } = recorder();
  const hooks = {
    beforeRun: ({ messages }) => ({ block: messages[0].content === "Bad" && "No." }),
    transformText: () => new TransformStream({ transform: (_, controller) => controller.enqueue("Hidden") }),
  };
  const agent = traced(new Agent({ model: testModel([{ text: "Secret" }]), hooks }), {
    tracer,
    recordContent: true,
  });
  for (const input of ["Bad", "Good"]) await agent.run(input).result;
  const blocked = spansNamed("invoke_agent").map(({ attributes }) => attributes["agentfold.blocked"]);
  assert.deepEqual(blocked, [true, undefined]);
  assert.deepEqual(JSON.stringify(spans().map(({ attributes }) => attributes)).match(/Secret|Hidden/g), [
    "Hidden",
  ]);
});

test("a script's calls are spans below its own, and its error is content", async () => {
  const { tracer, paths, named, spans } = recorder();
  const agent = scriptAgent([simpleTool("look", () => "Oslo")]);
  await traced(agent, { tracer }).run("throw await tools.look()").result;

  const script = "invoke_agent > execute_tool run_code > script run_code";
  assert.deepEqual(
    paths().filter((path) => path.startsWith(script)),
    [script, `${script} > execute_tool look`],
  );
  assert.equal(named("script run_code")[0].attributes["error.type"], "tool_failed");
  assert.doesNotMatch(inspect(spans(), { depth: 4 }), /Oslo/);
});

test("a request's span has the provider's ids, also if it failed", async () => {
  const { tracer, named } = recorder();
  const model = providerModel([
    [Object.assign(failure(503), { requestId: "req_1" })],
    ["Hi", finish({ response: { id: "resp_2", model: "exact", requestId: "req_2" } })],
  ]);
  await traced(new Agent({ model, retry: { initialMs: 0 } }), { tracer }).run("Go").result;
  const keys = ["gen_ai.response.id", "gen_ai.response.model", "agentfold.request_id"];
  assert.deepEqual(
    named("chat provider").map(({ attributes }) => keys.map((key) => attributes[key])),
    [
      [undefined, undefined, "req_1"],
      ["resp_2", "exact", "req_2"],
    ],
  );
});

for (const recordContent of [false, true]) {
  test(`each call of the provider's has a span that ends, with recordContent: ${recordContent}`, async () => {
    const { tracer, named, paths, spans } = recorder();
    const model = providerModel([
      [providerCall("long", "running", { query: "secret" }), { type: "tool_call", name: "echo", args: {} }],
      [providerCall("lost", "running"), failure(503)],
      [
        providerCall("long", "completed"),
        providerCall("bad", "failed"),
        providerCall("open", "running"),
        finish({ files: [PIXEL] }),
      ],
    ]);
    const agent = new Agent({ model, tools: [simpleTool("echo", () => "")], retry: { initialMs: 0 } });
    await traced(agent, { tracer, recordContent }).run("Go").result;

    const outcomes = named("execute_tool web_search").map(({ attributes }) => [
      attributes["gen_ai.tool.call.id"],
      attributes["error.type"] ?? attributes["agentfold.unfinished"],
    ]);
    assert.deepEqual(outcomes, [
      ["lost", true],
      ["long", undefined],
      ["bad", "tool_error"],
      ["open", true],
    ]);
    const path = "invoke_agent > chat provider > execute_tool web_search";
    assert.equal(paths().filter((other) => other === path).length, 4);

    const recorded = JSON.stringify(spans().map(({ attributes }) => attributes));
    assert.equal(recorded.includes("secret"), recordContent);
    assert.equal(recorded.includes("server_tool_call"), recordContent);
    assert.equal(recorded.includes("image/png"), recordContent);
    assert.ok(!recorded.includes(PIXEL.data));
  });
}
