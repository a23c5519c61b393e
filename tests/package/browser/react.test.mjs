import assert from "node:assert/strict";
import { after, test } from "node:test";
import { testModel } from "agentfold/testing";
import { createElement } from "react";
import { renderToString } from "react-dom/server";
import { openFixture, openSecondTab } from "../support/chromium.mjs";
import { Chat } from "./fixtures/react-app.mjs";

const FIXTURE = new URL("fixtures/react.mjs", import.meta.url);

const payments = [];
const cleanUps = [];
let opening;

after(() => Promise.all(cleanUps.map((cleanUp) => cleanUp())));

/** The tests share a browser, since starting one takes longer than most of them. Each has its own conversations. */
async function openApp() {
  const routes = { "/pay": () => new Response(`Payment ${payments.push(1)}`) };
  opening ??= openFixture({ after: (cleanUp) => cleanUps.push(cleanUp) }, FIXTURE, { routes });
  const page = await opening;
  for (const tab of page.context().pages().slice(1)) await tab.close();
  await page.reload();
  payments.length = 0;
  return drive(page);
}

function drive(page) {
  const call = (method, ...args) => page.evaluate(([name, all]) => app[name](...all), [method, args]);
  const within = (name, selector, text) =>
    page.locator(`#${name} ${selector}`).getByText(text, { exact: true });
  return {
    page,
    call,
    read: (name) => page.evaluate((key) => app[key], name),
    send: (text, name = "a") =>
      page.evaluate(([key, it]) => void app.seen.results[key].send(it), [name, text]),
    sees: (text, name = "a") => within(name, "li", text).waitFor(),
    hasStatus: (status, name = "a") => within(name, "output", status).waitFor(),
    texts: (name = "a") => page.locator(`#${name} li`).allTextContents(),
    approve: () => page.getByRole("button", { name: "Approve" }),
  };
}

/** Clicks Approve in all tabs at once. A click on a button that has just gone does nothing. */
async function approveInAll(tabs) {
  const buttons = await Promise.all(tabs.map((tab) => tab.approve().elementHandle()));
  await Promise.all(buttons.map((button) => button.evaluate((element) => element.click())));
}

test("useAgent renders once a frame at most, and only the message that changed", async (t) => {
  const { page, call, send, sees, hasStatus } = await openApp();
  await call("seed", "long", 500);
  await call("renderOnce", { a: { id: "long" } });
  await hasStatus("idle");
  await page.evaluate(() => {
    app.seen.messageRenders.length = 0;
  });
  await send("Hi");
  await sees("Hi");

  const counts = await page.evaluate(async () => {
    const [FRAMES, before] = [20, app.seen.renders];
    const { port1, port2 } = new MessageChannel();
    let deltas = 0;
    // They come in tasks of their own, as a network would bring them.
    port1.onmessage = () => {
      app.feed(`${deltas++} `, `${deltas++} `);
      port2.postMessage(null);
    };
    port2.postMessage(null);
    for (let frame = 0; frame < FRAMES; frame++) await new Promise(requestAnimationFrame);
    port1.close();
    return { frames: FRAMES, deltas, renders: app.seen.renders - before };
  });
  await call("feed", null);
  await hasStatus("idle");

  t.diagnostic(JSON.stringify(counts));
  assert.ok(counts.deltas > counts.frames && counts.renders > 0 && counts.renders <= counts.frames + 1);
  const rendered = await page.evaluate(() => app.seen.messageRenders);
  assert.deepEqual(
    rendered.filter((content) => /[a-z]/.test(content)),
    ["Hi"],
  );
});

test("under StrictMode a run starts once, and outlives new props, a change of id and its component", async () => {
  const { page, call, read, send, sees, hasStatus, texts } = await openApp();
  await call("render", { a: { id: "one", user: "Ada" } });
  const first = await page.evaluateHandle(() => app.seen.results.a.send);
  await call("render", { a: { id: "one", user: "Bo" }, b: { id: "one" } });
  assert.ok(await first.evaluate((send) => send === app.seen.results.a.send));
  await send("Hi");
  await send("Queued");
  await call("feed", "Half");
  await sees("Half", "b");

  await call("render", { a: { id: "two", user: "Cy" } });
  await hasStatus("idle");
  assert.deepEqual(await texts(), []);
  await call("feed", " and whole", null, "Second");
  await call("render", { b: { id: "one" } });
  await sees("Second", "b");
  await call("feed", null);
  await hasStatus("idle", "b");

  assert.deepEqual(await texts("b"), ["Hi", "Half and whole", "Queued", "Second"]);
  assert.deepEqual([await read("users"), await read("requests")], [["Bo", "Bo"], 2]);
});

test("without a store, a component keeps each id's conversation to itself", async () => {
  const { call, send, sees, texts } = await openApp();
  const render = (id) => call("render", { a: { store: "none", id }, b: { store: "none", id } });
  await render("one");
  await send("Hi");
  await call("feed", "Hello", null);
  await sees("Hello");
  await render("two");
  assert.deepEqual(await texts(), []);
  await render("one");
  assert.deepEqual([await texts("a"), await texts("b")], [["Hi", "Hello"], []]);
});

test("a store that is made at each render is an error that says so", async () => {
  const { page, call, read } = await openApp();
  await call("render", { a: { store: "inline" } });
  await page.waitForFunction(() => app.errors.length > 0);
  assert.match((await read("errors"))[0], /Create the store once/);
});

test("a server renders the loading state without touching the store, and the page hydrates it", async (t) => {
  const store = { load: t.mock.fn(), append: t.mock.fn() };
  const html = renderToString(
    createElement(Chat, { name: "a", model: testModel([]), getStore: () => store }),
  );
  assert.match(html, /loading/);
  assert.equal(store.load.mock.callCount(), 0);

  const { call, read, hasStatus, texts } = await openApp();
  await call("seed", "default", 2);
  await call("hydrate", html, { a: {} });
  await hasStatus("idle");
  assert.deepEqual([await texts(), await read("errors")], [["Old", "Old"], []]);
});

test("useAgent follows another tab: its approval, its run, its death and its deletion", async () => {
  const first = await openApp();
  const second = drive(await openSecondTab(first.page));
  for (const tab of [first, second]) await tab.call("render", { a: { id: "tabs" } });
  await first.send("Pay");
  await second.hasStatus("paused");
  await first.page.reload();
  await first.call("render", { a: { id: "tabs" } });
  await approveInAll([first, second]);
  for (const tab of [first, second]) await tab.sees("Payment 1");
  await second.hasStatus("idle");
  assert.equal(payments.length, 1);

  await second.send("Talk");
  await first.sees("Talk");
  await first.hasStatus("running");
  await second.page.reload();
  await first.hasStatus("interrupted");
  await first.call("feed", "Resumed", null);
  await first.page.evaluate(() => app.seen.results.a.resume());
  await first.sees("Resumed");

  await second.call("delete", "tabs");
  await first.page.locator("li").first().waitFor({ state: "detached" });
});

test("useChat on a stored transport pays once after a reload, and continues a reply that a reload cut", async () => {
  const first = await openApp();
  const say = (text) => first.page.evaluate((it) => void app.aiSdk.sendMessage({ text: it }), text);
  async function reload() {
    await first.page.reload();
    await first.call("renderAiSdk");
  }
  await first.call("renderAiSdk");
  await say("Pay");
  await first.approve().waitFor();
  await first.hasStatus("ready");
  await reload();
  const second = drive(await openSecondTab(first.page));
  await second.call("renderAiSdk");
  await approveInAll([first, second]);
  const hasEnded = () =>
    app.aiSdk.error || (app.aiSdk.status === "ready" && /Payment/.test(document.body.textContent));
  for (const { page } of [first, second]) await page.waitForFunction(hasEnded);
  const statuses = await Promise.all([first, second].map(({ page }) => page.locator("output").textContent()));
  assert.deepEqual([statuses.sort(), payments.length], [["error", "ready"], 1]);

  await reload();
  await say("Talk");
  await first.call("feed", "Half");
  await first.sees("Half");
  await reload();
  await first.call("feed", "Whole", null);
  await first.sees("Whole");
  assert.deepEqual(
    [await first.texts(), await first.read("requests")],
    [["Pay", "Payment 1", "Talk", "Whole"], 1],
  );
});
