import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { Agent } from "agentfold";
import { mcpTools } from "agentfold/mcp";
import { testModel } from "agentfold/testing";
import { offering, PAIRINGS, textResult } from "../support/mcp.mjs";
import { runProgram } from "../support/program.mjs";
import { aborted, deferred, never, within } from "../support/waiting.mjs";

const connectOld = PAIRINGS["client 1 with server 1"];
const connectNew = PAIRINGS["client 2 with server 2"];
const BYTES = "iVBORw0KGgo=";
const CITY = { type: "object", properties: { city: { type: "string" } }, required: ["city"] };

function start(tools, toolCalls, options) {
  const model = testModel([{ toolCalls }, { text: "Done" }]);
  return { model, run: new Agent({ model, tools, ...options }).run("Go") };
}

/** The results of `calls`, as the model gets them. */
async function resultsOf(tools, calls) {
  const { model, run } = start(tools, calls);
  await run.result;
  return model.requests[1].messages.filter(({ role }) => role === "tool");
}

/** What the model gets when the server answers a call with `result`. */
async function delivered(t, connect, result) {
  const tools = await mcpTools(await connect(t, offering([{ name: "get", run: () => result }])));
  const [message] = await resultsOf(tools, [{ name: "get", args: {} }]);
  return message;
}

function sayingTheirNames(names) {
  return offering(names.map((name) => ({ name, run: () => textResult(name) })));
}

function namesOf(tools) {
  return tools.map(({ name }) => name);
}

function callsOf(tools) {
  return tools.map(({ name }) => ({ name, args: {} }));
}

for (const [pairing, connect] of Object.entries(PAIRINGS)) {
  describe(pairing, () => {
    test("the model sees a server's tool, and gets its result", async (t) => {
      const inputSchema = { $schema: "http://json-schema.org/draft-07/schema#", ...CITY };
      const run = ({ city }) => textResult(`Rain in ${city}`);
      const client = await connect(t, offering([{ name: "weather", description: "Now", inputSchema, run }]));
      const started = start(await mcpTools(client), [{ name: "weather", args: { city: "Oslo" } }]);
      await started.run.result;
      const [first, second] = started.model.requests;
      assert.deepEqual(first.tools, [{ name: "weather", description: "Now", parameters: CITY }]);
      assert.equal(second.messages.at(-1).content, "Rain in Oslo");
    });

    test("every page of the list is read", async (t) => {
      const names = ["a", "b", "c", "d", "e"];
      assert.deepEqual(namesOf(await mcpTools(await connect(t, sayingTheirNames(names)))), names);
    });

    test("images, audio and resources reach the model as parts", async (t) => {
      const link = { type: "resource_link", name: "log", uri: "file:///log" };
      const { content } = await delivered(t, connect, {
        content: [
          { type: "image", mimeType: "image/png", data: BYTES },
          { type: "audio", mimeType: "audio/wav", data: BYTES },
          { type: "resource", resource: { uri: "file:///a.pdf", mimeType: "application/pdf", blob: BYTES } },
          { type: "resource", resource: { uri: "file:///a.txt", text: "Notes" } },
          link,
        ],
      });
      assert.deepEqual(content.slice(0, -1), [
        { type: "image", mediaType: "image/png", data: BYTES },
        { type: "file", mediaType: "audio/wav", data: BYTES },
        { type: "file", mediaType: "application/pdf", data: BYTES },
        { type: "text", text: "Notes" },
      ]);
      assert.deepEqual(JSON.parse(content.at(-1).text), link);
    });

    test("a structured result reaches the model once, though the server sends it as text too", async (t) => {
      const structuredContent = { degrees: 4 };
      const result = { ...textResult(JSON.stringify(structuredContent, null, 2)), structuredContent };
      assert.equal((await delivered(t, connect, result)).content, '{"degrees":4}');
    });

    test("an error result stays one", async (t) => {
      const { content, isError } = await delivered(t, connect, { ...textResult("No city"), isError: true });
      assert.deepEqual({ content, isError }, { content: "No city", isError: true });
    });

    test("a protocol error becomes an error result", async (t) => {
      const run = () => Promise.reject(new Error("The disk is full"));
      const tools = await mcpTools(await connect(t, offering([{ name: "save", run }])));
      const [result] = await resultsOf(tools, callsOf(tools));
      assert.equal(result.isError, true);
      assert.match(result.content, /The disk is full/);
    });

    // Server 2 keeps no session for an older client, so it cannot tell which call a cancellation is for.
    if (pairing === "client 1 with server 2") return;

    test("an abort reaches the server's handler", async (t) => {
      const running = deferred();
      function wait(_args, signal) {
        running.resolve(signal);
        return never();
      }
      const tools = await mcpTools(await connect(t, offering([{ name: "wait", run: wait }])));
      const { run } = start(tools, callsOf(tools));
      const signal = await within(running.promise, "the call");
      assert.equal(signal.aborted, false);
      run.abort();
      await aborted(signal);
      assert.equal((await run.result).status, "aborted");
    });
  });
}

test("the pairings cover both generations of the protocol", async (t) => {
  const modern = await connectNew(t, offering([]));
  const legacy = await PAIRINGS["client 2 with server 1"](t, offering([]));
  assert.deepEqual([modern.getProtocolEra(), legacy.getProtocolEra()], ["modern", "legacy"]);
});

for (const [generation, connect] of Object.entries({ 1: connectOld, 2: connectNew })) {
  test(`client ${generation}'s own time-out of a minute does not end a call`, async (t) => {
    function slow() {
      t.mock.timers.tick(61_000);
      t.mock.timers.reset();
      return textResult("At last");
    }
    const [tool] = await mcpTools(await connect(t, offering([{ name: "slow", run: slow }])));
    t.mock.timers.enable({ apis: ["setTimeout"] });
    assert.equal(await tool.execute({}, { signal: new AbortController().signal }), "At last");
  });
}

test("names are made legal and distinct, and each still calls its own tool", async (t) => {
  const long = "x".repeat(100);
  const names = ["files.read", "a.b", "a_b", "a/b", "3d", "天气", "时间", `${long}1`, `${long}2`];
  const tools = await mcpTools(await connectOld(t, sayingTheirNames(names)));
  const results = await resultsOf(tools, callsOf(tools));
  assert.deepEqual(
    results.map(({ content }) => content),
    names,
  );
  assert.equal(tools[0].name, "files_read");
  assert.match(tools[1].name, /^a_b_[0-9a-f]{8}$/);
  assert.equal(tools[2].name, "a_b");
});

test("names do not depend on the order of the list", async (t) => {
  const names = ["a.b", "a/b", "a_b"];
  const forwards = await mcpTools(await connectOld(t, sayingTheirNames(names)));
  const backwards = await mcpTools(await connectOld(t, sayingTheirNames(names.toReversed())));
  assert.deepEqual(namesOf(backwards).reverse(), namesOf(forwards));
});

test("a tool keeps its name even if another's hash would give the same", async (t) => {
  const [hashed] = namesOf(await mcpTools(await connectOld(t, sayingTheirNames(["a.b", "a_b"]))));
  const names = namesOf(await mcpTools(await connectOld(t, sayingTheirNames(["a.b", "a_b", hashed]))));
  assert.equal(names[2], hashed);
  assert.equal(new Set(names).size, 3);
});

test("a prefix keeps two servers' tools apart, and is not sent to them", async (t) => {
  const docs = await mcpTools(await connectOld(t, sayingTheirNames(["find"])), { prefix: "docs_" });
  const code = await mcpTools(await connectNew(t, sayingTheirNames(["find"])), { prefix: "code_" });
  const tools = [...docs, ...code];
  assert.deepEqual(namesOf(tools), ["docs_find", "code_find"]);
  const [first, second] = await resultsOf(tools, callsOf(tools));
  assert.deepEqual([first.content, second.content], ["find", "find"]);
});

test("a cursor that loops gives invalid_response", async (t) => {
  const list = (cursor) => ({ tools: [], nextCursor: cursor === "a" ? "b" : "a" });
  await assert.rejects(mcpTools(await connectOld(t, { list })), { code: "invalid_response" });
});

test("a cursor that loops gives limit_exceeded where the client reads the pages itself", async (t) => {
  const list = (cursor) => ({ tools: [], nextCursor: cursor === "a" ? "b" : "a" });
  await assert.rejects(mcpTools(await connectNew(t, { list })), { code: "limit_exceeded" });
});

test("a list is read anew, though the server lets the client keep it", async (t) => {
  const names = ["old", "new"];
  const list = () => ({ ...sayingTheirNames([names.shift()]).list(), ttlMs: 60_000, cacheScope: "private" });
  const client = await connectNew(t, { list });
  assert.deepEqual(namesOf([...(await mcpTools(client)), ...(await mcpTools(client))]), ["old", "new"]);
});

test("a server that does not know the list's method has no tools", async (t) => {
  const list = () => Promise.reject(Object.assign(new Error("Method not found"), { code: -32601 }));
  assert.deepEqual(await mcpTools(await connectOld(t, { list })), []);
});

test("a tool that runs only as a task is left out", async (t) => {
  const listed = ["required", "optional"].map((name) => ({ name, execution: { taskSupport: name } }));
  assert.deepEqual(namesOf(await mcpTools(await connectOld(t, offering(listed)))), ["optional"]);
});

test("a combinator at a schema's root moves into its description, and its properties to the root", async (t) => {
  const [by, zip] = [(kind) => ({ const: kind }), { type: "integer" }];
  const oneOf = [
    { properties: { by: by("city"), ...CITY.properties } },
    { properties: { by: by("zip"), zip } },
  ];
  const run = (args) => textResult(JSON.stringify(args));
  const listed = [{ name: "find", inputSchema: { type: "object", oneOf }, run }];
  const tools = await mcpTools(await connectNew(t, offering(listed)));
  const calls = [
    { name: "find", args: { by: "zip", zip: 150 } },
    { name: "find", args: { by: "name" } },
  ];
  const started = start(tools, calls);
  await started.run.result;
  const [first, second] = started.model.requests;
  assert.deepEqual(first.tools[0].parameters, {
    type: "object",
    properties: { by: { anyOf: [by("city"), by("zip")] }, ...CITY.properties, zip },
    description: JSON.stringify({ oneOf }),
  });
  const [valid, invalid] = second.messages.slice(-2);
  assert.equal(valid.content, '{"by":"zip","zip":150}');
  assert.match(invalid.content, /Invalid arguments/);
});

test("an empty cursor leads to the next page, and ends the list if it comes again", async (t) => {
  const page = (name) => ({ ...sayingTheirNames([name]).list(), nextCursor: "" });
  const list = (cursor) => page(cursor === "" ? "second" : "first");
  assert.deepEqual(namesOf(await mcpTools(await connectOld(t, { list }))), ["first", "second"]);
});

test("a tool that only an app's page may call is left out", async (t) => {
  const visibilities = { page: ["app"], both: ["model", "app"], unsaid: undefined };
  const listed = Object.entries(visibilities).map(([name, visibility]) => ({
    name,
    _meta: { ui: { visibility } },
  }));
  assert.deepEqual(namesOf(await mcpTools(await connectOld(t, offering(listed)))), ["both", "unsaid"]);
});

test("a list that goes on for ever gives limit_exceeded", async () => {
  const listTools = async (params) => ({ tools: [], nextCursor: `${params?.cursor}+` });
  await assert.rejects(mcpTools({ listTools, callTool: never }), { code: "limit_exceeded" });
});

test("a list that fails gives a coded error with the server's reason", async (t) => {
  const list = () => Promise.reject(new Error("Down for repairs"));
  await assert.rejects(mcpTools(await connectNew(t, { list })), { code: "provider", message: /for repairs/ });
});

test("arguments that fail the schema never reach the server", async (t) => {
  const run = t.mock.fn(() => textResult("Rain"));
  const tools = await mcpTools(await connectNew(t, offering([{ name: "weather", inputSchema: CITY, run }])));
  const [result] = await resultsOf(tools, [{ name: "weather", args: { city: 7 } }]);
  assert.match(result.content, /args\.city/);
  assert.equal(run.mock.callCount(), 0);
});

test("a schema that the core refuses is shown to the model, and left to the server to check", async (t) => {
  const inputSchema = { ...CITY, unevaluatedProperties: false };
  const run = (args) => textResult(JSON.stringify(args));
  const tools = await mcpTools(
    await connectNew(t, offering([{ name: "odd", inputSchema, run }, { name: "b" }])),
  );
  assert.deepEqual(namesOf(tools), ["odd", "b"]);
  const started = start(tools, [{ name: "odd", args: { city: 7 } }]);
  await started.run.result;
  assert.deepEqual(started.model.requests[0].tools[0].parameters, inputSchema);
  assert.equal(started.model.requests[1].messages.at(-1).content, '{"city":7}');
});

test("text that adds to a structured result is kept beside it", async (t) => {
  const result = { ...textResult("The first of 90 rows"), structuredContent: { id: 1 } };
  assert.equal((await delivered(t, connectNew, result)).content, 'The first of 90 rows\n{"id":1}');
});

test("text that only occurs within a structured result is kept too", async (t) => {
  const result = { ...textResult("3"), structuredContent: { id: "a-1234" } };
  assert.equal((await delivered(t, connectNew, result)).content, '3\n{"id":"a-1234"}');
});

test("a file that no model reads is described, and not sent", async (t) => {
  const described = { uri: "file:///a.zip", mimeType: "application/zip" };
  const result = { content: [{ type: "resource", resource: { ...described, blob: BYTES } }] };
  const { content } = await delivered(t, connectNew, result);
  assert.deepEqual(JSON.parse(content), { ...described, omitted: true });
});

test("approval can depend on the server's tool, which is not called before it is given", async (t) => {
  const remove = t.mock.fn(() => textResult("Removed"));
  const read = { name: "read", annotations: { readOnlyHint: true }, run: () => textResult("Read") };
  const client = await connectNew(t, offering([read, { name: "remove", run: remove }]));
  const tools = await mcpTools(client, { needsApproval: (tool) => !tool.annotations?.readOnlyHint });
  const agent = new Agent({ model: testModel([{ toolCalls: callsOf(tools) }, { text: "Done" }]), tools });
  const { pending, context } = await agent.run("Go").result;
  assert.deepEqual(namesOf(pending), ["remove"]);
  assert.equal(remove.mock.callCount(), 0);
  await agent.resume(context, { decisions: { [pending[0].id]: true } }).result;
  assert.equal(remove.mock.callCount(), 1);
});

test("approval can depend on a call's arguments", async (t) => {
  const client = await connectNew(t, sayingTheirNames(["pay"]));
  const isLarge = ({ amount }) => amount > 100;
  const tools = await mcpTools(client, { needsApproval: () => isLarge });
  const calls = [5, 500].map((amount) => ({ name: "pay", args: { amount } }));
  const { pending } = await start(tools, calls).run.result;
  assert.deepEqual(
    pending.map(({ args }) => args),
    [{ amount: 500 }],
  );
});

test("a scope keeps a result from a model that is not cleared for it", async (t) => {
  const client = await connectNew(t, sayingTheirNames(["hr.salary", "time"]));
  const [salary, time] = await mcpTools(client, {
    scope: ({ name }) => (name.startsWith("hr.") ? "staff" : undefined),
  });
  await assert.rejects(start([salary], callsOf([salary])).run.result, { code: "scope_violation" });
  assert.equal((await start([time], callsOf([time])).run.result).status, "completed");
});

test("a plain value for approval or scope holds for every tool", async (t) => {
  const client = await connectNew(t, sayingTheirNames(["a", "b"]));
  const tools = await mcpTools(client, { needsApproval: true, scope: "staff" });
  assert.deepEqual(namesOf((await start(tools, callsOf(tools)).run.result).pending), ["a", "b"]);
  for (const { scope } of tools) assert.equal(scope, "staff");
});

test("a clearance holds for the tools that its function gives a list for", async (t) => {
  const client = await connectNew(t, sayingTheirNames(["send", "time"]));
  const allowScopes = ({ name }) => (name === "send" ? [] : undefined);
  const tools = await mcpTools(client, { allowScopes, ifNotCleared: "ask" });
  const model = { ...testModel([{ toolCalls: callsOf(tools) }]), allowScopes: ["pii"] };
  const { pending } = await new Agent({ model, tools, scope: "pii" }).run("Go").result;
  assert.deepEqual(namesOf(pending), ["send"]);
});

test("a wrong client or option gives invalid_config, and names it", async (t) => {
  const client = await connectNew(t, sayingTheirNames(["a"]));
  const refusal = (message) => ({ code: "invalid_config", message });
  await assert.rejects(mcpTools(undefined), refusal(/client/));
  await assert.rejects(mcpTools(client, null), refusal(/options/));
  await assert.rejects(mcpTools(client, { needApproval: true }), refusal(/needApproval is no option/));
  await assert.rejects(mcpTools(client, { prefix: 7 }), refusal(/prefix must be a string/));
  await assert.rejects(mcpTools(client, { scope: () => 7 }), refusal(/scope/));
  await assert.rejects(mcpTools(client, { needsApproval: async () => false }), refusal(/needsApproval/));
});

test("mcpTools works before agentfold is imported, for a schema that the core refuses too", async () => {
  async function program() {
    const { mcpTools } = await import("agentfold/mcp");
    const listed = [
      { name: "plain", inputSchema: { type: "object", required: ["id"] } },
      { name: "unusual", inputSchema: { type: "object", unevaluatedProperties: false } },
    ];
    const callTool = async ({ name }) => ({ content: [{ type: "text", text: `${name} ran` }] });
    const tools = await mcpTools({ listTools: async () => ({ tools: listed }), callTool });
    const listTools = () => Promise.reject(new Error("It is closed"));
    console.log(await mcpTools({ listTools, callTool }).catch((error) => error.message));

    const { callOnce } = await import("./support/tools.mjs");
    for (const tool of tools) console.log((await callOnce(tool)).content);
  }
  assert.match((await runProgram(program)).stdout, /It is closed\nInvalid arguments.*\nunusual ran\n$/s);
});
