import assert from "node:assert/strict";
import { test } from "node:test";
import { textReply } from "../support/openai.mjs";
import { assertAccessible, openPlayground } from "../support/playground.mjs";
import { startProvider } from "../support/provider.mjs";
import { never } from "../support/waiting.mjs";

const storedSettings = (page) => page.evaluate(() => JSON.parse(localStorage["agentfold.settings"]));

async function copiedCode({ page, click }) {
  await click("Copy as code");
  const code = await page.getByRole("dialog").locator("pre").innerText();
  await click("Close");
  return code;
}

test("a wrong value is refused at its field, and a time-out holds in a run and in copied code", async (t) => {
  const playground = await openPlayground(t);
  const { page, connectProvider, set, say, alert } = playground;
  await connectProvider(t, never);
  const card = page.getByRole("group", { name: "custom", exact: true });
  const field = (label) => page.getByLabel(label, { exact: true }).locator("visible=true");
  const before = await storedSettings(page);

  for (const [label, ...wrongTexts] of [
    ["Base URL", "http://127.0.0.1:47611v1", "localhost:8080", "ftp://localhost", "//localhost", ""],
    ["Name in the playground", "scripted-cloud", ""],
    ["Model name", " "],
    ["$ per million in", "-1", "1,5"],
    ["Steps in a run", "0", "1.5", ""],
    ["Fold at tokens (0: never)", "many"],
    ["Steps left unfolded", "-1"],
    ["Silence in a reply", "0", "1e99"],
  ]) {
    const right = await field(label).inputValue();
    for (const text of wrongTexts) {
      await set(label, text);
      const fault = page.locator(`[id="${await field(label).getAttribute("aria-describedby")}"]`);
      assert.ok((await fault.innerText()).startsWith(`“${label}”`), `${label}: ${text}`);
      assert.deepEqual(await storedSettings(page), before);
    }
    await set(label, right);
  }
  await set("API key", "sk-…");
  assert.match(await card.getByRole("alert").innerText(), /has a character that no key has/);
  await set("API key", "");

  await set("A whole run", "0.05");
  await say("Hello.");
  assert.match(await alert(), /A time-out passed.*under Routing/);
  await set("Until a reply starts", "7");
  await set("Name in the playground", "OpenAI");
  const code = await copiedCode(playground);
  assert.ok(code.includes('timeouts: {"firstByteMs":7000,"idleMs":300000,"runMs":50}'), code);
  assert.match(code, /env\.MODEL_OPENAI_API_KEY/, "OpenAI's own key is not for this server");
});

test("a double-click adds one model and confirms nothing, and folding follows the models", async (t) => {
  const playground = await openPlayground(t);
  const { page, button, click } = playground;
  await page.setViewportSize({ width: 360, height: 740 });
  await click("Routing");
  await button("Ollama").dblclick();
  const before = await storedSettings(page);
  assert.deepEqual(before.chains.model, ["ollama"]);

  await button("Remove ollama").dblclick();
  // As if this button had appeared under the pointer.
  await button("Remove for good").dispatchEvent("click", { detail: 2 });
  await assertAccessible(page, "a confirmation");
  await page.keyboard.press("Escape");
  await button("Go back to the scripted model").press("Enter");
  await page.keyboard.press("Enter");
  await page.getByRole("alertdialog").waitFor({ state: "detached" });
  assert.deepEqual(await storedSettings(page), before);

  await click("Go back to the scripted model");
  await click("Reset the chains");
  assert.match(await copiedCode(playground), /"atTokens":900,/);
  await page.getByLabel("Add a model to: Default").selectOption("ollama");
  assert.match(await copiedCode(playground), /"atTokens":3000,/);
});

test("the settings and keys of version 1 open whole, and what is wrong in them is mended or named", async (t) => {
  const playground = await openPlayground(t);
  const { page, composer, click, set, say, ask, alert } = playground;
  const { baseURL, requests } = await startProvider(t, [textReply("Hello again.")]);
  const model = { id: "custom", protocol: "openai-compat", model: "m", allowScopes: ["pii"] };
  const tool = { name: "mine", description: "Mine.", parameters: {}, code: "() => 1", isOn: true };
  const settings = {
    models: [{ ...model, baseURL: `${baseURL}?auth=hush` }],
    chains: { model: ["custom"], text: [], tools: [], summary: [] },
    system: "Be brief.",
    maxSteps: 0,
    fold: { atTokens: 900, keepSteps: 1 },
    tools: [tool, tool, { ...tool, code: "() => 2" }],
    hasSubAgent: false,
  };
  await page.evaluate((items) => Object.assign(localStorage, items), {
    "agentfold.settings": JSON.stringify(settings),
    "agentfold.keys": JSON.stringify([["custom", "sk-kept"]]),
  });
  await page.reload();
  await say("Hello.");
  assert.match(await alert(), /The settings cannot be used.*“Steps in a run” must be/s);
  assert.equal(await composer.inputValue(), "Hello.");
  assert.doesNotMatch(JSON.stringify(await storedSettings(page)), /hush/);

  await click("Routing");
  await set("Steps in a run", "3");
  await page.reload();
  await ask("Hello.", "Hello again.");
  const [{ url, headers, body }] = requests;
  assert.equal(url, `${baseURL}/chat/completions?auth=hush`);
  assert.equal(headers.authorization, "Bearer sk-kept");
  assert.equal(body.messages[0].content, "Be brief.");
  assert.deepEqual(
    body.tools.map((offered) => offered.function.name),
    ["mine", "mine_2"],
  );
  assert.match(await copiedCode(playground), /"atTokens":60000,/);
});
