import assert from "node:assert/strict";
import { AsyncLocalStorage } from "node:async_hooks";
import { test } from "node:test";
import { Agent } from "agentfold";
import { testModel } from "agentfold/testing";
import { callThenRepeat, modelFor } from "../support/openai.mjs";
import { startProvider } from "../support/provider.mjs";
import { calling, simpleTool } from "../support/tools.mjs";
import { deferred, never } from "../support/waiting.mjs";

const caller = new AsyncLocalStorage();

test("concurrent runs each keep their caller's value in tools, hooks and fetch", async (t) => {
  const seen = { a: [], b: [], c: [] };
  const note = ({ deps }) => {
    seen[deps].push(caller.getStore());
  };
  const provider = await startProvider(t, callThenRepeat("note"));
  const agent = new Agent({
    model: modelFor(provider, { apiKey: () => caller.getStore() }),
    tools: [simpleTool("note", (_args, toolContext) => note(toolContext))],
    hooks: { beforeRun: note, beforeStep: note, beforeTool: note, afterTool: note, afterRun: note },
  });
  const names = Object.keys(seen);
  await Promise.all(names.map((name) => caller.run(name, () => agent.run(name, { deps: name }).result)));

  for (const name of names) assert.deepEqual(seen[name], Array(7).fill(name));
  assert.equal(provider.requests.length, 6);
  for (const { headers, body } of provider.requests) {
    assert.equal(headers.authorization, `Bearer ${body.messages[0].content}`);
  }
});

test("a run that somebody else aborts keeps its own caller's value", async () => {
  const started = deferred();
  const seen = [];
  const note = () => {
    seen.push(caller.getStore());
  };
  const hang = simpleTool("hang", (_args, { signal }) => {
    signal.addEventListener("abort", note);
    started.resolve();
    return never();
  });
  const agent = new Agent({ model: testModel([calling("hang")]), tools: [hang], hooks: { afterRun: note } });
  const run = caller.run("owner", () => agent.run("Go"));
  await started.promise;
  caller.run("stranger", () => run.abort());
  await run.result;

  assert.deepEqual(seen, ["owner", "owner"]);
});
