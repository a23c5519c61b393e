import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { Agent, AgentContext, ModelRegistry, tool, toolContent } from "agentfold";
import { fromLanguageModel } from "agentfold/ai-sdk";
import { MockLanguageModelV4 } from "ai/test";
import { z } from "zod";
import {
  callBlock,
  claude,
  claudeEvents,
  claudeReply,
  claudeSays,
  openai,
  textBlock,
  thinkingBlock,
  VERSIONS,
} from "../support/ai-sdk.mjs";
import { collect, ofType } from "../support/events.mjs";
import { textReply } from "../support/openai.mjs";
import { startProvider, stubProvider } from "../support/provider.mjs";
import { sseResponse } from "../support/sse.mjs";
import { aborted, never } from "../support/waiting.mjs";

const BYTES = "iVBORw0KGgo=";
const IMAGE = { type: "image", mediaType: "image/png", data: BYTES };
const PDF = { type: "file", mediaType: "application/pdf", data: BYTES };
const CITY = { type: "object", properties: { city: { type: "string" } }, required: ["city"] };

function weather(execute = ({ city }) => `Rain in ${city}`) {
  return tool({ name: "weather", description: "Now", parameters: CITY, execute });
}

function weatherCall(id = "toolu_1") {
  return callBlock(id, "weather", '{"city":', '"Oslo"}');
}

function sourcesOf(blocks) {
  return blocks.map(({ type, source }) => [type, source.data ?? source.url]);
}

for (const version of VERSIONS) {
  describe(`specification ${version}`, () => {
    function setUp(replies, options) {
      const provider = stubProvider(replies);
      const model = claude(provider, version);
      assert.equal(model.specificationVersion, version);
      return {
        agent: new Agent({ model: fromLanguageModel(model), ...options }),
        requests: provider.requests,
      };
    }

    test("the agent's prompt, tools and settings reach the provider", async () => {
      const settings = {
        system: "Be brief.",
        temperature: 0.5,
        maxTokens: 99,
        toolChoice: { name: "weather" },
      };
      const { agent, requests } = setUp([claudeSays("Hello")], { tools: [weather()], ...settings });
      assert.equal((await agent.run("Hi").result).text, "Hello");
      const { system, messages, tools, tool_choice, temperature, max_tokens } = requests[0].body;
      assert.deepEqual(system, [{ type: "text", text: "Be brief." }]);
      assert.deepEqual(messages, [{ role: "user", content: [{ type: "text", text: "Hi" }] }]);
      assert.deepEqual(
        [tools[0].name, tools[0].description, tools[0].input_schema],
        ["weather", "Now", CITY],
      );
      assert.deepEqual([tool_choice, temperature, max_tokens], [{ type: "tool", name: "weather" }, 0.5, 99]);
    });

    test("each call gets its result, and cut-off arguments get an error", async () => {
      const calls = [weatherCall(), callBlock("toolu_2", "weather", '{"city":"Ber')];
      const { agent, requests } = setUp([claudeReply(calls), claudeSays("Wet")], { tools: [weather()] });
      await agent.run("Go").result;
      const [, turn, results] = requests[1].body.messages;
      assert.deepEqual(
        turn.content.map(({ input }) => input),
        [{ city: "Oslo" }, {}],
      );
      const [good, bad] = results.content;
      assert.deepEqual([good.tool_use_id, good.content], ["toolu_1", "Rain in Oslo"]);
      assert.deepEqual([bad.tool_use_id, bad.is_error], ["toolu_2", true]);
    });

    test("images and files go out as bytes or as URLs", async () => {
      const url = "https://example.com/cat.png";
      const { agent, requests } = setUp([claudeSays("A cat")]);
      await agent.run([IMAGE, PDF, { type: "image", mediaType: "image/png", url }]).result;
      assert.deepEqual(sourcesOf(requests[0].body.messages[0].content), [
        ["image", BYTES],
        ["document", BYTES],
        ["image", url],
      ]);
    });

    test("a tool's result can hold images and files", async () => {
      const tools = [weather(() => toolContent([IMAGE, PDF]))];
      const { agent, requests } = setUp([claudeReply([weatherCall()]), claudeSays("Wet")], { tools });
      await agent.run("Go").result;
      const [result] = requests[1].body.messages.at(-1).content;
      assert.deepEqual(sourcesOf(result.content), [
        ["image", BYTES],
        ["document", BYTES],
      ]);
    });

    test("a URL in a tool's result reaches the provider", async () => {
      const url = "https://example.com/map.png";
      const tools = [weather(() => toolContent([{ type: "image", mediaType: "image/png", url }]))];
      const { agent, requests } = setUp([claudeReply([weatherCall()]), claudeSays("Wet")], { tools });
      await agent.run("Go").result;
      const [result] = requests[1].body.messages.at(-1).content;
      const expected =
        version === "v2" ? { type: "text", text: url } : { type: "image", source: { type: "url", url } };
      assert.deepEqual(result.content, [expected]);
    });

    test("signed reasoning goes back in its place, after the context was saved and loaded", async () => {
      const blocks = [
        thinkingBlock("Hm.", "sig-1"),
        textBlock("One 🌧"),
        thinkingBlock("So.", "sig-2"),
        textBlock("Two"),
      ];
      const run = setUp([claudeReply(blocks)]).agent.run("Go");
      const thoughts = ofType(await collect(run), "reasoning_delta").map(({ content }) => content);
      assert.deepEqual(thoughts, ["Hm.", "So."]);

      const saved = JSON.stringify((await run.result).context);
      const { agent, requests } = setUp([claudeSays("Three")]);
      await agent.run("More", { context: AgentContext.fromJSON(JSON.parse(saved)) }).result;
      assert.deepEqual(requests[0].body.messages[1].content, [
        { type: "thinking", thinking: "Hm.", signature: "sig-1" },
        { type: "text", text: "One 🌧" },
        { type: "thinking", thinking: "So.", signature: "sig-2" },
        { type: "text", text: "Two" },
      ]);
    });

    test("cached tokens are part of the input", async () => {
      const usage = { input_tokens: 10, cache_read_input_tokens: 200, cache_creation_input_tokens: 30 };
      const result = await setUp([claudeSays("Hi", { usage })]).agent.run("Go").result;
      assert.deepEqual(result.usage, { input: 240, output: 5, cacheRead: 200, cacheWrite: 30, reasoning: 0 });
    });

    test("the reason for the end of a reply is kept", async () => {
      // Version 2 does not tell a refusal from a filter.
      const refusal = version === "v2" ? "content_filter" : "refusal";
      const reasons = { end_turn: "stop", max_tokens: "length", refusal, something_new: "other" };
      for (const [reason, expected] of Object.entries(reasons)) {
        const { finishReason } = await setUp([claudeSays("Hi", { reason })]).agent.run("Go").result;
        assert.equal(finishReason, expected);
      }
    });

    test("an abort hangs up on the provider", async (t) => {
      const opening = claudeEvents([textBlock("Hel")]).slice(0, 3);
      const provider = await startProvider(t, [sseResponse([...opening, never()])]);
      const run = new Agent({ model: fromLanguageModel(claude(provider, version)) }).run("Go");
      await collect(run, ({ type }) => type === "text_delta" && run.abort());
      await aborted(provider.requests[0].signal);
      assert.equal((await run.result).status, "aborted");
    });
  });
}

test("a call that the core gave a fresh id goes back under that id, as its result does", async () => {
  const turn = () => claudeReply([thinkingBlock("Hm.", "sig"), weatherCall("same")]);
  const provider = stubProvider([turn(), turn(), claudeSays("Wet")]);
  await new Agent({ model: fromLanguageModel(claude(provider)), tools: [weather()] }).run("Go").result;
  const [call, result] = provider.requests[2].body.messages.slice(-2).map(({ content }) => content.at(-1));
  assert.notEqual(call.id, "same");
  assert.equal(result.tool_use_id, call.id);
});

function signaturesIn({ body }) {
  return body.messages.flatMap(({ content }) => content.flatMap((block) => block.signature ?? []));
}

test("thinking goes back only while all before it is unchanged", async () => {
  const provider = stubProvider(() => claudeReply([thinkingBlock("Hm.", "sig"), textBlock("Hello")]));
  const agent = new Agent({ model: fromLanguageModel(claude(provider)), system: "Be brief." });
  const { context } = await agent.run("Hi").result;
  for (const change of [{}, { system: "Be long." }, { tools: [weather()] }]) {
    await agent.run("More", { context: context.fork(), ...change }).result;
  }
  assert.deepEqual(provider.requests.slice(1).map(signaturesIn), [["sig"], [], []]);
});

test("after a fold, earlier thinking is left out and later thinking goes back", async () => {
  const step = (id, usage) => claudeReply([thinkingBlock("Hm.", id), weatherCall(id)], { usage });
  const provider = stubProvider([step("a"), step("b", { input_tokens: 2500 }), step("c"), claudeSays("Wet")]);
  const results = ["word ".repeat(2000), "Rain", "Rain"];
  const run = new Agent({
    model: fromLanguageModel(claude(provider)),
    tools: [weather(() => results.shift())],
    fold: { atTokens: 1000, keepSteps: 1, summarize: () => "It rains." },
  }).run("Go");
  assert.equal(ofType(await collect(run), "fold").length, 1);
  assert.deepEqual(provider.requests.map(signaturesIn), [[], ["a"], [], ["c"]]);
});

test("what Anthropic refuses in a history is left out: blank text, and thinking that ends a turn", async () => {
  const cut = claudeReply([textBlock("\n"), thinkingBlock("Hm.", "sig")], { reason: "max_tokens" });
  const provider = stubProvider([cut, claudeSays("Hello")]);
  const agent = new Agent({ model: fromLanguageModel(claude(provider)) });
  const [blank, hi] = [" ", "Hi"].map((text) => ({ type: "text", text }));
  const { context } = await agent.run([blank, hi]).result;
  await agent.run([hi], { context }).result;
  assert.deepEqual(provider.requests[1].body.messages, Array(2).fill({ role: "user", content: [hi] }));
});

test("a call by a name that providers refuse goes back under a legal one", async () => {
  const provider = stubProvider([claudeReply([callBlock("a", "get weather", "{}")]), claudeSays("Oh")]);
  await new Agent({ model: fromLanguageModel(claude(provider)), tools: [weather()] }).run("Go").result;
  assert.equal(provider.requests[1].body.messages[1].content[0].name, "invalid_tool_name");
});

test("another model gets a reply's text, and none of its reasoning", async () => {
  const first = stubProvider([claudeReply([thinkingBlock("Hm.", "sig"), textBlock("Hello")])]);
  const { context } = await new Agent({ model: fromLanguageModel(claude(first)) }).run("Hi").result;
  const second = stubProvider([claudeSays("Bye")]);
  const models = new ModelRegistry().registerAdapter("other", fromLanguageModel(claude(second)));
  await new Agent({ models, model: "other" }).run("Bye", { context }).result;
  assert.deepEqual(second.requests[0].body.messages[1].content, [{ type: "text", text: "Hello" }]);
});

test("call options go with each request, and the agent's settings replace them", async () => {
  const provider = stubProvider([textReply("Hi")]);
  const model = fromLanguageModel(openai(provider).chat("gpt-4o"), {
    temperature: 1,
    maxOutputTokens: 50,
    headers: { "x-team": "blue" },
    providerOptions: { openai: { user: "ada" } },
  });
  await new Agent({ model, temperature: 0 }).run("Go").result;
  const [{ headers, body }] = provider.requests;
  assert.deepEqual([body.temperature, body.max_tokens, body.user, headers["x-team"]], [0, 50, "ada", "blue"]);
});

test("the agent's reasoning effort reaches a provider of specification v4", async () => {
  const provider = stubProvider([textReply("Hi")]);
  await new Agent({ model: fromLanguageModel(openai(provider).chat("gpt-5")), reasoning: "low" }).run("Go")
    .result;
  assert.equal(provider.requests[0].body.reasoning_effort, "low");
});

test("an output schema goes out with its objects closed, as strict mode demands", async () => {
  const provider = stubProvider([textReply('{"stops":[{"city":"Oslo"}]}')]);
  const output = z.object({ stops: z.array(z.object({ city: z.string() })) });
  const agent = new Agent({ model: fromLanguageModel(openai(provider, "v2").chat("gpt-4o")), output });
  assert.deepEqual((await agent.run("Go").result).output, { stops: [{ city: "Oslo" }] });
  const { schema } = provider.requests[0].body.response_format.json_schema;
  assert.equal(schema.additionalProperties, false);
  assert.deepEqual(schema.properties.stops.items, { ...CITY, additionalProperties: false });
});

test("an output that is no object is asked for inside one", async () => {
  const provider = stubProvider([textReply('{"value":["Oslo"]}')]);
  const output = { type: "array", items: { type: "string" } };
  const agent = new Agent({ model: fromLanguageModel(openai(provider).chat("gpt-4o")), output });
  assert.deepEqual((await agent.run("Go").result).output, ["Oslo"]);
  assert.deepEqual(provider.requests[0].body.response_format.json_schema.schema.properties, {
    value: output,
  });
});

test("an output that is asked for inside an object still refers to itself", async () => {
  const provider = stubProvider([textReply('{"value":[[]]}')]);
  const items = { anyOf: [{ $ref: "#" }, { $ref: "#/$defs/city" }] };
  const output = { type: "array", items, $defs: { city: CITY } };
  await new Agent({ model: fromLanguageModel(openai(provider).chat("gpt-4o")), output }).run("Go").result;
  const { value } = provider.requests[0].body.response_format.json_schema.schema.properties;
  assert.deepEqual(value.items.anyOf, [{ $ref: "#/properties/value" }, { $ref: "#/$defs/city" }]);
});

test("each piece of a call's arguments gives a chunk, so that a long call does not look stalled", async () => {
  const pieces = [...'{"city":"Llanfairpwllgwyngyll"}'];
  const provider = stubProvider([claudeReply([callBlock("toolu_1", "weather", ...pieces)])]);
  const request = { messages: [{ role: "user", content: "Go" }], tools: [] };
  const { signal } = new AbortController();
  const chunks = await collect(fromLanguageModel(claude(provider)).chatStream(request, { signal }));
  assert.ok(chunks.findIndex(({ type }) => type === "tool_call") >= pieces.length);
});

test("a file that the model made goes back to it, as bytes or as a URL", async () => {
  const url = new URL("https://example.com/made.png");
  const file = (data) => ({ type: "file", mediaType: "image/png", data });
  const finish = {
    type: "finish",
    finishReason: { unified: "stop" },
    usage: { inputTokens: {}, outputTokens: {} },
  };
  const parts = [
    file({ type: "data", data: Buffer.from(BYTES, "base64") }),
    file({ type: "url", url }),
    finish,
  ];
  const model = new MockLanguageModelV4({ doStream: async () => ({ stream: ReadableStream.from(parts) }) });
  const agent = new Agent({ model: fromLanguageModel(model) });
  const { context } = await agent.run("Draw").result;
  await agent.run("Again", { context }).result;
  assert.deepEqual(model.doStreamCalls[1].prompt[1].content, [
    file({ type: "data", data: BYTES }),
    file({ type: "url", url }),
  ]);
});

test("a wrong model or option gives invalid_config, and names it", () => {
  const provider = openai(stubProvider([]));
  const refusal = (message) => ({ code: "invalid_config", message });
  assert.throws(() => fromLanguageModel("openai/gpt-5"), refusal(/language model/));
  assert.throws(() => fromLanguageModel(provider), refusal(/language model/));
  assert.throws(() => fromLanguageModel({ specificationVersion: "v1", doStream: never }), refusal(/v1/));
  assert.throws(() => fromLanguageModel(provider("gpt-5"), "fast"), refusal(/callOptions/));
  assert.throws(() => fromLanguageModel(provider("gpt-5"), { prompt: [] }), refusal(/callOptions\.prompt/));
  assert.throws(() => fromLanguageModel(provider("gpt-5"), { tools: {} }), refusal(/callOptions\.tools/));
});

test("a turn that the provider paused goes on, and one that overflowed fails", async () => {
  const run = (...replies) =>
    new Agent({ model: fromLanguageModel(claude(stubProvider(replies))) }).run("Go").result;

  assert.equal(
    (await run(claudeSays("Searching", { reason: "pause_turn" }), claudeSays("Found"))).text,
    "Found",
  );
  await assert.rejects(run(claudeReply([], { reason: "model_context_window_exceeded" })), {
    code: "context_overflow",
  });
});

test("the agent's sampling settings and an adapted, strict tool reach the provider", async () => {
  const provider = stubProvider([textReply("Hi")]);
  const properties = { pair: { type: "array", items: [{ type: "string" }] } };
  const tools = [
    tool({ name: "tuple", description: "", parameters: { type: "object", properties } }),
    tool({ name: "exact", description: "", parameters: CITY, strict: true }),
  ];
  const model = fromLanguageModel(openai(provider).chat("gpt-4.1"));
  await new Agent({ model, tools, topP: 0.5, stopSequences: ["END"], seed: 7 }).run("Go").result;

  const {
    top_p,
    stop,
    seed,
    tools: [tuple, exact],
  } = provider.requests[0].body;
  assert.deepEqual([top_p, stop, seed, exact.function.strict], [0.5, ["END"], 7, true]);
  assert.deepEqual(tuple.function.parameters.properties.pair.prefixItems, [{ type: "string" }]);
});
