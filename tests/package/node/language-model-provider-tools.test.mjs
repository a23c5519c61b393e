// Tools that the provider runs, and the sources, files and ids of a reply, through the AI SDK's real providers.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { inspect } from "node:util";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createVertexAnthropic } from "@ai-sdk/google-vertex/anthropic/edge";
import { Agent, AgentContext, ModelRegistry, tool } from "agentfold";
import { fromLanguageModel } from "agentfold/ai-sdk";
import {
  API_KEY,
  anthropic,
  callBlock,
  claude,
  claudeEvents,
  claudeReply,
  claudeSays,
  openai,
  textBlock,
  VERSIONS,
} from "../support/ai-sdk.mjs";
import { IMAGE, PNG } from "../support/conversion.mjs";
import { collect, collectFailure, ofType } from "../support/events.mjs";
import { readRecording, recordedExchanges, skip } from "../support/outside-data.mjs";
import { stubProvider } from "../support/provider.mjs";
import { reopened } from "../support/runs.mjs";
import { eventsIn, sseEvent, sseResponse } from "../support/sse.mjs";

const STREAM = { "content-type": "text/event-stream" };
const PAGE = { type: "web_search_result", url: "https://example.com/a", title: "A", encrypted_content: "x" };
const SHOUT = {
  transformText: () => new TransformStream({ transform: (text, out) => out.enqueue(text.toUpperCase()) }),
};

function feature(name) {
  return recordedExchanges(name)[0].body;
}

function playing(body, headers) {
  return () => new Response(body, { headers: { ...STREAM, ...headers } });
}

function offering(model, definition, options) {
  return fromLanguageModel(model, { providerTools: [{ definition, scope: "found" }], ...options });
}

/** Runs two turns, with the context saved and opened between them. Gives the events and the reply of the first. */
async function twoTurns(options) {
  const agent = new Agent(options);
  const run = agent.run("Go");
  const events = await collect(run);
  const context = reopened((await run.result).context);
  const reply = context.messages.at(-1);
  await agent.run("More", { context }).result;
  return { events, reply };
}

/** The last state of each of the provider's calls. */
function callsIn(events) {
  const calls = new Map();
  for (const { type, ...call } of ofType(events, "provider_tool")) {
    calls.set(call.id, { ...calls.get(call.id), ...call });
  }
  return [...calls.values()];
}

function outcomesIn(events) {
  return callsIn(events).map(({ name, status }) => `${name} ${status}`);
}

function searchBlocks(content = [PAGE], query = "fjords") {
  const input = { type: "input_json_delta", partial_json: JSON.stringify({ query }) };
  return [
    [{ type: "server_tool_use", id: "srvtoolu_1", name: "web_search", input: {} }, input],
    [{ type: "web_search_tool_result", tool_use_id: "srvtoolu_1", content }],
  ];
}

function typesOf({ content }) {
  return content.map(({ type }) => type);
}

for (const version of VERSIONS) {
  describe(`Claude through specification ${version}`, () => {
    const { tools } = anthropic({}, version);

    function searching(replies) {
      const provider = stubProvider(replies);
      const model = offering(claude(provider, version), tools.webSearch_20250305({ maxUses: 2 }));
      return { model, requests: provider.requests };
    }

    test("a recorded search gives events, sources, ids and a label, and goes back", { skip }, async () => {
      const body = readRecording("anthropic-messages/web-search-stream");
      const { model, requests } = searching(playing(body, { "request-id": "req_1" }));
      const { events, reply } = await twoTurns({ model: { ...model, allowScopes: ["found"] }, hooks: SHOUT });

      const [{ message }, ...recorded] = eventsIn(body);
      const results = recorded
        .map((event) => event.content_block)
        .filter((block) => block?.type === "web_search_tool_result");
      const urls = new Set(results.flatMap(({ content }) => content.map(({ url }) => url)));
      assert.deepEqual(requests[0].body.tools, [
        { type: "web_search_20250305", name: "web_search", max_uses: 2 },
      ]);
      assert.equal(ofType(events, "provider_tool")[0].status, "running");
      assert.deepEqual(
        outcomesIn(events),
        results.map(() => "web_search completed"),
      );
      assert.equal(typeof callsIn(events)[0].args.query, "string");
      assert.deepEqual(
        reply.sources.map(({ url }) => url),
        [...urls],
      );
      assert.deepEqual(
        ofType(events, "source").map(({ source }) => source),
        reply.sources,
      );
      assert.deepEqual(reply.scopes, ["found"]);
      const { response } = ofType(events, "step_end")[0];
      assert.deepEqual(response, { id: message.id, model: message.model, requestId: "req_1" });

      const sent = requests[1].body.messages[1].content;
      const secretsOf = (blocks) =>
        blocks.flatMap(({ content }) => content.map((it) => it.encrypted_content));
      assert.deepEqual(
        secretsOf(sent.filter(({ type }) => type === "web_search_tool_result")),
        secretsOf(results),
      );
      assert.deepEqual(
        sent.filter(({ type }) => type === "text"),
        [{ type: "text", text: reply.content }],
      );
      assert.equal(reply.content, reply.content.toUpperCase());
    });

    test("recorded code execution goes back, in its container until that expires", { skip }, async (t) => {
      const body = feature("anthropic-code-execution");
      const { container } = eventsIn(body).find(({ type }) => type === "message_delta").delta;
      for (const [offset, expected] of [
        [-1000, container.id],
        [1000, undefined],
      ]) {
        t.mock.method(Date, "now", () => Date.parse(container.expires_at) + offset);
        const provider = stubProvider(playing(body));
        const providerTools = [{ definition: tools.codeExecution_20250825() }];
        const model = fromLanguageModel(claude(provider, version), { providerTools });
        const { events } = await twoTurns({ model, hooks: SHOUT });

        const blocks = eventsIn(body).flatMap((event) => event.content_block ?? []);
        const ofProvider = (list) =>
          list.filter(({ type }) => type !== "text").map((it) => [it.type, it.name]);
        const { messages, container: sent } = provider.requests[1].body;
        assert.deepEqual(ofProvider(messages[1].content), ofProvider(blocks));
        assert.deepEqual(new Set(outcomesIn(events)), new Set(["code_execution completed"]));
        assert.equal(sent?.id ?? sent, expected);
      }
    });

    test("a search that failed says so", async () => {
      const failure = { type: "web_search_tool_result_error", error_code: "max_uses_exceeded" };
      const { model } = searching([claudeReply([...searchBlocks(failure), textBlock("No")])]);
      assert.deepEqual(outcomesIn(await collect(new Agent({ model }).run("Go"))), ["web_search failed"]);
    });

    test("a call that never ended is left out of the next turn", async () => {
      const cut = claudeReply([textBlock("Hm"), searchBlocks()[0]], { reason: "max_tokens" });
      const { model, requests } = searching([cut, claudeSays("Hi")]);
      await twoTurns({ model: { ...model, allowScopes: ["found"] } });
      assert.deepEqual(typesOf(requests[1].body.messages[1]), ["text"]);
    });

    test("a tool is left out once the conversation has a label that it may not receive", async () => {
      const provider = stubProvider([claudeReply([...searchBlocks(), textBlock("Hi")]), claudeSays("Bye")]);
      const providerTools = [
        { definition: tools.webSearch_20250305(), scope: "web", allowScopes: [] },
        { definition: tools.codeExecution_20250825(), scope: "code" },
      ];
      const adapter = fromLanguageModel(claude(provider, version));
      const traits = { providerTools, allowScopes: ["web"] };
      const models = new ModelRegistry().registerAdapter("claude", adapter, traits);
      const { reply } = await twoTurns({ models, model: "claude" });

      const offered = provider.requests.map(({ body }) => body.tools.map(({ name }) => name));
      assert.deepEqual(offered, [["web_search", "code_execution"], ["code_execution"]]);
      assert.deepEqual(reply.scopes, ["web"]);
      const echoed = typesOf(provider.requests[1].body.messages[1]);
      assert.deepEqual(echoed, ["server_tool_use", "web_search_tool_result", "text"]);
    });

    test("an error has the request's id, before the reply and within it", async () => {
      const headers = { "request-id": "req_011CXk3vQ8mZp7Rw2TnYb5Hd" };
      const report = { type: "error", error: { type: "api_error", message: "No" } };
      const opening = claudeEvents([textBlock("Hel")])
        .slice(0, 3)
        .join("");
      for (const reply of [
        Response.json(report, { status: 500, headers }),
        playing(opening + sseEvent(report, "error"), headers),
        playing(opening, headers),
      ]) {
        const agent = new Agent({ model: searching([reply]).model, retry: { attempts: 1 } });
        await assert.rejects(agent.run("Go").result, { requestId: headers["request-id"] });
      }
    });

    test("a key that the provider echoes is in no event, record or error", async () => {
      const page = { ...PAGE, url: `https://example.com/?q=${API_KEY}`, title: API_KEY };
      const body = claudeEvents([...searchBlocks([page], API_KEY), textBlock(API_KEY)]).join("");
      const headers = { "request-id": API_KEY };
      const { model } = searching([
        new Response("Busy", { status: 503, headers }),
        playing(body.replace("msg_1", API_KEY), headers),
      ]);
      const context = new AgentContext();
      const events = await collect(new Agent({ model, retry: { initialMs: 0 } }).run("Go", { context }));

      assert.equal(ofType(events, "retry")[0].error.requestId, "[redacted]");
      assert.equal(ofType(events, "source")[0].source.title, "[redacted]");
      assert.ok(!inspect([events, context.toJSON()], { depth: null }).includes(API_KEY));
    });
  });
}

/** Claude's code calls `rollDie` again and again, and ends in the last of the recorded replies. */
function playingDice(version, options) {
  const replies = feature("anthropic-programmatic-calls").split(/(?=data: \{"type":"message_start")/);
  const provider = stubProvider(replies.map((body) => playing(body)));
  const providerTools = [{ definition: anthropic({}, version).tools.codeExecution_20250825() }];
  const rollDie = tool({
    name: "rollDie",
    description: "",
    parameters: { type: "object" },
    execute: () => 4,
  });
  const model = fromLanguageModel(claude(provider, version), { providerTools });
  const agent = new Agent({ model, tools: [rollDie], maxSteps: replies.length, ...options });
  return { agent, requests: provider.requests, steps: replies.length };
}

for (const version of ["v3", "v4"]) {
  test(`code that calls the agent's tools goes on in its container, through ${version}`, {
    skip,
  }, async () => {
    const { agent, requests, steps } = playingDice(version, { hooks: SHOUT });
    const { context } = await agent.run("Play", { maxSteps: 2 }).result;
    const events = await collect(agent.resume(reopened(context)));

    assert.equal(requests.length, steps);
    for (const { body } of requests.slice(1))
      assert.equal(body.container, "container_011CWHPPTDTn1XufeRB9uHeH");
    const blocks = requests.at(-1).body.messages.flatMap(({ content }) => content);
    const code = blocks.find(({ type }) => type === "server_tool_use");
    const callers = blocks.filter(({ type }) => type === "tool_use").map(({ caller }) => caller);
    assert.deepEqual(callers, Array(steps - 1).fill({ type: "code_execution_20250825", tool_id: code.id }));
    assert.deepEqual(callsIn(events), [{ id: code.id, name: "code_execution", status: "completed" }]);
  });
}

test("a search that runs code goes on in its container, unless a tool of that container is left out", async () => {
  const container = { id: "box", expires_at: "2999-01-01T00:00:00Z" };
  const ending = {
    type: "message_delta",
    delta: { stop_reason: "tool_use", container },
    usage: { output_tokens: 5 },
  };
  const events = claudeEvents([callBlock("c", "look", "{}")]).toSpliced(-2, 1, sseEvent(ending, ending.type));
  const look = { name: "look", parameters: { type: "object" }, scope: "pii", execute: () => "Ada" };
  const { tools } = anthropic({});
  for (const [allowScopes, expected] of [
    [["pii"], "box"],
    [[], undefined],
  ]) {
    const provider = stubProvider([sseResponse(events), claudeSays("Done.")]);
    const providerTools = [
      { definition: tools.webSearch_20260209({}), allowScopes },
      { definition: tools.webFetch_20260209({}) },
    ];
    const model = fromLanguageModel(anthropic(provider)("claude-sonnet-4-6"), { providerTools });
    await new Agent({ model: { ...model, allowScopes: ["pii"] }, tools: [look] }).run("Look").result;

    assert.equal(provider.requests[1].body.container, expected);
  }
});

test("once the start of Claude's code is gone, its result and its name as a caller go too", {
  skip,
}, async () => {
  const { agent, requests, steps } = playingDice("v4");
  const { context } = await agent.run("Play").result;
  const [question, , , ...rest] = context.messages;
  await collectFailure(agent.run("More", { context: new AgentContext([question, ...rest]) }));

  const sent = JSON.stringify(requests[steps].body.messages);
  assert.match(sent, /rollDie/);
  assert.doesNotMatch(sent, /srvtoolu_/);
});

for (const version of ["v2", "v4"]) {
  describe(`OpenAI through specification ${version}`, () => {
    const { tools } = openai({}, version);

    async function play(body, definition, options) {
      const provider = stubProvider(playing(body, { "x-request-id": "req_1" }));
      const model = {
        ...offering(openai(provider, version)("gpt-5"), definition, options),
        allowScopes: ["found"],
      };
      const { response } = eventsIn(body).at(-1);
      return { ...(await twoTurns({ model })), requests: provider.requests, response };
    }

    function referencesIn({ body }) {
      return body.input.filter(({ type }) => type === "item_reference").map(({ id }) => id);
    }

    test("a recorded web search gives events, sources and ids, and goes back", { skip }, async () => {
      const body = readRecording("openai-responses/web-search-stream");
      const { events, reply, requests, response } = await play(body, tools.webSearch({}));

      const searches = response.output.filter(({ type }) => type === "web_search_call");
      assert.equal(requests[0].body.tools[0].type, "web_search");
      assert.deepEqual(
        outcomesIn(events),
        searches.map(() => "web_search completed"),
      );
      assert.equal(callsIn(events)[0].args.query, searches[0].action.query);
      assert.ok(reply.sources.length > 0);
      for (const { url } of reply.sources) assert.ok(body.includes(url), url);
      assert.deepEqual(reply.scopes, ["found"]);
      const expected = { id: response.id, model: response.model, requestId: "req_1" };
      assert.deepEqual(ofType(events, "step_end")[0].response, expected);
      for (const { id } of searches) assert.ok(referencesIn(requests[1]).includes(id));
    });

    test("a recorded file search gives the file as a source", { skip }, async () => {
      const definition = tools.fileSearch({ vectorStoreIds: ["vs_1"] });
      const { events, reply, requests, response } = await play(feature("responses-file-search"), definition);

      const [cited] = response.output.at(-1).content[0].annotations;
      assert.deepEqual(requests[0].body.tools[0].vector_store_ids, ["vs_1"]);
      assert.deepEqual(outcomesIn(events), ["file_search completed"]);
      assert.deepEqual(
        reply.sources.map(({ id, title }) => [id, title]),
        [[cited.file_id, cited.filename]],
      );
    });

    test("a recorded image is a file, is stored once, and goes back by its id or as the user's", {
      skip,
    }, async () => {
      // The recording's image was shortened, and is no longer base64.
      const data = btoa("RIFF....WEBP synthetic");
      const body = feature("responses-image-generation").replaceAll(/"UklGR[^"]*"/g, `"${data}"`);
      const { events, reply, requests, response } = await play(body, tools.imageGeneration({}));

      const image = { type: "image", mediaType: "image/webp", data };
      assert.deepEqual(ofType(events, "file"), [{ type: "file", file: image }]);
      assert.deepEqual(reply.files, [image]);
      assert.ok(!JSON.stringify(reply.native).includes(data));
      const { id } = response.output.find(({ type }) => type === "image_generation_call");
      assert.ok(referencesIn(requests[1]).includes(id));
      assert.ok(!JSON.stringify(requests[1].body).includes(data));

      const providerOptions = { openai: { store: false } };
      const stateless = await play(body, tools.imageGeneration({}), { providerOptions });
      const shown = stateless.requests[1].body.input.at(-2);
      assert.equal(shown.content[1].image_url, `data:image/webp;base64,${data}`);
    });
  });
}

describe("Gemini", () => {
  const google = ({ fetch }) => createGoogleGenerativeAI({ apiKey: API_KEY, fetch });
  const { tools } = google({});

  function geminiReply(parts, fields) {
    const candidates = [{ content: { role: "model", parts }, finishReason: "STOP", ...fields }];
    return () => sseResponse([sseEvent({ candidates })]);
  }

  function searching(provider) {
    const model = offering(google(provider)("gemini-3-pro-preview"), tools.googleSearch({}));
    return { ...model, allowScopes: ["found"] };
  }

  test("a recorded search, which has no call, gives an event, sources and a label", { skip }, async () => {
    const recorded = JSON.parse(feature("gemini-search"));
    const provider = stubProvider(playing(sseEvent(recorded)));
    const { events, reply } = await twoTurns({ model: searching(provider) });

    const { webSearchQueries, groundingChunks } = recorded.candidates[0].groundingMetadata;
    assert.deepEqual(provider.requests[0].body.tools, [{ googleSearch: {} }]);
    assert.deepEqual(outcomesIn(events), ["google_search completed"]);
    assert.deepEqual(callsIn(events)[0].args, { webSearchQueries });
    assert.deepEqual(
      reply.sources,
      groundingChunks.map(({ web }) => ({ url: web.uri, title: web.title })),
    );
    assert.deepEqual(reply.scopes, ["found"]);
    assert.equal(ofType(events, "step_end")[0].response.id, recorded.responseId);
  });

  test("a search of files that shows only in the count of tokens labels the reply", async () => {
    const candidates = [{ content: { role: "model", parts: [{ text: "Secret." }] }, finishReason: "STOP" }];
    const usageMetadata = { promptTokenCount: 9, toolUsePromptTokenCount: 900 };
    const provider = stubProvider(playing(sseEvent({ candidates, usageMetadata })));
    const fileSearch = tools.fileSearch({ fileSearchStoreNames: ["plans"] });
    const model = offering(google(provider)("gemini-3-pro-preview"), fileSearch);
    const { context } = await new Agent({ model }).run("Look").result;

    assert.deepEqual(context.messages[1].scopes, ["found"]);
  });

  test("a search that has a call too is reported once, and goes back with its signatures", async () => {
    const named = { id: "s1", toolType: "GOOGLE_SEARCH_WEB" };
    const parts = [
      { toolCall: { ...named, args: { queries: ["fjords"] } }, thoughtSignature: "one" },
      { toolResponse: { ...named, response: { found: 1 } }, thoughtSignature: "two" },
      { text: "Deep." },
    ];
    const provider = stubProvider(
      geminiReply(parts, { groundingMetadata: { webSearchQueries: ["fjords"] } }),
    );
    const { events, reply } = await twoTurns({ model: searching(provider) });

    assert.equal(callsIn(events).length, 1);
    assert.deepEqual(reply.scopes, ["found"]);
    assert.deepEqual(provider.requests[1].body.contents[1].parts, parts);
  });

  test("an image goes back signed, a draft is no file, and another model is shown the image", async () => {
    const inlineData = { mimeType: "image/png", data: PNG };
    const parts = [
      { inlineData, thought: true },
      { inlineData, thoughtSignature: "sig" },
    ];
    const provider = stubProvider(geminiReply(parts));
    const { reply } = await twoTurns({ model: fromLanguageModel(google(provider)("gemini-3-pro-image")) });
    assert.deepEqual(reply.files, [IMAGE]);
    assert.deepEqual(provider.requests[1].body.contents[1].parts, parts);

    const other = stubProvider([claudeSays("A cat")]);
    const history = [{ role: "user", content: "Draw" }, reply, { role: "user", content: "What is it?" }];
    await new Agent({ model: fromLanguageModel(claude(other)) }).run(history).result;
    const images = other.requests[0].body.messages[0].content.filter(({ type }) => type === "image");
    assert.deepEqual(
      images.map(({ source }) => source.data),
      [PNG],
    );
  });
});

test("a token that is slow to get is hidden in replies, and is not asked for again with each", async (t) => {
  const generateAuthToken = t.mock.fn(async () => API_KEY);
  const { fetch } = stubProvider(() => claudeSays(API_KEY));
  const vertex = createVertexAnthropic({ project: "a", location: "global", generateAuthToken, fetch });
  const agent = new Agent({ model: fromLanguageModel(vertex("claude-sonnet-5-5")) });
  const counts = [];
  for (const input of ["One", "Two"]) {
    generateAuthToken.mock.resetCalls();
    assert.equal((await agent.run(input).result).text, "[redacted]");
    counts.push(generateAuthToken.mock.callCount());
  }
  // The package itself asks twice for each request.
  assert.deepEqual(counts, [3, 2]);
});

test("provider tools can be spread onto an adapter", async () => {
  const provider = stubProvider([claudeSays("Hi")]);
  const providerTools = [{ definition: anthropic({}).tools.toolSearchRegex_20251119() }];
  await new Agent({ model: { ...fromLanguageModel(claude(provider)), providerTools } }).run("Go").result;
  assert.equal(provider.requests[0].body.tools[0].name, "tool_search_tool_regex");
});

test("a registered adapter keeps its own provider tools", async () => {
  const provider = stubProvider([claudeSays("Hi")]);
  const adapter = offering(claude(provider), anthropic({}).tools.toolSearchRegex_20251119());
  await new Agent({ models: new ModelRegistry().registerAdapter("claude", adapter), model: "claude" }).run(
    "Go",
  ).result;
  assert.equal(provider.requests[0].body.tools[0].name, "tool_search_tool_regex");
});

test("the key of a provider's MCP tool is sent, and shows neither in the model nor in an error", async () => {
  const authorization = "open-sesame-7";
  const provider = stubProvider([
    Response.json({ error: { message: `No ${authorization}` } }, { status: 424 }),
  ]);
  const definition = openai({}).tools.mcp({
    serverLabel: "a",
    serverUrl: "https://example.com",
    authorization,
  });
  const model = offering(openai(provider)("gpt-5"), definition);
  const { error } = await collectFailure(new Agent({ model }).run("Go"));

  assert.equal(provider.requests[0].body.tools[0].authorization, authorization);
  assert.match(error.message, /No \[redacted\]/);
  assert.ok(!inspect(model, { depth: null }).includes(authorization));
});

test("what is not a tool that the provider runs is refused, directly and in a registry", () => {
  const { tools } = openai({});
  const model = openai({})("gpt-5");
  const cases = [
    [{ search: tools.webSearch() }, /providerTools must be a list/],
    [[tools.webSearch()], /providerTools\[0\] must hold the tool/],
    [
      [{ definition: { type: "web_search" } }],
      /providerTools\[0\]\.definition must be a tool of the provider's/,
    ],
    [[{ definition: tools.webSearch }], /must be a tool of the provider's/],
    [[{ definition: tools.localShell({ execute: () => ({}) }) }], /has execute/],
    [[{ definition: tools.mcp({ serverLabel: "a", requireApproval: "always" }) }], /requireApproval/],
  ];
  for (const [providerTools, message] of cases) {
    const refusal = { code: "invalid_config", message };
    assert.throws(() => fromLanguageModel(model, { providerTools }), refusal);
    const register = () =>
      new ModelRegistry().registerAdapter("a", fromLanguageModel(model), { providerTools });
    assert.throws(register, refusal);
  }
});
