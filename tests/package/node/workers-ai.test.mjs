// What needs no real binding. The rest is in workerd/workers-ai.test.mjs.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { Agent } from "agentfold";
import { workersAI } from "agentfold/cloudflare";

test("models that are made for each request share their limits", async () => {
  const inFlight = [];
  let count = 0;
  const binding = {
    async run() {
      inFlight.push(++count);
      await setImmediate();
      count -= 1;
      return { response: "Hi" };
    },
  };
  const ask = () => {
    const model = workersAI(binding, "@cf/test/model", { limits: { concurrency: 1 } });
    return new Agent({ model }).run("Go").result;
  };
  await Promise.all([ask(), ask()]);
  assert.deepEqual(inFlight, [1, 1]);
});

test("a missing binding and a wrong gateway are refused by name", () => {
  assert.throws(() => workersAI(undefined, "@cf/test/model"), {
    code: "invalid_config",
    message: /wrangler/,
  });
  assert.throws(() => workersAI({ run() {} }, "@cf/test/model", { gateway: "main" }), {
    code: "invalid_config",
    message: /gateway/,
  });
});
