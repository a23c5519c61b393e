// What a user sees in each protocol's official client, with and without a store.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { Agent } from "agentfold";
import { testModel } from "agentfold/testing";
import { PROTOCOLS } from "../support/chat-clients.mjs";
import { endpoint, linesOf } from "../support/endpoint.mjs";
import { callEvent, DONE, deltaEvent, errorReply, finishEvent, modelFor } from "../support/openai.mjs";
import { stubProvider } from "../support/provider.mjs";
import { sseResponse } from "../support/sse.mjs";
import { calling, simpleTool } from "../support/tools.mjs";

const OVERLOADED = { status: 503, message: "overloaded" };
const weather = simpleTool("weather", () => ({ celsius: 4 }));

for (const protocol of Object.keys(PROTOCOLS)) {
  for (const [mode, options] of Object.entries({
    "with a store": {},
    "without a store": { store: undefined },
  })) {
    describe(`${protocol}, ${mode}`, () =>
      defineTests((replies, agent) => endpoint(protocol, replies, agent, options)));
  }
}

function defineTests(serve) {
  test("reasoning, text and a tool are shown, and are in the next turn's request", async () => {
    const first = { reasoning: "Hm.", text: "Looking.", ...calling("weather") };
    const replies = [first, { text: "Cold.\n\ndata: [DONE]" }, { text: "A coat." }];
    const { client, model } = serve(replies, { tools: [weather], system: "Be brief." });
    const user = client();
    await user.say("Weather?");
    await user.say("What to wear?");

    assert.deepEqual(user.errors, []);
    assert.deepEqual(user.lines(), [
      "user: Weather?",
      "reasoning: Hm.",
      "assistant: Looking.",
      'weather {} = {"celsius":4}',
      "assistant: Cold.\n\ndata: [DONE]",
      "user: What to wear?",
      "assistant: A coat.",
    ]);
    assert.deepEqual(linesOf(model.requests[2]), [
      "system: Be brief.",
      "user: Weather?",
      "assistant: weather",
      'tool: {"celsius":4}',
      "assistant: Cold.\n\ndata: [DONE]",
      "user: What to wear?",
    ]);
  });

  test("what a retry withdrew is gone, and the earlier steps stay", async () => {
    const failing = { reasoning: "Wrong idea.", text: "Wrong sta", error: OVERLOADED };
    const replies = [
      { text: "Looking.", ...calling("weather") },
      failing,
      { error: OVERLOADED },
      { text: "Cold." },
    ];
    const user = serve(replies, { tools: [weather] }).client();
    await user.say("Weather?");

    assert.deepEqual(user.errors, []);
    const shown = ["user: Weather?", "assistant: Looking.", 'weather {} = {"celsius":4}', "assistant: Cold."];
    assert.deepEqual(user.lines(), shown);
  });

  test("a call that a cut stream began is withdrawn, and reasoning may come between texts", async () => {
    const cut = [
      deltaEvent({ reasoning_content: "Old." }),
      callEvent({ id: "a", name: "weather", args: '{"ci' }),
    ];
    const pieces = [{ reasoning_content: "One." }, { content: "Cold." }, { reasoning_content: "Two." }];
    const whole = [...pieces.map(deltaEvent), finishEvent("stop"), DONE];
    const model = modelFor(stubProvider([sseResponse(cut), sseResponse(whole)]));
    const user = serve([], { model, tools: [weather] }).client();
    await user.say("Weather?");

    assert.deepEqual(user.errors, []);
    const said = (role) => user.lines().filter((line) => line.startsWith(role));
    assert.equal(said("reasoning").join("").replaceAll("reasoning: ", ""), "One.Two.");
    assert.deepEqual([...said("assistant"), ...said("weather")], ["assistant: Cold."]);
  });

  test("the text of a try that fails for good is withdrawn too", async () => {
    const user = serve([{ text: "Hello wor", error: "broken" }]).client();
    await user.say("Hello.");
    assert.match(user.errors[0], /^provider/);
    assert.deepEqual(user.lines(), ["user: Hello."]);
  });

  test("a provider's words are kept from the client where a tool ran an agent itself", async () => {
    const inner = new Agent({ model: testModel([{ error: { status: 403, message: "org-17 is barred" } }]) });
    const tools = [
      simpleTool("asking", () => inner.run("Go.").result),
      simpleTool("leaking", () => Promise.reject(new Error("Bearer abc was refused by s3://bucket/key"))),
    ];
    const { client, model } = serve([calling("asking", "leaking"), { text: "Sorry." }], { tools });
    const user = client();
    await user.say("Go.");

    assert.deepEqual(user.lines().slice(1, 3), [
      "asking {} = asking failed with auth",
      "leaking {} = Bearer [redacted] was refused by [URL]",
    ]);
    assert.match(model.requests[1].messages[2].content, /org-17/);
  });

  test("a reply that was not streamed is shown whole", async () => {
    const toolCall = { id: "a", type: "function", function: { name: "weather", arguments: "" } };
    const whole = (message) => Response.json({ choices: [{ message, finish_reason: "stop" }] });
    const provider = stubProvider([whole({ tool_calls: [toolCall] }), whole({ content: "Cold." })]);
    const user = serve([], { model: modelFor(provider, { stream: false }), tools: [weather] }).client();
    await user.say("Weather?");
    assert.deepEqual(user.lines(), ["user: Weather?", 'weather {} = {"celsius":4}', "assistant: Cold."]);
  });

  for (const [kind, output, content, isError] of [
    ["result", { city: "Oslo" }, '{"city":"Oslo"}', undefined],
    ["failure", new Error("No signal."), "No signal.", true],
  ]) {
    test(`a client's tool gives its ${kind}, beside a tool of the server's`, async () => {
      const tools = [weather, simpleTool("locate")];
      const { client, model } = serve([calling("weather", "locate"), { text: "Done." }], { tools });
      const user = client();
      await user.say("Where am I?");
      assert.deepEqual(user.lines().slice(1), ['weather {} = {"celsius":4}', "locate {}"]);
      await user.supply("locate", output);

      assert.deepEqual(user.errors, []);
      assert.deepEqual(user.lines().slice(2), [`locate {} = ${content}`, "assistant: Done."]);
      const result = model.requests[1].messages.at(-1);
      assert.deepEqual([result.toolCallId, result.content, result.isError], ["locate", content, isError]);
    });
  }

  test("regenerating and editing leave the old turns out of the request", async () => {
    const { client, model } = serve(["One", "Two", "Again", "Edited", "Last"].map((text) => ({ text })));
    const user = client();
    await user.say("a");
    await user.say("b");
    await user.regenerate();
    await user.edit(0, "c");
    await user.say("d");

    assert.deepEqual(model.requests.slice(2).map(linesOf), [
      ["user: a", "assistant: One", "user: b"],
      ["user: c"],
      ["user: c", "assistant: Edited", "user: d"],
    ]);
    assert.deepEqual(user.lines(), ["user: c", "assistant: Edited", "user: d", "assistant: Last"]);
  });

  test("a provider's failure reaches the client as a code, and the log whole", async () => {
    const provider = stubProvider(() =>
      errorReply(401, "Key sk-secret of org-17 at https://llm.internal is bad"),
    );
    const model = modelFor(provider, { apiKey: "sk-secret", baseURL: "https://llm.internal/v1" });
    const { client, logged } = serve([], { model });
    const user = client();
    await user.say("Hello.");

    assert.deepEqual(user.errors, ["auth: the model's provider refused the server's credentials"]);
    assert.match(logged[0].message, /org-17/);
  });

  test("a tool's error is shown without URLs or stacks, and a sub-agent's without its provider's words", async () => {
    const failing = simpleTool("failing", () => {
      throw new Error(
        "No answer from https://db.internal/q?key=1\n    at query (/srv/db.js:1:1)\nTry later.",
      );
    });
    const child = new Agent({ model: testModel([{ error: { status: 400, message: "org-17 is barred" } }]) });
    const tools = [failing, child.asTool({ name: "helper", description: "Helps" })];
    const toolCalls = [...calling("failing").toolCalls, { id: "b", name: "helper", args: { input: "Go" } }];
    const user = serve([{ toolCalls }, { text: "Sorry." }], { tools }).client();
    await user.say("Go.");

    assert.deepEqual(user.lines().slice(1, 3), [
      "failing {} = No answer from [URL]\nTry later.",
      'helper {"input":"Go"} = helper failed with bad_request',
    ]);
  });
}
