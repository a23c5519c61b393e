// A real model behind llama.cpp's server, over each protocol that the server speaks.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { Agent, tool } from "agentfold";
import { evaluate } from "../../examples/calculator/evaluate.mjs";
import { startLocalModel } from "../../scripts/local-model/index.mjs";
import { collect, ofType } from "../package/support/events.mjs";

const PROTOCOLS = ["openai-compat", "openai-responses", "anthropic"];

const calculator = tool({
  name: "calculator",
  description: "Evaluates an arithmetic expression with + - * / % ^ and parentheses.",
  parameters: { type: "object", properties: { expression: { type: "string" } }, required: ["expression"] },
  execute: ({ expression }) => evaluate(expression),
});
const ARITHMETIC = { system: "Use the calculator for all arithmetic.", tools: [calculator] };

// The model cannot guess these names, so a reply that fits shows that the server applied the schema.
const CAPITAL = {
  type: "object",
  properties: { seat_of_government: { enum: ["Paris", "Rome", "Oslo"] } },
  required: ["seat_of_government"],
};

let server;
before(async () => {
  server = await startLocalModel();
});
after(() => server?.stop());

const mannerOf = (stream) => (stream ? "streamed" : "whole");

function localModel(protocol, options) {
  return { protocol, baseURL: server.baseURL, model: server.model, ...options };
}

for (const protocol of PROTOCOLS) {
  for (const stream of [true, false]) {
    test(`the model calls a tool and answers over ${protocol}, ${mannerOf(stream)}`, async () => {
      const agent = new Agent({ model: localModel(protocol, { stream }), ...ARITHMETIC });
      const run = agent.run("What is 17 times 23?");
      const events = await collect(run);
      const { status, text, steps, usage } = await run.result;

      assert.deepEqual({ status, steps }, { status: "completed", steps: 2 });
      assert.equal(ofType(events, "tool_result")[0].result, 391);
      assert.match(text, /391/);
      assert.equal(ofType(events, "text_delta").length > 1, stream);
      assert.ok(usage.input > 0 && usage.output > 0);
    });
  }
}

function askCapital(model) {
  const agent = new Agent({ model, output: CAPITAL, retry: { attempts: 1 } });
  return agent.run("What is the capital of France?").result;
}

for (const stream of [true, false]) {
  test(`the first reply fits the output schema over openai-compat, ${mannerOf(stream)}`, async () => {
    const { output } = await askCapital(localModel("openai-compat", { stream }));

    assert.deepEqual(output, { seat_of_government: "Paris" });
  });
}

// This build of llama.cpp ignores `text.format` and `output_config`, so the model answers in prose.
for (const protocol of ["openai-responses", "anthropic"]) {
  test(`our own validation catches the server ignoring the schema over ${protocol}`, async () => {
    await assert.rejects(askCapital(localModel(protocol)), {
      code: "invalid_output",
      message: /not valid JSON/,
    });
  });
}

test("the server's own option for a schema, passed in body, gives output over openai-responses", async () => {
  const { output } = await askCapital(localModel("openai-responses", { body: { json_schema: CAPITAL } }));

  assert.deepEqual(output, { seat_of_government: "Paris" });
});

test("one conversation goes on through all three protocols", async () => {
  const agent = new Agent({ model: localModel("openai-compat"), ...ARITHMETIC });
  const turns = [
    ["openai-compat", "What is 17 times 23?", /391/],
    ["anthropic", "What is 144 divided by 12?", /12/],
    ["openai-responses", "What is 250 plus 125?", /375/],
  ];
  let context;
  for (const [protocol, question, answer] of turns) {
    const result = await agent.run(question, { model: localModel(protocol), context }).result;
    assert.match(result.text, answer);
    context = result.context;
  }

  const results = context.messages.filter(({ role }) => role === "tool").map(({ content }) => content);
  assert.deepEqual(results, ["391", "12", "375"]);
});
