// The on-device example in Chromium, with the demo model in the page and a loopback server as the remote model.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { before, test } from "node:test";
import { installPackage } from "../../scripts/tarball.mjs";
import { startSite } from "../../scripts/test/site.mjs";
import { withBrowser } from "../../scripts/toolchain/browser.mjs";
import { errorReply, textReply } from "../package/support/openai.mjs";
import { startProvider } from "../package/support/provider.mjs";

const SECRET = "Zebedee";
const PRIVATE_MESSAGE = `My name is ${SECRET}. Say hello.`;
const REMOTE_ANSWER = "Hello from afar.";
/** The remote model refuses a request that holds this. */
const REFUSED = "Say yes.";
/** It has more tokens than the on-device model's context window. */
const TOO_LONG = "one two three ".repeat(800);
const TOOL_TEMPLATE = new URL("../../scripts/local-model/chat-template.jinja", import.meta.url);
const PATIENCE_MS = 300_000;

before(async () => {
  Object.assign(process.env, await withBrowser(process.env));
  process.env.AGENTFOLD_TARBALL = await installPackage("tests/package", process.env);
});

function answerRemotely({ body }) {
  const isRefused = body.messages.at(-1).content === REFUSED;
  return isRefused ? errorReply(404, "There is no such model.") : textReply(REMOTE_ANSWER);
}

/** Gives a blank `page`, the example's `url`, and the `remote` model. */
async function startExample(t) {
  const remote = await startProvider(t, answerRemotely);
  const { url, stop } = await startSite("on-device", { ...process.env, VITE_REMOTE_URL: remote.baseURL });
  t.after(stop);
  // It imports Playwright, which `before` has installed.
  const { openPage } = await import("../package/support/chromium.mjs");
  const page = await openPage(t, "about:blank");
  page.setDefaultTimeout(PATIENCE_MS);
  return { page, url, remote };
}

/** Gives the growing list of what the page and its workers send: requests, and the frames of Vite's WebSocket. */
function recordTraffic(page) {
  const traffic = [];
  page.context().on("request", (request) => {
    const [method, url] = [request.method(), request.url()];
    traffic.push({ method, url, headers: request.headers(), body: request.postData() });
  });
  page.on("websocket", (socket) => {
    const url = socket.url();
    traffic.push({ method: "GET", url });
    socket.on("framesent", ({ payload }) => traffic.push({ url, body: String(payload) }));
  });
  return traffic;
}

function chatIn(page) {
  const button = (name) => page.getByRole("button", { name, exact: true });
  const reply = page.getByRole("list", { name: "Conversation" }).getByRole("listitem").last();

  async function send(message, { isPrivate = false } = {}) {
    await page.getByLabel("Message").fill(message);
    await page.getByLabel("Private").setChecked(isPrivate);
    await button("Send").click();
  }

  async function readReply() {
    await page.getByRole("button", { name: "Send", disabled: false }).waitFor();
    return {
      from: await reply.getByRole("heading").textContent(),
      text: await reply.locator("p").textContent(),
    };
  }

  return {
    send,
    readReply,
    async ask(message, options) {
      await send(message, options);
      return readReply();
    },
    async startAnew(first) {
      await button("New conversation").click();
      await page.getByLabel("Ask first").selectOption(first);
    },
    async stopAtFirstWord() {
      await reply.locator("p", { hasText: /\w/ }).waitFor();
      await button("Stop").click();
    },
    loadStatus: () =>
      page
        .getByRole("status")
        .getByText(/ready|did not load/)
        .textContent(),
    shownAsSent: () => page.getByRole("list", { name: "Sent out" }).locator("p").allTextContents(),
  };
}

test("labelled text stays on the device", async (t) => {
  const { page, url, remote } = await startExample(t);
  const traffic = recordTraffic(page);
  const chat = chatIn(page);
  const holdsSecret = (records) => JSON.stringify(records).includes(SECRET);

  function assertNothingLeaked() {
    assert.ok(!holdsSecret(traffic), "The browser sent the labelled text.");
    assert.ok(!holdsSecret(remote.requests), "The remote model received the labelled text.");
  }

  await page.goto(url);
  assert.match(await chat.loadStatus(), /ready/);

  await t.test("behind the remote model, the on-device model takes over at the first label", async () => {
    await chat.startAnew("remote");
    assert.deepEqual(await chat.ask("Hello."), { from: "The remote model", text: REMOTE_ANSWER });
    assert.equal((await chat.ask(PRIVATE_MESSAGE, { isPrivate: true })).from, "The on-device model");

    const later = await chat.ask("What is my name?");
    assert.equal(later.from, "The on-device model");
    assert.match(later.text, new RegExp(SECRET));
    assert.equal(remote.requests.length, 1);
    assertNothingLeaked();
  });

  await t.test("it also answers when the remote model fails", async () => {
    await chat.startAnew("remote");
    assert.equal((await chat.ask(REFUSED)).from, "The on-device model");
  });

  await t.test("ahead of the remote model, it answers with a label or without", async () => {
    const sentBefore = remote.requests.length;
    await chat.startAnew("on-device");
    assert.equal((await chat.ask("Say OK.")).from, "The on-device model");
    assert.equal((await chat.ask(PRIVATE_MESSAGE, { isPrivate: true })).from, "The on-device model");
    assert.equal(remote.requests.length, sentBefore);
    assertNothingLeaked();
  });

  await t.test("what overflows its window goes to the remote model only without a label", async () => {
    await chat.startAnew("on-device");
    assert.equal((await chat.ask(TOO_LONG)).from, "The remote model");

    const failure = await chat.ask(PRIVATE_MESSAGE, { isPrivate: true });
    assert.equal(failure.from, "Failed");
    assert.match(failure.text, /context size/);
    assert.equal((await chat.ask("Try again.")).from, "Failed");
    assertNothingLeaked();
  });

  await t.test("after a stop, the next turn is on the device too", async () => {
    await chat.startAnew("remote");
    await chat.send(`Write a long story about ${SECRET}.`, { isPrivate: true });
    await chat.stopAtFirstWord();
    assert.equal((await chat.readReply()).from, "Stopped");
    assert.equal((await chat.ask("No story. Just say OK.")).from, "The on-device model");
    assertNothingLeaked();
  });

  await t.test("the page shows exactly what the remote model received", async () => {
    const shown = (await chat.shownAsSent()).map((text) => JSON.parse(text));
    const received = remote.requests.map(({ body }) => body);
    assert.deepEqual(shown, received);
  });

  await t.test("all else was a download from the example's own server", () => {
    const others = traffic.filter((sent) => sent.method && !sent.url.startsWith(remote.baseURL));
    for (const sent of others) {
      assert.match(sent.method, /^(GET|HEAD)$/, sent.url);
      assert.equal(new URL(sent.url.replace(/^blob:/, "")).host, new URL(url).host);
    }
  });

  await t.test("the record covers what wllama's worker sends", async () => {
    const [worker] = page.workers();
    await worker.evaluate(
      (url) => fetch(url, { method: "POST", body: "From the worker" }).then(() => {}),
      url,
    );
    assert.ok(traffic.some(({ body }) => body === "From the worker"));
  });

  await t.test("if the model does not load, a private message fails in either order", async () => {
    await page.evaluate(async () => {
      const storage = await navigator.storage.getDirectory();
      for await (const name of storage.keys()) await storage.removeEntry(name, { recursive: true });
    });
    await page
      .context()
      .route("**/model.gguf", (route) => route.fulfill({ body: "This is no model. ".repeat(9) }));
    await page.reload();
    assert.match(await chat.loadStatus(), /did not load/);

    for (const first of ["remote", "on-device"]) {
      await chat.startAnew(first);
      assert.equal((await chat.ask("Hello.")).from, "The remote model");
      assert.equal((await chat.ask(PRIVATE_MESSAGE, { isPrivate: true })).from, "Failed");
      assert.equal((await chat.ask("Try again.")).from, "Failed");
    }
    assertNothingLeaked();
  });

  await t.test("the page says so too if wllama's Wasm is missing", async () => {
    await page.context().route(/wllama\.wasm$/, (route) => route.fulfill({ status: 404 }));
    await page.reload();
    assert.match(await chat.loadStatus(), /did not load: .*WebAssembly/);
  });

  await t.test("the same text without a label is seen going out", async () => {
    await chat.startAnew("remote");
    await chat.ask(PRIVATE_MESSAGE);
    assert.ok(holdsSecret(traffic));
    assert.ok(holdsSecret(remote.requests));
  });
});

/** Runs in the page. Sets `createAgent`, whose agents use the adapter, and `untemplated`, an adapter that lacks tools. */
async function loadAdapter(template) {
  const { Agent } = await import("/@id/agentfold");
  const { loadModel } = await import("/src/load-model.ts");
  const { wllamaAdapter } = await import("/src/wllama-adapter.ts");
  const loading = loadModel(() => {}, { chat_template: template, jinja: true });
  const model = wllamaAdapter(loading, template);
  globalThis.createAgent = (options) => new Agent({ model, temperature: 0, maxTokens: 40, ...options });
  globalThis.untemplated = wllamaAdapter(loading);
  await loading;
}

test("the adapter", async (t) => {
  const { page, url } = await startExample(t);
  // Without its script, the page loads no model of its own.
  await page.route("**/src/main.ts", (route) => route.fulfill({ contentType: "text/javascript", body: "" }));
  await page.goto(url);
  await page.evaluate(loadAdapter, await readFile(TOOL_TEMPLATE, "utf8"));

  await t.test("streams, stops at maxTokens, and reports usage", async () => {
    const { pieces, finishReason, usage } = await page.evaluate(async () => {
      const run = createAgent({ maxTokens: 5 }).run("Describe the sea.");
      const pieces = [];
      for await (const event of run) if (event.type === "text_delta") pieces.push(event.content);
      const { finishReason, usage } = await run.result;
      return { pieces, finishReason, usage };
    });
    assert.ok(pieces.length > 1);
    assert.equal(finishReason, "length");
    assert.equal(usage.output, 5);
    assert.ok(usage.input > 10);
  });

  await t.test("answers two runs that start together", async () => {
    const [france, italy] = await page.evaluate(() => {
      const ask = async (country) =>
        (await createAgent().run(`What is the capital of ${country}?`).result).text;
      return Promise.all([ask("France"), ask("Italy")]);
    });
    assert.match(france, /Paris/);
    assert.match(italy, /Rome/);
  });

  await t.test("ends at a stop sequence", async () => {
    const text = await page.evaluate(async () => {
      const run = createAgent({ stopSequences: [" is"] }).run("What is the capital of Italy?");
      return (await run.result).text;
    });
    assert.equal(text, "The capital of Italy");
  });

  await t.test("keeps to an output schema", async () => {
    const output = await page.evaluate(async () => {
      const properties = { capital: { enum: ["Paris"] } };
      const output = { type: "object", properties, required: ["capital"], additionalProperties: false };
      return (await createAgent().run("What is the capital of France?", { output }).result).output;
    });
    assert.deepEqual(output, { capital: "Paris" });
  });

  await t.test("calls a tool, and reads its result", async () => {
    const { calls, text } = await page.evaluate(async () => {
      const calls = [];
      const weather = {
        name: "get_weather",
        description: "Gives the weather",
        parameters: { type: "object", properties: { city: { type: "string" } }, required: ["city"] },
        execute(args) {
          calls.push(args);
          return "Snowy, 3 degrees";
        },
      };
      const agent = createAgent({ tools: [weather], toolChoice: { name: "get_weather" } });
      const { text } = await agent.run("What is the weather like in Oslo?").result;
      return { calls, text };
    });
    assert.deepEqual(calls, [{ city: "Oslo" }]);
    assert.match(text, /3 degrees/);
  });

  await t.test("says why it cannot take a request", async () => {
    const [overflow, image, tools] = await page.evaluate((tooLong) => {
      const failureOf = (run) => run.result.catch(({ code, message }) => ({ code, message }));
      const picture = { type: "image", mediaType: "image/png", data: "AAAA" };
      const ping = { name: "ping", description: "Pings", parameters: {}, execute: () => "pong" };
      return Promise.all([
        failureOf(createAgent().run(tooLong)),
        failureOf(createAgent().run([picture])),
        failureOf(createAgent({ model: untemplated, tools: [ping] }).run("Ping.")),
      ]);
    }, TOO_LONG);
    assert.equal(overflow.code, "context_overflow");
    assert.match(image.message, /reads only text, not image\/png/);
    assert.match(tools.message, /cannot call tools/);
  });
});
