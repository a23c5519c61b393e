import assert from "node:assert/strict";
import { test } from "node:test";
import { readSettings } from "../../examples/calculator/settings.mjs";

const BASE_URL = "http://127.0.0.1:8080/v1";

test("with no settings, the local model gets the default question", () => {
  assert.deepEqual(readSettings([], {}), {
    question: "What is 6 times 7, plus 19?",
    protocol: "openai-compat",
    provider: undefined,
  });
});

test("the arguments are the question, quoted or not", () => {
  assert.equal(readSettings(["What is 2 + 2?"], {}).question, "What is 2 + 2?");
  assert.equal(readSettings(["2", "plus", "2"], {}).question, "2 plus 2");
});

test("empty values count as unset", () => {
  const env = { AGENTFOLD_BASE_URL: "", AGENTFOLD_MODEL: " ", AGENTFOLD_API_KEY: "", AGENTFOLD_PROTOCOL: "" };
  assert.deepEqual(readSettings([], env), readSettings([], {}));
});

test("a vendor needs no base URL", () => {
  const env = { AGENTFOLD_PROTOCOL: "gemini", AGENTFOLD_MODEL: "flash", AGENTFOLD_API_KEY: "key" };
  const { protocol, provider } = readSettings([], env);
  assert.equal(protocol, "gemini");
  assert.deepEqual(provider, { baseURL: undefined, model: "flash", apiKey: "key" });
});

test("a server of one's own needs no key", () => {
  const { provider } = readSettings([], { AGENTFOLD_BASE_URL: BASE_URL, AGENTFOLD_MODEL: "qwen" });
  assert.deepEqual(provider, { baseURL: BASE_URL, model: "qwen", apiKey: undefined });
});

test("an incomplete provider gets a message that names what is missing", () => {
  assert.throws(() => readSettings([], { AGENTFOLD_BASE_URL: BASE_URL }), /AGENTFOLD_MODEL is missing/);
  assert.throws(() => readSettings([], { AGENTFOLD_API_KEY: "key" }), /AGENTFOLD_MODEL is missing/);
  assert.throws(() => readSettings([], { AGENTFOLD_MODEL: "qwen" }), /AGENTFOLD_API_KEY is missing/);
});

test("the local model takes any protocol but gemini", () => {
  assert.equal(readSettings([], { AGENTFOLD_PROTOCOL: "anthropic" }).protocol, "anthropic");
  assert.throws(() => readSettings([], { AGENTFOLD_PROTOCOL: "gemini" }), /does not speak gemini/);
});

test("an unknown protocol gets a message that lists the known ones", () => {
  assert.throws(() => readSettings([], { AGENTFOLD_PROTOCOL: "openai" }), /"openai".*openai-compat.*gemini/);
});
