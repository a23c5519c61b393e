import assert from "node:assert/strict";
import { test } from "node:test";
import { runCopiedCode } from "../support/copied-code.mjs";
import { callReply, textReply } from "../support/openai.mjs";
import { openPlayground } from "../support/playground.mjs";
import { startProvider } from "../support/provider.mjs";
import { aborted, deferred, never } from "../support/waiting.mjs";

const CODE = "Code: a function of the arguments";

/** Stores each function as a tool, and connects a model that calls them all. Gives the requests to that model. */
async function offerTools(t, { page, connectProvider }, functions, args = {}) {
  const calls = Object.keys(functions).map((name) => ({ id: name, name, args }));
  const { requests } = await connectProvider(t, ({ body }) =>
    body.messages.at(-1).role === "tool" ? textReply("Done.") : callReply(...calls),
  );
  const tools = Object.entries(functions).map(([name, code]) => {
    return { name, description: name, parameters: { type: "object" }, code: String(code), isOn: true };
  });
  await page.evaluate(
    (changes) => {
      const settings = JSON.parse(localStorage["agentfold.settings"]);
      localStorage["agentfold.settings"] = JSON.stringify({ ...settings, ...changes });
    },
    { tools },
  );
  await page.reload();
  return requests;
}

function resultsIn({ body }) {
  const results = body.messages.filter(({ role }) => role === "tool");
  return Object.fromEntries(results.map((message) => [message.tool_call_id, message.content]));
}

test("a tool that loops, allocates, logs or downloads without end stops at its limit", async (t) => {
  const playground = await openPlayground(t);
  const { baseURL } = await startProvider(t, () => new Response("x".repeat(6 * 2 ** 20)));
  const functions = {
    // In large pieces, or a busy machine would meet the limit of time first.
    allocates: "() => { for (const all = []; ; ) try { all.push(new ArrayBuffer(2 ** 27)); } catch {} }",
    logs: "() => { for (;;) console.log('Again'); }",
    downloads: "({ baseURL }) => fetch(baseURL)",
  };
  const requests = await offerTools(t, playground, functions, { baseURL });
  await playground.ask("Go.", "Done.");

  const { allocates, logs, downloads } = resultsIn(requests[1]);
  assert.match(allocates, /The tool passed its memory limit of 64 MB/);
  assert.match(logs, /The tool passed its CPU time limit/);
  assert.match(downloads, /The response is larger than 5 MB/);
});

test("tools give the same results in the page and in copied code", async (t) => {
  const playground = await openPlayground(t);
  const { baseURL } = await startProvider(t, ({ url, method, headers, body }) => {
    if (url.endsWith("/silent")) return never();
    return Response.json({ url, method, body, note: headers["x-note"] }, { status: 201 });
  });
  const functions = {
    posts: async ({ baseURL }, { signal }) => {
      const url = new URL("search?a=1&b=%C3%A5", `${baseURL}/`);
      url.searchParams.set("a", "x & y!");
      const timer = setTimeout(() => {}, 60_000);
      const response = await fetch(url, { method: "POST", headers: { "X-Note": "hi" }, body: "[1]", signal });
      clearTimeout(timer);
      return [response.ok, response.status, response.headers.get("Content-Type"), await response.json()];
    },
    gives_up: ({ baseURL }) =>
      fetch(`${baseURL}/silent`, { signal: AbortSignal.timeout(1) }).catch(({ name }) => name),
    formats: () => new Date(0).toLocaleTimeString("en-GB", { timeZone: "Asia/Tokyo" }),
    knows_its_call: (_, { callId, scopes, signal }) => [callId, scopes, signal.aborted],
    is_strict: "() => { try { undeclared = 1; } catch ({ name }) { return name; } }",
    yields: "async function* () { yield 1; yield 2; }",
    throws: "() => { throw new RangeError('No such page: https://example.invalid/a'); }",
    throws_no_error: "() => { throw { status: 404 }; }",
    gives_nothing: "() => {} // A comment",
  };
  const requests = await offerTools(t, playground, functions, { baseURL });
  await playground.ask("Go.", "Done.");
  await runCopiedCode(t, playground, {});

  const inPage = resultsIn(requests[1]);
  assert.deepEqual(inPage, resultsIn(requests[3]));
  assert.match(inPage.posts, /^\[true,201,"application\/json",.*a=x\+%26\+y%21.*"body":\[1\],"note":"hi"/);
  assert.deepEqual(
    [inPage.gives_up, inPage.formats, inPage.is_strict],
    ["TimeoutError", "09:00:00", "ReferenceError"],
  );
});

test("Stop ends a tool's request, and so does its time-out, in copied code too", async (t) => {
  const playground = await openPlayground(t);
  const { click, set, say, sees, ask } = playground;
  const received = deferred();
  const { baseURL } = await startProvider(t, (request) => {
    received.resolve(request);
    return never();
  });
  const waits = ({ baseURL }, { signal }) => fetch(baseURL, { signal });
  const requests = await offerTools(t, playground, { waits }, { baseURL });
  await click("Routing");
  await set("A call of your tools", "300");
  await say("Go.");
  const { signal } = await received.promise;
  await click("Stop");
  await aborted(signal);
  await sees("You stopped the run.");

  await set("A call of your tools", "0.05");
  await click("New conversation");
  await ask("Go.", "Done.");
  const inPage = resultsIn(requests.at(-1));
  assert.match(inPage.waits, /timed out after 50 ms/);
  await runCopiedCode(t, playground, {});
  assert.deepEqual(resultsIn(requests[4]), inPage);
});

test("a new tool outlasts a reload, is saved once, can be cleared for, and is deleted only when confirmed", async (t) => {
  const { page, button, click, set, ask } = await openPlayground(t);
  await click("Tools");
  await click("Add a tool");
  await set(CODE, "(_, { label }) => label('audit') ?? 'Unsaved so far'");
  await set("Label on its results", "customer  data, hr");
  await page.reload();
  await click("Tools");
  await page.getByText("a new tool is unsaved").waitFor();
  await click("Add a tool");
  await button("Save").evaluate((save) => {
    save.click();
    save.click();
  });
  await page.getByRole("dialog").waitFor({ state: "detached" });
  assert.equal(await button("Edit count_words").count(), 1);

  await click("Routing");
  await page.getByRole("group", { name: "scripted-private" }).locator("summary").click();
  await set("Cleared for labels", "hr,customer data, audit");
  await ask('call count_words {"text": ""}', "gave: Unsaved so far");
  const held = page.getByText("This conversation holds").locator(".chip");
  assert.deepEqual((await held.allInnerTexts()).sort(), ["audit", "customer data", "hr"]);

  await click("Tools");
  await click("Edit count_words");
  await button("Delete").dblclick();
  await click("Delete for good");
  await button("Edit count_words").waitFor({ state: "detached" });
});
