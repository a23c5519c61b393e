import assert from "node:assert/strict";
import { test } from "node:test";
import { startWorker } from "../support/workerd.mjs";

const fixture = (name) => new URL(`fixtures/${name}.mjs`, import.meta.url);
const textAt = async (url) => (await fetch(url)).text();

test("the slim entry takes an imported module, and every request may call init", async (t) => {
  const { origin } = await startWorker(t, fixture("slim"));
  assert.deepEqual([await textAt(origin), await textAt(origin)], ["Hello", "Hello"]);
});

test("Durable Objects share the core, and each keeps its own context between requests", async (t) => {
  const { origin } = await startWorker(t, fixture("conversation"), {
    durableObjects: { Conversation: "Conversation" },
  });
  const counts = [];
  for (const name of ["a", "a", "b", "a"]) counts.push(await textAt(`${origin}/${name}`));
  assert.deepEqual(counts, ["1", "3", "1", "5"]);
});

test("the finalizers that free contexts exist from the date, or with the flag, that the manual names", async (t) => {
  for (const [options, type] of [
    [{ compatibilityDate: "2025-05-04" }, "undefined"],
    [{ compatibilityDate: "2025-05-05" }, "function"],
    [{ compatibilityDate: "2024-11-01", flags: ["enable_weak_ref"] }, "function"],
  ]) {
    const { origin } = await startWorker(t, fixture("finalizers"), options);
    assert.equal(await textAt(origin), type);
  }
});
