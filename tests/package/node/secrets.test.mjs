// However a key is given and however it comes back, nothing that a run gives out or stores holds it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";
import { Agent, AgentContext, ModelRegistry } from "agentfold";
import { memoryStore } from "agentfold/stores";
import { callReply, errorReply, modelFor, textReply } from "../support/openai.mjs";
import { startProvider, stubProvider } from "../support/provider.mjs";
import { sseEvent, sseResponse } from "../support/sse.mjs";
import { simpleTool } from "../support/tools.mjs";
import { PROTOCOLS, REPLY_IN } from "./fixtures/protocols.mjs";

const KEY = "sk-SECRET/0123456789+abcdefghij=";
const ENCODED = encodeURIComponent(KEY);
const RANDOM = "Zq83kfLw02PxvB71mmTe94Rd";
const ORIGIN = "https://models.test";

const PLACES = {
  apiKey: { apiKey: KEY },
  "an apiKey function": { apiKey: async () => `${KEY}\n` },
  "a header": { headers: { Authorization: `Bearer ${KEY}` } },
  "a cookie": { headers: { cookie: `session=${KEY}` } },
  "a cookie among others": { headers: { cookie: `theme=dark; session=${KEY}; lang=en` } },
  "a quoted cookie": { headers: { cookie: `theme=dark; __Secure-app.session-token="${KEY}"` } },
  "a cookie with spaces around it": { headers: { cookie: `PHPSESSID = ${KEY} ; lang=en` } },
  "the URL's query": { baseURL: `${ORIGIN}/v1?api_key=${ENCODED}` },
  "the URL's credentials": { baseURL: `https://user:${ENCODED}@models.test/v1` },
  "the URL's path and apiKey": { baseURL: `${ORIGIN}/${KEY}/v1`, apiKey: KEY },
};

function withRequest(url, init) {
  return Object.assign(new Error("It failed"), { config: { url, headers: new Headers(init.headers) } });
}

const ECHOES = [
  () => Response.json({ error: { message: `Bad key ${KEY}` } }, { status: 401 }),
  () => new Response(`{"fault":"${KEY.replace("/", "\\/")}"}`, { status: 500 }),
  () => new Response(`Bad key ${ENCODED}`, { status: 401 }),
  () => new Response(`<p>${"x".repeat(975)}${KEY}</p>`, { status: 502 }),
  () => new Response(`<html>No such key: ${KEY}</html>`),
  () => sseResponse([...sseEvent({ error: { message: KEY } })]),
  (url, init) => Promise.reject(new Error(`Could not send ${url} with ${inspect(init.headers)}`)),
  (url, init) => Promise.reject(withRequest(url, init)),
  (url, init) => Promise.reject(new TypeError("fetch failed", { cause: withRequest(url, init) })),
  (url, init) => Promise.reject(Object.assign(new Error("No"), { request: new Request(url, init) })),
  () => Promise.reject(new Error("No", { cause: new DOMException(KEY) })),
  () => new Response(`${" ".repeat(2 ** 16 - 12)}${KEY}`, { status: 502 }),
  () =>
    new Response(sseResponse([`Bad key ${KEY.slice(0, 12)}`, Promise.reject(new Error())]).body, {
      status: 401,
    }),
  (url, init) => sseResponse([Promise.reject(withRequest(url, init))]),
  (_url, _init, protocol) => REPLY_IN[protocol]({ text: `Bad key ${KEY}`, signature: KEY }),
  async (_url, _init, protocol) => {
    const events = await REPLY_IN[protocol]({ text: KEY }).text();
    return new Response(events.replaceAll("+", "\\u002B"));
  },
  (_url, _init, protocol) => REPLY_IN[protocol]({ call: { id: KEY, name: "f", args: { key: KEY } } }),
];

/** All that a user could log or store of one run. */
async function traces(config) {
  const store = memoryStore();
  const models = new ModelRegistry().register(config);
  const agent = new Agent({ model: "mock", models, maxSteps: 1, retry: { attempts: 2, initialMs: 0 } });
  const context = await AgentContext.open(store, "a");
  const run = agent.run("Go", { context });
  const seen = [agent, run, models, models.list()];
  try {
    for await (const event of run) seen.push(event);
  } catch (error) {
    seen.push(error);
  }
  seen.push(context.toJSON(), await store.load("a"));
  return inspect(seen, { depth: null, showHidden: true, maxStringLength: null });
}

for (const [place, options] of Object.entries(PLACES)) {
  test(`a key in ${place} is in no error, event or record`, async () => {
    for (const protocol of PROTOCOLS) {
      for (const echo of ECHOES) {
        let requests = 0;
        async function fetch(url, init) {
          requests++;
          return echo(url, init, protocol);
        }
        const shown = await traces(modelFor({ baseURL: `${ORIGIN}/v1`, fetch }, { protocol, ...options }));
        assert.ok(requests > 0);
        assert.doesNotMatch(shown, /SECRET|Basic /, `${protocol}: ${echo}`);
      }
    }
  });
}

test("a token that is only in the URL's path is in no error", async () => {
  const fetch = (url, init) => Promise.reject(withRequest(url, init));
  const model = modelFor({ baseURL: `${ORIGIN}/SECRET0123456789abcdefghij/v1`, fetch });
  const error = await new Agent({ model, retry: { attempts: 1 } }).run("Go").result.catch((it) => it);
  assert.match(error.message, /could not reach/);
  assert.doesNotMatch(inspect(error), /SECRET/);
});

test("what a fetch threw is the cause, if it holds no secret", async () => {
  const { signal } = new AbortController();
  const cause = new TypeError("fetch failed", { cause: { code: "ECONNRESET", signal } });
  const model = modelFor({ baseURL: `${ORIGIN}/v1`, fetch: () => Promise.reject(cause) }, { apiKey: KEY });
  const error = await new Agent({ model, retry: { attempts: 1 } }).run("Go").result.catch((it) => it);
  assert.equal(error.cause, cause);
});

function failureWith(reply, options) {
  const model = modelFor({ baseURL: `${ORIGIN}/v1`, fetch: reply }, options);
  return new Agent({ model, retry: { attempts: 1 } }).run("Go").result.catch((error) => error);
}

class WithGetter extends Error {
  get headers() {
    return { authorization: KEY };
  }
}

for (const [way, cause] of Object.entries({
  "a getter": Object.defineProperty(new Error("No"), "config", { get: () => ({ KEY }), enumerable: true }),
  "an inherited getter": new WithGetter("No"),
  toJSON: Object.assign(new Error("No"), { toJSON: () => ({ KEY }) }),
  toString: Object.assign(new Error("No"), { request: { toString: () => KEY } }),
  "Node's inspect": Object.assign(new Error("No"), { [inspect.custom]: () => KEY }),
  bytes: Object.assign(new Error("No"), { sent: Buffer.from(KEY) }),
  "a property's name": Object.assign(new Error("No"), { [KEY]: true }),
  "a promise": Object.assign(new Error("No"), { sent: Promise.resolve(KEY) }),
})) {
  test(`a cause that shows the key through ${way} is dropped`, async () => {
    const error = await failureWith(() => Promise.reject(cause), { apiKey: KEY });
    assert.deepEqual([error.code, error.cause], ["network", undefined]);
  });
}

test("an id that is also sent in a header reaches the tool as it is", async (t) => {
  const names = ["Idempotency-Key", "x-idempotency-key", "x-prompt-cache-key", "x-session-id", "x-customer"];
  const headers = [
    ...names.map((name) => [name, `order-${RANDOM}`]),
    ["x-tenant-key", "order-2026-000000123456"],
  ];
  for (const [name, order] of headers) {
    const provider = stubProvider([callReply({ id: "1", name: "ship", args: { order } }), textReply("Done")]);
    const ship = t.mock.fn();
    const model = modelFor(provider, { apiKey: KEY, headers: { [name]: order } });
    await new Agent({ model, tools: [simpleTool("ship", ship)] }).run("Go").result;
    assert.deepEqual(ship.mock.calls[0].arguments[0], { order });
  }
});

test("an error keeps what is no credential", async () => {
  for (const [options, said] of [
    [{ apiKey: "ollama" }, 'model "qwen3" not found: run ollama pull qwen3'],
    [{ apiKey: "ollama" }, "Too many tokens, run ollama show"],
    [{ headers: { "x-product": "SK-1001", "accept-language": "sk-SK" } }, "No SK-1001 in sk-SK"],
    [{ headers: { "x-customer": RANDOM } }, `No ${RANDOM}`],
    [{ apiKey: "lm-studio" }, "Load a model in lm-studio first"],
    [{ headers: { "anthropic-beta": "files-2025-04-14" } }, "Unknown beta: files-2025-04-14"],
    [
      { headers: { "x-author": "Ada Lovelace", "x-max-tokens": "100000" } },
      "Ada Lovelace may not use 100000",
    ],
    [{ baseURL: `${ORIGIN}/v1?api-version=2024-10-21` }, "2024-10-21 is not supported"],
    [{ baseURL: `${ORIGIN}/deployments/our-production-deployment` }, "No our-production-deployment"],
  ]) {
    const { message } = await failureWith(() => errorReply(404, said), options);
    assert.equal(message, `mock: HTTP 404: ${said}`);
  }
});

test("a broken body keeps a last letter that the key starts with", async () => {
  const { body } = sseResponse(["Too many requests", Promise.reject(new Error())]);
  const { message } = await failureWith(() => new Response(body, { status: 400 }), { apiKey: KEY });
  assert.match(message, /Too many requests$/);
});

test("an error hides a credential under any name, and a key that is a word where it is quoted as one", async () => {
  for (const [options, status, said] of [
    [{ headers: { "x-gateway": "Bearer hunter2" } }, 500, "Refused: hunter2"],
    [{ headers: { "x-upstream": "sk-hunter2" } }, 500, "Refused: sk-hunter2"],
    [{ headers: { "CF-Access-Client-Secret": "hunter2" } }, 500, "Refused: hunter2"],
    [{ baseURL: `${ORIGIN}/v1?code=hunter2` }, 500, "Refused: hunter2"],
    ...[
      "x-langtrace-api-key",
      "x-order-api-key",
      "x-auth-request-key",
      "x-apikey-prod",
      "x-api-key2",
      "x-tenant-key",
    ].map((name) => [{ headers: { [name]: "hunter2" } }, 500, "Refused: hunter2"]),
    [{ baseURL: `${ORIGIN}/v1?pwd=hunter2` }, 500, "Refused: hunter2"],
    [{ baseURL: `${ORIGIN}/Zq83kfLw-02PxvB71-mmTe94Rd/v1` }, 500, "Refused: Zq83kfLw-02PxvB71-mmTe94Rd"],
    [{ headers: { "x-config": JSON.stringify({ api_key: RANDOM }) } }, 500, `Refused: ${RANDOM}`],
    [{ headers: { "x-access-code": RANDOM } }, 401, `Refused: ${RANDOM}`],
    [{ apiKey: "qhzvkwpxmrtlbnsd" }, 500, "Refused: qhzvkwpxmrtlbnsd"],
    [{ apiKey: "hunter" }, 401, "Refused: hunter"],
    [{ apiKey: "hunter" }, 500, "The API key given was hunter"],
  ]) {
    const { message } = await failureWith(() => errorReply(status, said), options);
    assert.match(message, /(Refused:|was) \[redacted\]$/);
  }
});

test("an answer keeps a placeholder key, and the value of a header that is no key", async () => {
  const text = "Set sk-no-key-required at https://shop.example/assistant";
  const fetch = () => REPLY_IN["openai-compat"]({ text });
  const options = {
    apiKey: "sk-no-key-required",
    headers: { "x-portkey-host": "https://shop.example/assistant" },
  };
  const model = modelFor({ baseURL: `${ORIGIN}/v1`, fetch }, options);
  assert.equal((await new Agent({ model }).run("Go").result).text, text);
});

test("an answer keeps the value of a cookie that is no key, and an error does not", async () => {
  const text = "ada.lovelace@example.com";
  const answer = () => REPLY_IN["openai-compat"]({ text });
  const refusal = () => new Response(`Who is ${text}?`, { status: 403 });
  for (const cookie of [`user=${text}`, `session=${KEY}; user=${text}`]) {
    const modelWith = (fetch) => modelFor({ baseURL: `${ORIGIN}/v1`, fetch }, { headers: { cookie } });
    assert.equal((await new Agent({ model: modelWith(answer) }).run("Go").result).text, text);
    await assert.rejects(new Agent({ model: modelWith(refusal) }).run("Go").result, /Who is \[redacted\]/);
  }
});

test("no redirect of a chat, an embedding or a warm-up reaches another origin", async (t) => {
  const elsewhere = await startProvider(t, []);
  const headers = { location: `${elsewhere.baseURL}?key=${ENCODED}` };
  for (const status of [301, 302, 303, 307, 308]) {
    const provider = await startProvider(t, () => new Response(KEY, { status, headers }));
    const models = new ModelRegistry().register(modelFor(provider, { protocol: "gemini", apiKey: KEY }));
    const agent = new Agent({ model: "mock", models });
    const isRefusal = (error) => error.status === status && !inspect(error).includes("SECRET");

    await assert.rejects(agent.run("Go").result, isRefusal);
    await assert.rejects(agent.embed(["a"]), isRefusal);
    assert.equal((await models.warmup())[0].ok, false);
  }
  assert.deepEqual(elsewhere.requests, []);
});
