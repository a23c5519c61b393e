import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { test } from "node:test";
import { toolContent } from "agentfold";
import { callOnce, simpleTool } from "../support/tools.mjs";

function circular() {
  const node = { name: "loop" };
  node.self = node;
  return node;
}

function couple() {
  const one = {};
  one.other = { other: one };
  return [one, one.other];
}

function revokedProxy() {
  const { proxy, revoke } = Proxy.revocable({}, {});
  revoke();
  return proxy;
}

const shared = { n: 1 };

for (const [description, value, expected] of [
  ["a string", 'say "hi"', 'say "hi"'],
  ["an empty string", "", ""],
  ["an object", { b: 1, a: [true, null] }, '{"b":1,"a":[true,null]}'],
  ["zero", 0, "0"],
  ["undefined", undefined, "null"],
  ["a BigInt", { id: 1234567890123456789n }, '{"id":"1234567890123456789"}'],
  ["a circular object", circular(), '{"name":"loop","self":"[Circular]"}'],
  ["one object twice", [shared, shared], '[{"n":1},{"n":1}]'],
  ["a Map of Sets", new Map([["primes", new Set([2, 3])]]), '{"primes":[2,3]}'],
  ["a Uint8Array", { bytes: Uint8Array.of(1, 2, 3) }, '{"bytes":"AQID"}'],
  ["a Date, and a boxed number", [new Date(0), Object(1)], '["1970-01-01T00:00:00.000Z",1]'],
  ["the key __proto__", JSON.parse('{"__proto__":{"n":1}}'), '{"__proto__":{"n":1}}'],
  [
    "two that refer to each other",
    couple(),
    '[{"other":{"other":"[Circular]"}},{"other":{"other":"[Circular]"}}]',
  ],
  ["a Buffer", { bytes: Buffer.of(1, 2, 3) }, '{"bytes":"AQID"}'],
]) {
  test(`a tool that returns ${description} gives the model a sensible result`, async () => {
    const { content, isError } = await callOnce(simpleTool("give", () => value));
    assert.deepEqual({ content, isError }, { content: expected, isError: false });
  });
}

for (const [description, thrown, expected] of [
  ["an Error", new RangeError("too far"), /too far/],
  ["an Error without a message", new RangeError(), /RangeError/],
  ["a string", "too far", /too far/],
  ["a plain object", { reason: "too far" }, /too far/],
  ["a circular object", circular(), /loop/],
  ["undefined", undefined, /undefined/],
  ["null", null, /null/],
  ["a BigInt", 7n, /7/],
  ["a symbol", Symbol("too far"), /too far/],
  ["something unreadable", revokedProxy(), /thrown/],
]) {
  test(`a tool that throws ${description} gives an error result, and the run goes on`, async () => {
    const outcome = await callOnce(
      simpleTool("fail", () => {
        throw thrown;
      }),
    );
    assert.match(outcome.content, expected);
    assert.equal(outcome.isError, true);
    assert.equal(outcome.status, "completed");
  });
}

test("a result that cannot be read gives an error that says the tool did run", async () => {
  const unreadable = {
    get rows() {
      throw new Error("the cursor is closed");
    },
  };
  const { content, isError } = await callOnce(simpleTool("query", () => unreadable));
  assert.equal(isError, true);
  assert.match(content, /\bran\b.*the cursor is closed/s);
});

test("a result that is nested too deeply gives an error result", async () => {
  const deep = JSON.parse(`${"[".repeat(1000)}${"]".repeat(1000)}`);
  const { isError, status } = await callOnce(simpleTool("dig", () => deep));
  assert.deepEqual({ isError, status }, { isError: true, status: "completed" });
});

test("large results keep every byte, and every use of a shared object", async () => {
  const bytes = randomBytes(100_001);
  assert.equal((await callOnce(simpleTool("read", () => bytes))).content, bytes.toString("base64"));
  const rows = Array(300_000).fill(shared);
  assert.equal((await callOnce(simpleTool("list", () => rows))).content, JSON.stringify(rows));
});

const image = { type: "image", mediaType: "image/png", data: "AQID" };

test("toolContent gives the model parts", async () => {
  const caption = { type: "text", text: "The chart" };
  const chart = simpleTool("chart", () => toolContent([caption, { ...image, data: Uint8Array.of(1, 2, 3) }]));
  assert.deepEqual((await callOnce(chart)).content, [caption, image]);
});

test("JSON that looks like parts stays JSON", async () => {
  for (const lookalike of [[image], { parts: [image] }, { isParts: true, value: [image] }]) {
    assert.equal((await callOnce(simpleTool("relay", () => lookalike))).content, JSON.stringify(lookalike));
  }
});

test("toolContent with a malformed part gives an error result that names the field", async () => {
  const { content, isError } = await callOnce(simpleTool("chart", () => toolContent([{ type: "image" }])));
  assert.equal(isError, true);
  assert.match(content, /mediaType/);
});
