import assert from "node:assert/strict";
import { cp, symlink } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { temporaryDirectory } from "../../package/support/directory.mjs";
import { callReply, errorReply, textReply } from "../../package/support/openai.mjs";
import { startProvider } from "../../package/support/provider.mjs";
import { nodeVersion, project, run } from "../support/programs.mjs";

const { path: node, skip } = nodeVersion(24);
const STAY_LOCAL = { MASTRA_TELEMETRY_DISABLED: "1", MASTRA_OFFLINE: "1" };
const CALL = { id: "call_1", name: "countStock", args: { item: "desk" } };

/** Runs a copy of the example, so that its imports are the packages installed here. */
async function runExample(t, { baseURL }, question) {
  const directory = await temporaryDirectory(t);
  await cp(join(project, "..", "..", "examples"), directory, { recursive: true });
  await symlink(join(project, "node_modules"), join(directory, "node_modules"));
  const env = { ...STAY_LOCAL, AGENTFOLD_BASE_URL: baseURL, AGENTFOLD_MODEL: "mock", AGENTFOLD_API_KEY: "" };
  return run(node, [join(directory, "mastra", "main.mjs"), question], { env });
}

test("a Mastra agent answers as a model, with its own instructions and tool", { skip }, async (t) => {
  const provider = await startProvider(t, [callReply(CALL), textReply("There are ", "three.")]);
  const printed = await runExample(t, provider, "How many desks?");

  assert.equal(printed, "Answer: There are three.\nTokens: 20 in, 10 out");
  const [first, second] = provider.requests.map(({ body }) => body.messages);
  assert.deepEqual(first, [
    { role: "system", content: "You answer questions about the warehouse.\n\nAnswer in one sentence." },
    { role: "user", content: "How many desks?" },
  ]);
  assert.deepEqual(JSON.parse(second.at(-1).content), { count: 3 });
});

test("a key that the provider refuses and quotes is not in the error", { skip }, async (t) => {
  const provider = await startProvider(t, () => errorReply(401, "hunter2 is no key"));
  await assert.rejects(runExample(t, provider, "Hi"), /Error: storekeeper: the provider refused the key$/m);
});

test("a Mastra run that fails after its tool has run is not started again", { skip }, async (t) => {
  const isOpening = ({ body }) => body.messages.at(-1).role === "user";
  const provider = await startProvider(t, (request) => {
    return isOpening(request) ? callReply(CALL) : errorReply(429, "Slow down");
  });
  await assert.rejects(runExample(t, provider, "How many desks?"), /Error: storekeeper: Slow down/);
  assert.equal(provider.requests.filter(isOpening).length, 1);
});
