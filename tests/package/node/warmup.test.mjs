import assert from "node:assert/strict";
import { test } from "node:test";
import { ModelRegistry } from "agentfold";
import { testModel } from "agentfold/testing";
import { errorReply, modelFor } from "../support/openai.mjs";
import { startProvider, stubProvider } from "../support/provider.mjs";

const emptyList = () => Response.json({ data: [] });

test("warmup asks for the list of models with the key, and for nothing else", async (t) => {
  const provider = await startProvider(t, emptyList);
  const [report] = await new ModelRegistry().register(modelFor(provider, { apiKey: "key" })).warmup();

  assert.deepEqual([report.id, report.ok, typeof report.ms], ["mock", true, "number"]);
  assert.deepEqual(
    provider.requests.map(({ method, url, headers }) => [method, url, headers.authorization]),
    [["GET", `${provider.baseURL}/models`, "Bearer key"]],
  );
});

test("each model has its own verdict, in the order of registration", async () => {
  const models = new ModelRegistry();
  for (const [id, reply] of Object.entries({
    "bad key": () => errorReply(401, "Who are you?"),
    "no list": () => errorReply(404, "Not found"),
    unreachable: () => Promise.reject(new TypeError("fetch failed")),
    healthy: emptyList,
  })) {
    models.register(modelFor(stubProvider(reply), { id }));
  }

  const verdicts = (await models.warmup()).map(({ id, ok }) => `${id}: ${ok}`);
  assert.deepEqual(verdicts, ["bad key: false", "no list: true", "unreachable: false", "healthy: true"]);
});

test("an adapter counts as ready, and is not called", async () => {
  const adapter = testModel([]);
  const reports = await new ModelRegistry().registerAdapter("own", adapter).warmup();

  assert.deepEqual(reports, [{ id: "own", ok: true, ms: 0 }]);
  assert.deepEqual(adapter.requests, []);
});
