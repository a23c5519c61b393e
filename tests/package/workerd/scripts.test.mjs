import assert from "node:assert/strict";
import { test } from "node:test";
import { RUNAWAYS } from "../support/scripts.mjs";
import { startWorker } from "../support/workerd.mjs";

test("scripts of overlapping requests each end at their limits, and the Worker goes on", async (t) => {
  const { origin } = await startWorker(t, new URL("fixtures/scripts.mjs", import.meta.url));
  const run = async (body) => (await fetch(origin, { method: "POST", body })).json();

  const outcomes = await Promise.all(RUNAWAYS.map(([, code]) => run(code)));
  for (const [index, [name, , told]] of RUNAWAYS.entries()) assert.match(outcomes[index].error, told, name);
  assert.deepEqual(await run("return 6 * 7"), { value: 42, logs: [] });
});
