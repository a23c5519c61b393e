import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent, ToolRegistry } from "agentfold";
import { testModel } from "agentfold/testing";
import { scripted } from "../support/runs.mjs";
import { calling, simpleTool } from "../support/tools.mjs";

const ping = simpleTool("ping", () => "pong");
const definition = { name: "ping", description: "The ping tool", parameters: { type: "object" } };

test("an agent offers and runs a registry's tools", async () => {
  const model = testModel([calling("ping"), { text: "Done" }]);
  await new Agent({ model, tools: new ToolRegistry().register(ping) }).run("Go").result;

  assert.deepEqual(model.requests[0].tools, [definition]);
  assert.equal(model.requests[1].messages.at(-1).content, "pong");
});

test("get gives the tool, and names the known ones if there is none", () => {
  const tools = new ToolRegistry().register(ping);
  assert.equal(tools.get("ping"), ping);
  assert.throws(() => tools.get("constructor"), { name: "AgentError", message: /constructor.*ping/ });
});

test("list gives copies of what a model is told", () => {
  const tools = new ToolRegistry().register(ping);
  tools.list()[0].parameters.type = "string";
  assert.deepEqual(tools.list(), [definition]);
});

test("a second tool of the same name is refused, and the first stays", () => {
  const tools = new ToolRegistry().register(ping);
  const twin = simpleTool("ping", () => "other");
  assert.throws(() => tools.register(twin), { code: "invalid_config", message: /ping/ });
  assert.equal(tools.get("ping"), ping);
});

test("a deleted tool is gone from later runs, and its name is free", async () => {
  const registry = new ToolRegistry().register(simpleTool("a", () => 1));
  const { agent, requests } = scripted(["One", "Two"], { tools: registry });
  const first = agent.run("Go");
  assert.deepEqual(
    [registry.has("a"), registry.delete("a"), registry.has("a"), registry.delete("a")],
    [true, true, false, false],
  );
  await Promise.all([first.result, agent.run("Go").result]);
  assert.deepEqual(
    requests.map(({ tools }) => tools.length),
    [1, 0],
  );
  assert.equal(registry.register(simpleTool("a", () => 2)).has("a"), true);
});
