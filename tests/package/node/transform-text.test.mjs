import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent } from "agentfold";
import { fromLanguageModel } from "agentfold/ai-sdk";
import { callBlock, claude, claudeReply, claudeSays, textBlock, thinkingBlock } from "../support/ai-sdk.mjs";
import { collect, collectFailure, deltasOf, ofType } from "../support/events.mjs";
import { modelFor } from "../support/openai.mjs";
import { stubProvider } from "../support/provider.mjs";
import { asTool, callOf, contentsOf, scripted, streaming } from "../support/runs.mjs";
import { sseEvent, sseResponse } from "../support/sse.mjs";
import { simpleTool } from "../support/tools.mjs";
import { aborted, deferred, never } from "../support/waiting.mjs";
import { PROTOCOLS, REPLY_IN } from "./fixtures/protocols.mjs";

const echo = simpleTool("echo", (args) => args);

function mapping(change) {
  const transform = async (text, controller) => controller.enqueue(await change(text));
  return { transformText: () => new TransformStream({ transform }) };
}

/** Holds all of the text back, and gives what `change` makes of it. */
function whole(change) {
  function transformText(input) {
    let all = "";
    const transform = (text) => {
      all += text;
    };
    const flush = async (controller) => controller.enqueue(await change(all, input));
    return new TransformStream({ transform, flush });
  }
  return { transformText };
}

const hideSecret = whole((text) => text.replaceAll("secret", "[…]"));

test("text streams through the hooks in order, before the reply has ended", async () => {
  const seen = deferred();
  const hooks = [mapping((text) => text.toUpperCase()), mapping((text) => `${text}x`)];
  const run = new Agent({ model: streaming("a", seen.promise, "b"), hooks }).run("Go");
  const events = await collect(run, ({ type }) => type === "text_delta" && seen.resolve());
  assert.deepEqual(deltasOf(events), ["Ax", "Bx"]);
  assert.equal((await run.result).text, "AxBx");
});

for (const protocol of PROTOCOLS) {
  test(`${protocol}: only what comes out is emitted, kept and sent again, beside its signature`, async () => {
    const provider = stubProvider(() => REPLY_IN[protocol]({ text: "A secret!", signature: "SIGNED" }));
    const agent = new Agent({ model: modelFor(provider, { protocol }), hooks: hideSecret });
    const run = agent.run("Go");
    const events = await collect(run);
    const { context } = await run.result;
    await agent.run("Again", { context }).result;

    const sent = JSON.stringify(provider.requests[1].body);
    assert.doesNotMatch(JSON.stringify([events, context]) + sent, /secret/);
    assert.match(sent, /"A \[…\]!"/);
    assert.match(sent, /SIGNED/);
  });
}

for (const [way, connect] of Object.entries({
  "the protocol": (provider) => modelFor(provider, { protocol: "anthropic" }),
  fromLanguageModel: (provider) => fromLanguageModel(claude(provider)),
})) {
  test(`through ${way}, changed text loses its citations, and stays between thinking and calls`, async () => {
    const citation = { type: "web_search_result_location", cited_text: "secret", url: "https://a.test" };
    const cited = [
      ...textBlock("ret"),
      { type: "citations_delta", citation: { ...citation, title: "A", encrypted_index: "x" } },
    ];
    const blocks = [thinkingBlock("Hm", "SIGNED"), textBlock("A sec"), cited, callBlock("c1", "echo", "{}")];
    const provider = stubProvider([claudeReply(blocks, { reason: "tool_use" }), claudeSays("Done.")]);
    const { context } = await new Agent({ model: connect(provider), tools: [echo], hooks: hideSecret }).run(
      "Go",
    ).result;

    const { content } = provider.requests[1].body.messages[1];
    assert.deepEqual(
      content.map(({ type, text }) => text ?? type),
      ["thinking", "A […]", "tool_use"],
    );
    assert.doesNotMatch(JSON.stringify([content, context]), /secret/);
  });
}

test("commentary before a final answer does not get past the hook as reasoning", async () => {
  const item = (phase, text) => ({
    type: "message",
    role: "assistant",
    phase,
    content: [{ type: "output_text", text }],
  });
  const output = [item("commentary", "A secret"), item("final_answer", "Done.")];
  const provider = stubProvider([
    sseResponse([sseEvent({ type: "response.completed", response: { output } })]),
  ]);
  const run = new Agent({
    model: modelFor(provider, { protocol: "openai-responses" }),
    hooks: hideSecret,
  }).run("Go");
  assert.doesNotMatch(JSON.stringify(await collect(run)), /secret/);
  assert.equal((await run.result).text, "Done.");
});

test("an adapter's own data is dropped if the text changed, since it may hold that text", async () => {
  const { agent } = scripted(
    ["A secret", "Plain"].map((text) => ({ text, native: { text } })),
    { hooks: hideSecret },
  );
  const replyOf = async () => (await agent.run("Go").result).context.messages[1];
  assert.equal((await replyOf()).native, undefined);
  assert.deepEqual((await replyOf()).native.data, { text: "Plain" });
});

test("each attempt gets a new stream, and a failed one's is cancelled with what it held", async () => {
  const signals = [];
  const noting = { transformText: (input) => signals.push(input.signal) && hideSecret.transformText(input) };
  const { agent } = scripted([{ text: "Lost", error: { status: 503 } }, "Kept"], { hooks: noting });
  assert.deepEqual(deltasOf(await collect(agent.run("Go"))), ["Kept"]);
  assert.deepEqual(
    signals.map((signal) => signal.aborted),
    [true, false],
  );
});

test("a throw fails the run and cancels the request, and none of the rest is shown or kept", async () => {
  const cause = new Error("Rude");
  const refuse = mapping((text) => (text === "bad" ? Promise.reject(cause) : text));
  const requested = deferred();
  const inner = streaming("good", "bad", "rest", never());
  const model = { chatStream: (_, { signal }) => requested.resolve(signal) ?? inner.chatStream() };
  const run = new Agent({ model, hooks: [refuse, mapping(String)], keepPartial: true }).run("Go");
  const { events, error } = await collectFailure(run);

  assert.deepEqual(
    [error.code, error.message, error.cause],
    ["hook_failed", "transformText threw: Rude", cause],
  );
  assert.doesNotMatch(deltasOf(events).join(), /bad|rest/);
  await aborted(await requested.promise);
});

test("an error does not quote a reply that cannot be read", async () => {
  const broken = () => sseResponse([sseEvent('{"choices":[{"delta":{"content":"A secret'), sseEvent({})]);
  const run = new Agent({
    model: modelFor(stubProvider(broken)),
    hooks: hideSecret,
    retry: { initialMs: 0 },
  }).run("Go");
  const { events, error } = await collectFailure(run);
  assert.equal(error.code, "invalid_response");
  assert.doesNotMatch(JSON.stringify(events), /secret/);
});

test("a hook that returns no stream, or a stream of other values, fails the run", async () => {
  const failureWith = (hooks) => scripted(["A secret"], { hooks }).agent.run("Go").result;
  await assert.rejects(failureWith({ transformText() {} }), { message: /must return a TransformStream/ });
  await assert.rejects(failureWith(mapping(() => 7)), { code: "hook_failed", message: /must give strings/ });
});

test("a stream that ends early cuts the text, and the reply's calls still run", async () => {
  const transform = (text, controller) => controller.enqueue(text) ?? controller.terminate();
  const model = streaming("One", "Two", { type: "tool_call", name: "echo", args: {} });
  const hooks = { transformText: () => new TransformStream({ transform }) };
  const { context } = await new Agent({ model, tools: [echo], hooks, maxSteps: 1 }).run("Go").result;
  assert.deepEqual(contentsOf(context), ["Go", "One", "{}"]);
});

test("a character that the stream splits in two stays whole", async () => {
  function transform(text, controller) {
    for (const unit of text.split("")) controller.enqueue(unit);
  }
  const { agent } = scripted(["a😀b"], {
    hooks: { transformText: () => new TransformStream({ transform }) },
  });
  assert.equal((await agent.run("Go").result).text, "a😀b");
});

test("output and its partial values are made of what comes out", async () => {
  const options = { hooks: hideSecret, output: { type: "object" }, partials: true };
  const events = await collect(scripted(['{"a":"secret"}'], options).agent.run("Go"));
  assert.deepEqual(ofType(events, "text_delta")[0].partial, { a: "[…]" });
  assert.deepEqual(events.at(-1).result.output, { a: "[…]" });
});

test("a judge can use the model whose only slot the reply held", async () => {
  const model = { ...streaming("Fine"), limits: { concurrency: 1 } };
  const judge = whole(
    async (text, { signal }) => `${text}: ${(await new Agent({ model }).run(text, { signal }).result).text}`,
  );
  assert.equal((await new Agent({ model, hooks: judge }).run("Go").result).text, "Fine: Fine");
});

test("children that wait for their hooks do not give two calls one id", async () => {
  const [bothWait, waiting] = [deferred(), []];
  const slow = whole(async (text) => {
    if (waiting.push(text) === 2) bothWait.resolve();
    await bothWait.promise;
    return text;
  });
  const same = { toolCalls: [{ id: "same", name: "echo", args: {} }] };
  const child = scripted([same, same, "A", "B"], { tools: [echo], hooks: slow }).agent;
  const twice = { toolCalls: [1, 2].map(() => ({ name: "helper", args: { input: "Go" } })) };
  const { context } = await scripted([twice, "Done."], { tools: [asTool(child)] }).agent.run("Go").result;
  const ids = context
    .nodes()
    .flatMap(({ messages }) => messages[0].toolCalls ?? [])
    .map(({ id }) => id);
  assert.equal(new Set(ids).size, 4);
});

test("neither a sub-agent's text nor a summary passes the hook", async () => {
  const child = scripted(["A secret"]).agent;
  const options = { tools: [asTool(child)], hooks: hideSecret };
  const { agent, requests } = scripted(
    [callOf("helper", { input: "Go" }), "Done.", "Its secret", "Bye"],
    options,
  );
  const { context } = await agent.run("Go").result;
  await agent.run("More", { context, fold: { atTokens: 1, keepSteps: 0 } }).result;
  assert.equal(contentsOf(requests[1]).at(-1), "A secret");
  assert.match(contentsOf(requests[3])[0], /Its secret/);
});

test("a transform is told the labels of the provider's tools, which the text may come from", async () => {
  const told = [];
  const hooks = whole((text, { scopes }) => {
    told.push(scopes);
    return text;
  });
  const providerTools = [{ definition: { type: "file_search" }, scope: "internal" }];
  await new Agent({ model: { ...streaming("Secret"), providerTools }, hooks }).run("Look").result;

  assert.deepEqual(told, [["internal"]]);
});
