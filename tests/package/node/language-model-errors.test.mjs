import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { inspect } from "node:util";
import { Agent, AgentContext } from "agentfold";
import { fromLanguageModel } from "agentfold/ai-sdk";
import {
  API_KEY,
  claude,
  claudeEvents,
  claudeSays,
  openai,
  textBlock,
  VERSIONS,
} from "../support/ai-sdk.mjs";
import { collect, collectFailure, ofType } from "../support/events.mjs";
import { deltaEvent, errorReply } from "../support/openai.mjs";
import { startProvider, stubProvider } from "../support/provider.mjs";
import { sseEvent, sseResponse } from "../support/sse.mjs";
import { deferred } from "../support/waiting.mjs";

const OPENING = claudeEvents([textBlock("Hel")]).slice(0, 3);

function claudeError(status, type, message, headers) {
  return Response.json({ type: "error", error: { type, message } }, { status, headers });
}

async function failureOf(model, input = "Go") {
  const agent = new Agent({ model: fromLanguageModel(model), retry: { attempts: 1 } });
  return (await collectFailure(agent.run(input))).error;
}

function kindOf({ code, retryable }) {
  return [code, retryable];
}

function printed(error) {
  return inspect(error, { depth: null, showHidden: true });
}

for (const version of VERSIONS) {
  describe(`specification ${version}`, () => {
    const failureFor = (reply) => failureOf(claude(stubProvider([reply]), version));

    test("a 429 is retried", async () => {
      const provider = stubProvider([claudeError(429, "rate_limit_error", "Slow down"), claudeSays("Hi")]);
      const agent = new Agent({
        model: fromLanguageModel(claude(provider, version)),
        retry: { initialMs: 1 },
      });
      const events = await collect(agent.run("Go"));
      const [{ error }] = ofType(events, "retry");
      assert.deepEqual([error.code, error.status], ["rate_limited", 429]);
      assert.equal(events.at(-1).result.text, "Hi");
    });

    test("a 401 gives auth, without the key that the provider quoted", async () => {
      const error = await failureFor(claudeError(401, "authentication_error", "hunter2 is no key"));
      assert.deepEqual(kindOf(error), ["auth", false]);
      assert.doesNotMatch(printed(error), /hunter2/);
    });

    test("a key of any shape is nowhere, however the provider echoes it", async () => {
      const report = { type: "error", error: { type: "hunter2", message: "Refused: hunter2" } };
      for (const reply of [
        claudeError(403, "hunter2", "Refused: hunter2", { "x-echo": "hunter2" }),
        new Response("<p>Refused: hunter2", { status: 502 }),
        sseResponse([...OPENING, sseEvent(report, "error")]),
        sseResponse([...OPENING, sseEvent("Refused: hunter2")]),
        () => Promise.reject(new TypeError("Refused: hunter2", { cause: new Error("hunter2") })),
      ]) {
        const model = fromLanguageModel(claude({ ...stubProvider([reply]), apiKey: "hunter2" }, version));
        const agent = new Agent({ model, retry: { attempts: 1 } });
        const context = new AgentContext();
        const { events, error } = await collectFailure(agent.run("Go", { context }));
        assert.match(error.message, /Refused: \[redacted\]/);
        assert.doesNotMatch(printed([error, events, model, agent, context.toJSON()]), /hunter2/);
      }
    });

    test("a retry waits for as long as the provider asks", async () => {
      const limited = claudeError(429, "rate_limit_error", "Slow down", { "retry-after-ms": "3" });
      const model = fromLanguageModel(claude(stubProvider([limited, claudeSays("Hi")]), version));
      const [retry] = ofType(await collect(new Agent({ model }).run("Go")), "retry");
      assert.equal(retry.delayMs, 3);
    });

    test("a prompt that is too long gives context_overflow", async () => {
      const error = await failureFor(claudeError(400, "invalid_request_error", "prompt is too long"));
      assert.deepEqual(kindOf(error), ["context_overflow", false]);
    });

    test("a provider that is overloaded in the middle of a reply may be tried again", async () => {
      const report = { type: "error", error: { type: "overloaded_error", message: "Overloaded" } };
      const error = await failureFor(sseResponse([...OPENING, sseEvent(report, "error")]));
      assert.deepEqual(kindOf(error), ["provider", true]);
      assert.match(error.message, /Overloaded/);
      assert.notEqual(error.status, 0);
    });

    test("a stream that ends early gives network", async () => {
      assert.deepEqual(kindOf(await failureFor(sseResponse(OPENING))), ["network", true]);
    });

    test("a connection that breaks in the middle of a reply gives network", async (t) => {
      const line = deferred();
      const provider = await startProvider(t, [sseResponse([...OPENING, line.promise])]);
      const model = fromLanguageModel(claude(provider, version));
      const run = new Agent({ model, retry: { attempts: 1 } }).run("Go");
      const reading = collect(run, ({ type }) => type === "text_delta" && line.reject(new Error("Cut")));
      await assert.rejects(reading, { code: "network", retryable: true });
    });

    test("a fetch that fails as Node's or a browser's does gives network", async () => {
      const inNode = new TypeError("fetch failed", { cause: new Error("getaddrinfo ENOTFOUND") });
      for (const thrown of [inNode, new TypeError("Failed to fetch"), new TypeError("Load failed")]) {
        assert.deepEqual(kindOf(await failureFor(() => Promise.reject(thrown))), ["network", true]);
      }
    });

    test("an event that is no JSON gives invalid_response", async () => {
      const error = await failureFor(sseResponse([...OPENING, sseEvent("<html>")]));
      assert.equal(error.code, "invalid_response");
    });

    test("a file that the provider cannot take gives bad_request", async () => {
      const archive = { type: "file", mediaType: "application/zip", data: "UEsDBA==" };
      const error = await failureOf(claude(stubProvider([]), version), [archive]);
      assert.deepEqual(kindOf(error), ["bad_request", false]);
    });
  });
}

test("a 429 that means no credit gives quota, and is not retried", async () => {
  const provider = stubProvider([errorReply(429, "Check your plan", "insufficient_quota")]);
  assert.deepEqual(kindOf(await failureOf(openai(provider).chat("gpt-4o"))), ["quota", false]);
});

test("a stream that ends early gives network, though the provider package makes up a finish for it", async () => {
  for (const version of ["v2", "v4"]) {
    const provider = stubProvider([sseResponse([deltaEvent({ content: "Hel" })])]);
    assert.equal((await failureOf(openai(provider, version).chat("gpt-4o"))).code, "network");
  }
});

test("an error holds no key, no URL's secrets and no prompt", async () => {
  const said = `gpt-4o-2024-08-06 refused ${API_KEY} at https://ada:hunter2@example.com/v1?key=hunter3`;
  const provider = { ...stubProvider([errorReply(400, said)]), baseURL: "https://example.com/hunter4" };
  const error = await failureOf(openai(provider).chat("gpt-4o"), "My diary");
  assert.match(error.message, /gpt-4o-2024-08-06 refused \[redacted\]/);
  assert.doesNotMatch(printed(error), new RegExp(`${API_KEY}|hunter|diary`));
});

test("an error keeps ids and placeholder keys", async () => {
  const said = "req_011CSHoEeqs5C35K2UUqR7Fy failed at /models?name=qwen3: run ollama pull";
  const provider = { ...stubProvider([errorReply(404, said)]), apiKey: "ollama" };
  assert.equal(
    (await failureOf(openai(provider).chat("qwen3"))).message,
    `openai.chat:qwen3: HTTP 404: ${said}`,
  );
});

test("a relative URL of an image gives bad_request", async () => {
  const image = { type: "image", mediaType: "image/png", url: "/cat.png" };
  const error = await failureOf(claude(stubProvider([])), [image]);
  assert.equal(error.code, "bad_request");
  assert.match(error.message, /must be absolute/);
});

/** What the adapter itself throws when the provider answers with `reply`. */
async function thrownFor(reply, callOptions) {
  const adapter = fromLanguageModel(openai(stubProvider([reply])).chat("gpt-4o"), callOptions);
  const request = { messages: [{ role: "user", content: "Go" }], tools: [] };
  return collect(adapter.chatStream(request, new AbortController())).then(assert.fail, (thrown) => thrown);
}

test("the provider's delay is read in each of its forms", async (t) => {
  t.mock.timers.enable({ apis: ["Date"], now: Date.UTC(2030, 0, 1) });
  for (const [headers, details, delay] of [
    [{ "retry-after": "1.5" }, [], 1500],
    [{ "retry-after-ms": "0", "retry-after": "1" }, [], 1000],
    [{ "retry-after": "Tue, 01 Jan 2030 00:00:07 GMT" }, [], 7000],
    [{}, [{ violations: [] }, { retryDelay: "48s" }], 48_000],
    [{ "retry-after": "soon" }, [], undefined],
    [{ "retry-after": "Mon, 01 Jan 2029 00:00:00 GMT" }, [], undefined],
  ]) {
    const reply = Response.json({ error: { message: "Slow down", details } }, { status: 429, headers });
    assert.equal((await thrownFor(reply)).retryAfterMs, delay);
  }
});

test("a provider that says whether to try again is obeyed", async () => {
  const advising = (status, advice) => claudeError(status, "api_error", "No", { "x-should-retry": advice });
  assert.equal((await failureOf(claude(stubProvider([advising(500, "false")])))).retryable, false);
  assert.equal((await failureOf(claude(stubProvider([advising(400, "true")])))).retryable, true);
});

test("a daily quota's name is not taken for a key, and gives quota", async () => {
  const details = [{ violations: [{ quotaId: "GenerateRequestsPerDayPerProjectPerModel-FreeTier" }] }];
  const reply = Response.json({ error: { message: "Exhausted", details } }, { status: 429 });
  assert.deepEqual(kindOf(await failureOf(openai(stubProvider([reply])).chat("gpt-4o"))), ["quota", false]);
});

test("a message that is an object is shown as JSON", async () => {
  const reply = Response.json({ message: { detail: "Extra inputs" } }, { status: 422 });
  assert.equal((await thrownFor(reply)).message, 'HTTP 422: {"detail":"Extra inputs"}');
});

test("a key in the call options' headers is not in an error", async () => {
  const thrown = await thrownFor(errorReply(403, "Refused: hunter2"), { headers: { "X-Key": "hunter2" } });
  assert.equal(thrown.message, "HTTP 403: Refused: [redacted]");
});

test("a key of a usual shape is not in an error, though the model does not tell it", async () => {
  const doStream = () => Promise.reject(new Error(`Refused: ${API_KEY} gsk_4eC39HqLyjWDarjtT1zdp7dc`));
  const error = await failureOf({ specificationVersion: "v4", provider: "own", modelId: "one", doStream });
  assert.match(error.message, /Refused: \[redacted\] \[redacted\]$/);
});
