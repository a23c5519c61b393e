import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { runCopiedCode } from "../support/copied-code.mjs";
import { callReply, errorReply, textReply } from "../support/openai.mjs";
import { openPlayground } from "../support/playground.mjs";
import { startProvider } from "../support/provider.mjs";
import { serve } from "../support/server.mjs";

const KEY = "sk-playground-secret";
const stored = (page) => page.evaluate(() => JSON.stringify([{ ...localStorage }, { ...sessionStorage }]));

for (const [preset, url, header] of [
  ["Ollama", "http://localhost:11434/v1/chat/completions", "authorization"],
  ["OpenAI", "https://api.openai.com/v1/responses", "authorization"],
  ["Anthropic", "https://api.anthropic.com/v1/messages", "x-api-key"],
  [
    "Gemini",
    "https://generativelanguage.googleapis.com/v1beta/models/gemini-flash-latest:streamGenerateContent?alt=sse",
    "x-goog-api-key",
  ],
]) {
  test(`the ${preset} preset asks its vendor with the key, which the timeline hides`, async (t) => {
    const { page, click, set, say, alert } = await openPlayground(t);
    await page.evaluate(() => {
      window.fetch = async (url, { headers }) => {
        window.sent = { url, headers };
        return Response.json({ error: { message: "Invalid API key" } }, { status: 401 });
      };
    });
    await click("Routing");
    await click(preset);
    await set("API key", ` ${KEY} `);
    await say("Hello.");

    assert.match(await alert(), /The key was refused\. Enter this model's key under Routing/);
    const sent = await page.evaluate(() => window.sent);
    assert.deepEqual([sent.url, sent.headers[header].replace("Bearer ", "")], [url, KEY]);
    await click("Timeline");
    await page.getByTitle("Show the request").click();
    const shown = await page.getByRole("dialog").innerText();
    assert.ok(shown.includes(`${header}: (hidden)`) && !shown.includes(KEY), shown);
  });
}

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

test("settings that cannot be used are named, and the text goes back to the composer", async (t) => {
  const { composer, connect, say, alert } = await openPlayground(t);
  await connect("not a URL");
  await say("Hello.");
  assert.match(await alert(), /The settings cannot be used.*baseURL/s);
  assert.equal(await composer.inputValue(), "Hello.");
});

test("without its flag, the local model's preset says how to start it", async (t) => {
  const { click, say, alert } = await openPlayground(t);
  await click("Routing");
  await click("Local model");
  await say("Hello.");
  assert.match(await alert(), /npm run playground -- --local/);
});
