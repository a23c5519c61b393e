import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";
import { Agent, ModelRegistry } from "agentfold";
import { testModel } from "agentfold/testing";
import { modelFor, textReply } from "../support/openai.mjs";
import { stubProvider } from "../support/provider.mjs";

const config = (options) => ({ protocol: "openai-compat", model: "large-1", ...options });

test("an agent finds a configuration or an adapter by its id", async () => {
  const models = new ModelRegistry()
    .register(modelFor(stubProvider([textReply("over HTTP")]), { id: "remote" }))
    .registerAdapter("local", testModel([{ text: "from the adapter" }]));
  const agent = new Agent({ models, model: "remote" });

  assert.equal((await agent.run("Hi").result).text, "over HTTP");
  assert.equal((await agent.run("Hi", { model: "local" }).result).text, "from the adapter");
});

test("a model's id is its name unless it has one", () => {
  const models = new ModelRegistry().register(config()).register(config({ id: "smart" }));
  assert.deepEqual(
    models.list().map(({ id }) => id),
    ["large-1", "smart"],
  );
  assert.equal(models.get("smart").model, "large-1");
});

test("an unknown id gives unknown_model, naming it and the known ones", async () => {
  const models = new ModelRegistry().register(config({ id: "fast" })).register(config({ id: "smart" }));
  const expected = { code: "unknown_model", message: /smrat.*fast.*smart/ };

  assert.throws(() => models.get("smrat"), expected);
  await assert.rejects(new Agent({ models, model: "fast" }).run("Hi", { model: "smrat" }).result, expected);
});

test("a refused registration leaves the registry as it was", () => {
  const models = new ModelRegistry().register(config());
  assert.throws(() => models.register(config()), { code: "invalid_config", message: /large-1/ });
  assert.throws(() => models.registerAdapter("empty", {}), { code: "invalid_config", message: /chat/ });
  assert.equal(models.list().length, 1);
});

test("no way of showing a registry or an agent shows a secret", () => {
  const secretive = config({
    baseURL: "https://SECRET-user:SECRET-password@models.example/v1?key=SECRET-query#SECRET-fragment",
    apiKey: "SECRET-key",
    headers: { "x-token": "SECRET-header" },
    body: { token: "SECRET-body" },
  });
  const models = new ModelRegistry().register(secretive);

  assert.equal(models.get("large-1").baseURL, "https://models.example/v1");
  for (const shown of [models.list(), models.get("large-1"), models, new Agent({ model: secretive })]) {
    assert.doesNotMatch(inspect(shown, { depth: null, showHidden: true }), /SECRET/i);
    assert.doesNotMatch(JSON.stringify(shown), /SECRET/i);
  }
});

test("changing a configuration or a listing later changes no registered model", () => {
  const original = config({ allowScopes: ["public"] });
  const models = new ModelRegistry().register(original);
  original.allowScopes.push("private");
  models.list()[0].allowScopes.push("private");
  assert.deepEqual(models.get("large-1").allowScopes, ["public"]);
});

test("a deleted model is unknown to later runs, and its id is free", async () => {
  const models = new ModelRegistry().registerAdapter("a", testModel([])).registerAdapter("b", testModel([]));
  const agent = new Agent({ models, model: "a" });
  assert.deepEqual(
    [models.has("a"), models.delete("a"), models.has("a"), models.delete("a")],
    [true, true, false, false],
  );
  await assert.rejects(agent.run("Go").result, { code: "unknown_model" });
  models.registerAdapter("a", testModel([{ text: "New" }]));
  assert.deepEqual([(await agent.run("Go").result).text, models.has("b")], ["New", true]);
});
