// Each hazard runs in a process that is killed if it takes too long, and whose Wasm memory is that of a Worker.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { AgentContext, assistantMessage } from "agentfold";
import { runProgram } from "../support/program.mjs";
import { simpleTool } from "../support/tools.mjs";
import { PAST_A_LIMIT, WITHIN_THE_LIMITS } from "./fixtures/hazards.mjs";

const WASM_PAGES = (128 << 20) / (64 << 10);
const CAPS = [`--wasm-max-mem-pages=${WASM_PAGES}`, "--max-old-space-size=512"];

/** Prints what came of a hazard, and of a plain run on the same context after it. */
async function program(name) {
  const { Agent, AgentContext } = await import("agentfold");
  const { PAST_A_LIMIT, WITHIN_THE_LIMITS } = await import("./node/fixtures/hazards.mjs");
  const { modelFor, textReply } = await import("./support/openai.mjs");
  const { sseResponse } = await import("./support/sse.mjs");
  const make = PAST_A_LIMIT[name]?.make ?? WITHIN_THE_LIMITS[name];
  const { chunks, status, protocol = "openai-compat", ...options } = make();

  const signals = [];
  async function fetch(_url, { signal }) {
    signals.push(signal);
    return signals.length > 1 ? textReply("Done") : new Response(sseResponse(chunks).body, { status });
  }
  const agent = new Agent({ model: modelFor({ fetch }) });
  const context = new AgentContext();
  const run = agent.run("Go", { ...options, model: modelFor({ fetch }, { protocol }), context });
  const { code, message } = await run.result.catch((error) => error);
  const results = context.messages.filter(({ role }) => role === "tool").map(({ content }) => content);
  const next = (await agent.run("Again", { context }).result).text;
  console.log(JSON.stringify({ code, message, results, isClosed: signals[0].aborted, next }));
}

async function meet(name) {
  const outcome = JSON.parse((await runProgram(program, name, CAPS)).stdout);
  assert.equal(outcome.next, "Done");
  return outcome;
}

describe("past a limit", () => {
  for (const [name, { code = "limit_exceeded", fails, refused }] of Object.entries(PAST_A_LIMIT)) {
    test(`${name}: ${fails ? `${code}, and the connection is closed` : "an error result"}`, async () => {
      const outcome = await meet(name);
      if (fails) {
        assert.equal(outcome.code, code);
        assert.match(outcome.message, fails);
        assert.equal(outcome.isClosed, true);
      } else {
        assert.equal(outcome.message, undefined);
        assert.match(outcome.results[0], refused);
      }
    });
  }
});

describe("within the limits", () => {
  for (const name of Object.keys(WITHIN_THE_LIMITS)) {
    test(`${name}: the tool runs`, async () => {
      const { message, results } = await meet(name);
      assert.equal(message, undefined);
      assert.deepEqual([...new Set(results)], ["Ran"]);
    });
  }
});

test("a message in a history may have 1,000 calls, and no more", () => {
  const withCalls = (length) => [assistantMessage("", Array(length).fill({ name: "work", args: {} }))];
  assert.equal(new AgentContext(withCalls(1000)).messages[0].toolCalls.length, 1000);
  assert.throws(() => new AgentContext(withCalls(1001)), { code: "limit_exceeded" });
});

test("records of children that nest deeper than a run can are refused", () => {
  function nestedChildren(length) {
    const records = Array.from({ length }, (_, depth) => ({
      id: `${depth}-1`,
      parent: depth > 0 ? `${depth - 1}-1` : "root",
      lane: "/a".repeat(depth),
      kind: "child",
      childId: "1",
      key: "/0",
      name: "step",
      childLane: "/a".repeat(depth + 1),
    }));
    return AgentContext.fromJSON({ version: 1, head: records.at(-1).id, records });
  }
  assert.deepEqual(nestedChildren(16).pending, []);
  assert.throws(() => nestedChildren(17), { code: "invalid_input", message: /too deep/ });
});

describe("a schema", () => {
  const define = (schema) => simpleTool("work", () => {}, { parameters: { type: "object", ...schema } });
  const nest = (depth) => Array.from({ length: depth }).reduce((items) => ({ items }), {});

  /** Definitions that each refer to the next, twice. The last is `end`. */
  function chain(length, end) {
    const link = (index) => ({ $ref: `#/$defs/${index}` });
    const $defs = Array.from({ length }, (_, index) => ({ anyOf: [link(index + 1), link(index + 1)] }));
    return { ...link(0), $defs: { ...$defs, [length]: end } };
  }

  test("may nest 128 levels deep, and no more", () => {
    assert.equal(define(nest(127)).name, "work");
    for (const depth of [128, 1000, 100_000]) {
      assert.throws(() => define(nest(depth)), { code: "limit_exceeded" });
    }
  });

  test("may lead through 128 schemas for one value, and no more", () => {
    assert.equal(define(chain(63, {})).name, "work");
    for (const length of [64, 10_000]) {
      assert.throws(() => define(chain(length, {})), { code: "invalid_config", message: /over 128 schemas/ });
    }
  });

  test("may not lead back to itself for one value", () => {
    const cycles = [chain(50, { $ref: "#" }), { dependentSchemas: { a: { $ref: "#" } } }];
    for (const schema of cycles) {
      assert.throws(() => define(schema), { code: "invalid_config", message: /refers to itself/ });
    }
  });
});
