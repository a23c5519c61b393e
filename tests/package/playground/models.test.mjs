import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { openSecondTab } from "../support/chromium.mjs";
import { runCopiedCode } from "../support/copied-code.mjs";
import { callReply, errorReply, textReply } from "../support/openai.mjs";
import { drive, openPlayground } from "../support/playground.mjs";
import { startProvider } from "../support/provider.mjs";
import { serve } from "../support/server.mjs";

const KEY = "sk-playground-secret";
const stored = (page) => page.evaluate(() => JSON.stringify([{ ...localStorage }, { ...sessionStorage }]));

/** Each is connected above the one before it, so they are asked from the last to the first. */
const VENDORS = [
  ["Ollama", "http://localhost:11434/v1/chat/completions", "authorization"],
  ["OpenAI", "https://api.openai.com/v1/responses", "authorization"],
  ["Anthropic", "https://api.anthropic.com/v1/messages", "x-api-key"],
  [
    "Gemini",
    "https://generativelanguage.googleapis.com/v1beta/models/gemini-flash-latest:streamGenerateContent?alt=sse",
    "x-goog-api-key",
  ],
];

test("each preset asks its vendor with its key, which the timeline hides, and each failure gets its advice", async (t) => {
  const { page, click, set, say, alert } = await openPlayground(t);
  await page.evaluate(() => {
    window.sent = [];
    window.fetch = async (url, { headers }) => {
      window.sent.unshift({ url, headers });
      const [status, message] = url.includes("11434") ? [404, "No such model"] : [401, "Invalid API key"];
      return Response.json({ error: { message } }, { status });
    };
  });
  await click("Routing");
  for (const [preset] of VENDORS) {
    await click(preset);
    await set("API key", ` ${KEY}-${preset} `);
  }
  await say("Hello.");

  const advice = await alert();
  for (const id of ["gemini", "anthropic", "openai"]) {
    assert.ok(advice.includes(`${id}: The key was refused. Enter this model's key under Routing`), advice);
  }
  assert.match(advice, /ollama: The provider refused the request\. Check the model's name.*No such model/s);

  const sent = await page.evaluate(() => window.sent);
  await click("Timeline");
  for (const [index, [preset, url, header]] of VENDORS.entries()) {
    assert.equal(sent[index].url, url);
    assert.equal(sent[index].headers[header].replace("Bearer ", ""), `${KEY}-${preset}`);
    await page
      .getByTitle("Show the request")
      .nth(VENDORS.length - 1 - index)
      .click();
    const shown = await page.getByRole("dialog").innerText();
    assert.ok(shown.includes(url) && shown.includes(`${header}: (hidden)`) && !shown.includes(KEY), shown);
    await click("Close");
  }
});

test("a key reaches only the address that it was given for, whatever another tab does", async (t) => {
  const first = await openPlayground(t);
  let replyCount = 0;
  const reply = () => textReply(`Reply ${++replyCount}`);
  const [a, b] = [await startProvider(t, reply), await startProvider(t, reply)];
  const keysAt = ({ requests }) => requests.map(({ headers }) => headers.authorization);
  await first.connect(a.baseURL, KEY);
  const second = drive(await openSecondTab(first.page));
  await second.click("Routing");
  await second.page.getByRole("group", { name: "custom" }).locator("summary").click();

  await second.set("Name in the playground", "My server");
  await first.button("Remove My server").waitFor();
  await first.ask("One.", "Reply 1");
  assert.deepEqual(keysAt(a), [`Bearer ${KEY}`]);

  await second.set("Base URL", b.baseURL);
  await first.page.getByText(`The key was given for ${a.baseURL}`).waitFor();
  await first.ask("Two.", "Reply 2");
  await first.click("Use it for this address");
  await first.ask("Three.", "Reply 3");
  assert.deepEqual(keysAt(b), [undefined, `Bearer ${KEY}`]);

  await first.set("Name in the playground", "custom");
  await second.click("Remove custom");
  await second.click("Remove for good");
  await second.connect(a.baseURL);
  await second.set("Model name", "newcomer");
  await first.page.getByText("newcomer").waitFor();
  await first.ask("Four.", "Reply 4");
  assert.deepEqual(keysAt(a), [`Bearer ${KEY}`, undefined]);
});

test("a credential anywhere in a base URL is sent, and is neither stored, shown nor copied", async (t) => {
  const playground = await openPlayground(t);
  const { page, connect, click, ask } = playground;
  const { baseURL, requests } = await startProvider(t, () => textReply(`Reply ${requests.length}`));
  const path = "/hush0123456789abcdef012345";
  const query = "?auth=hush%2B1&api-version=2025&code=hush2==&anything=hush3&hush4";
  await connect(`${baseURL.replace("//", "//me:hush5@")}${path}${query}#hush6`);
  await ask("One.", "Reply 1");
  assert.equal(requests[0].url, `${baseURL}${path}/chat/completions${query}`);
  assert.equal(requests[0].headers.authorization, `Basic ${btoa("me:hush5")}`);

  await click("Timeline");
  await page.getByTitle("Show the request").click();
  const shown = await page.getByRole("dialog").innerText();
  assert.match(shown, /auth=HIDDEN_\d&api-version=2025/);
  await click("Close");
  const { code } = await runCopiedCode(t, playground, { CUSTOM_HIDDEN_3: "from-env" });
  assert.match(requests[1].url, /\?auth=from-env&/);
  assert.doesNotMatch(`${shown}${code}${await stored(page)}`, /hush/);

  await page.reload();
  await click("Routing");
  await page.getByRole("group", { name: "custom" }).locator("summary").click();
  await page.getByText("Paste the whole URL again").waitFor();
});

test("the timeline shows a fallback, and copies the request's exact bytes", async (t) => {
  const { page, connectProvider, click, ask } = await openPlayground(t);
  const { requests } = await connectProvider(t, [errorReply(400, "No.")]);
  await page.getByLabel("Add a model to: Default").selectOption("scripted-cloud");
  await ask("Hello.", "I am a");

  await click("Timeline");
  assert.match(
    await page.locator(".waterfall").innerText(),
    /failed with bad_request\s+scripted-cloud.*fallback/s,
  );
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.getByTitle("Show the request").first().click();
  await click("Copy");
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), JSON.stringify(requests[0].body));
});

test("a key is forgotten by a reload unless it is kept, even one pasted in the URL, and is never exported", async (t) => {
  const playground = await openPlayground(t);
  const { page, connect, click, set, ask } = playground;
  const { baseURL, requests } = await startProvider(t, () => textReply(`Reply ${requests.length}`));
  await connect(baseURL);
  await set("Base URL", `${baseURL}/?api-key=${KEY}`);
  await ask("One.", "Reply 1");
  assert.ok(!(await stored(page)).includes(KEY));
  await page.reload();
  await ask("Two.", "Reply 2");

  await click("Routing");
  await page.getByRole("group", { name: "custom" }).locator("summary").click();
  await set("API key", KEY);
  await page.getByLabel("Keep the key in this browser").check();
  await page.reload();
  await ask("Three.", "Reply 3");
  assert.deepEqual(
    requests.map(({ headers }) => headers.authorization),
    [`Bearer ${KEY}`, undefined, `Bearer ${KEY}`],
  );

  const { code } = await runCopiedCode(t, playground, {});
  await click("Conversations");
  const [download] = await Promise.all([page.waitForEvent("download"), click("Export this one")]);
  assert.ok(!`${code}${await readFile(await download.path())}`.includes(KEY));
});

test("copied code runs with the model, the tools and an approval", async (t) => {
  const playground = await openPlayground(t);
  const email = { to: "ada@example.com", subject: "Hi", body: "42" };
  const { requests } = await playground.connectProvider(t, [
    textReply("Hello."),
    callReply(
      { id: "a", name: "calculator", args: { expression: "6 * 7" } },
      { id: "b", name: "send_email", args: email },
    ),
    textReply("All done."),
  ]);
  await playground.ask('Mail `6 * 7` to "Ada".\n*/ \\', "Hello.");
  const { stdout } = await runCopiedCode(t, playground, { CUSTOM_API_KEY: KEY }, { input: "y\n" });

  assert.match(stdout, /\[calculator\] 42\n.*\[send_email\] Accepted for ada@example.com.*All done\.\n$/s);
  assert.deepEqual(requests[1].body, requests[0].body);
  assert.equal(requests[1].headers.authorization, `Bearer ${KEY}`);
});

test("copied code runs for the scripted model too, and says that it is a stand-in", async (t) => {
  const { stdout } = await runCopiedCode(t, await openPlayground(t), {});
  assert.match(stdout, /scripted stand-in/);
});

test("a server without CORS is told from none at all, and the message is kept", async (t) => {
  const { page, connect, set, say, click, sees, alert } = await openPlayground(t);
  await connect(await serve(t, () => new Response("No CORS headers.")));
  await say("Hello.");
  assert.match(await alert(), /does not allow this page \(CORS\).*OLLAMA_ORIGINS/);

  let stop;
  const stopped = await serve({ after: (close) => (stop = close) }, () => new Response());
  stop();
  await set("Base URL", stopped);
  await click("Continue");
  await page.getByText(`No server answers at ${stopped}`).waitFor();

  const { baseURL, requests } = await startProvider(t, [textReply("At last.")]);
  await set("Base URL", baseURL);
  await click("Continue");
  await sees("At last.");
  assert.equal(requests[0].body.messages.at(-1).content, "Hello.");
});

test("without its flag, the local model's preset says how to start it", async (t) => {
  const { click, say, alert } = await openPlayground(t);
  await click("Routing");
  await click("Local model");
  await say("Hello.");
  assert.match(await alert(), /npm run playground -- --local/);
});
