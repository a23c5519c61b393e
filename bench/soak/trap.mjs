// Makes the core run out of memory. Import it before the first agent is made.

import assert from "node:assert/strict";
import { setFlagsFromString } from "node:v8";
import { AgentContext, userMessage } from "agentfold";
import { modelFor } from "../../tests/package/support/openai.mjs";
import { makeOwnAgent } from "./own-agent.mjs";

/** Several times what the soak needs between traps. */
const MOST_WASM_MB = 64;
const PAGES_PER_MB = 16;

setFlagsFromString(`--wasm-max-mem-pages=${MOST_WASM_MB * PAGES_PER_MB}`);

/** Traps during a run of `longLived`, which is from `makeOwnAgent`, and checks that it works before and after. */
export async function trapAndRecover(longLived) {
  await longLived.runAndCheck();
  const { result } = await stalledRun(longLived.agent);
  assert.throws(fillMemory, { code: "internal" });
  await assert.rejects(result, { code: "internal" });

  // This one comes first, so that a stale reference into the new instance would find its tools.
  await makeOwnAgent().runAndCheck();
  await longLived.runAndCheck();
}

async function stalledRun(agent) {
  const sent = Promise.withResolvers();
  function fetch() {
    sent.resolve();
    return new Promise(() => {});
  }
  const run = agent.run("Wait.", { model: modelFor({ fetch }) });
  await Promise.race([sent.promise, run.result]);
  return run;
}

function fillMemory() {
  const context = new AgentContext();
  const megabyte = "x".repeat(1 << 20);
  for (let count = 0; count <= MOST_WASM_MB; count++) context.add(userMessage(`${count} ${megabyte}`));
}
