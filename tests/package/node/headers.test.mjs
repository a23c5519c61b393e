import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent } from "agentfold";
import { errorReply, modelFor, textReply } from "../support/openai.mjs";
import { stubProvider } from "../support/provider.mjs";

const TOKEN = "tok-4eC39HqLyjWDarjtT1zdp7dc";

function run(provider, headers) {
  return new Agent({ model: modelFor(provider, { headers }), retry: { initialMs: 0 } }).run("Go").result;
}

test("a function that gives the headers is asked for each attempt", async () => {
  const provider = stubProvider([errorReply(503, "Busy"), textReply("Hi")]);
  let count = 0;
  await run(provider, async () => ({ "X-Attempt": `${++count}\n` }));

  assert.deepEqual(
    provider.requests.map(({ headers }) => headers["x-attempt"]),
    ["1", "2"],
  );
});

test("a token that the function gives stays out of errors", async () => {
  const provider = stubProvider([errorReply(401, `${TOKEN} has expired`)]);
  await assert.rejects(
    run(provider, () => ({ authorization: `Bearer ${TOKEN}` })),
    { message: /\[redacted\] has expired/ },
  );
});

test("a function that throws or gives a wrong header fails the run before any request", async () => {
  const provider = stubProvider([]);
  const offline = () => Promise.reject(new Error("Offline"));
  await assert.rejects(run(provider, offline), { code: "auth", message: /headers threw: Offline/ });
  await assert.rejects(
    run(provider, () => ({ a: 1 })),
    { code: "invalid_config", message: /headers\(\)\.a must be a string/ },
  );
  await assert.rejects(
    run(provider, () => ({ a: "x\ny" })),
    { code: "invalid_config", message: /line break/ },
  );
  assert.equal(provider.requests.length, 0);
});
