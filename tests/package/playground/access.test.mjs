import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent, tool } from "agentfold";
import { testModel } from "agentfold/testing";
import { assertAccessible, assertFits, openPlayground } from "../support/playground.mjs";

for (const [screen, width] of Object.entries({ desktop: 1280, phone: 360 })) {
  test(`every view passes axe and fits a ${screen}, in both themes`, async (t) => {
    const { page, startTour, click, sees, idle, node, importFile } = await openPlayground(t);
    const check = (state) => assertAccessible(page, state);
    await page.setViewportSize({ width, height: 740 });

    async function checkDialog(state) {
      await page.getByRole("dialog").waitFor();
      await check(state);
      await click("Close");
    }

    await check("the welcome");
    await startTour();
    await check("an approval");
    await click("Approve");
    await sees("to go another way");
    await idle();
    await check("the chat");

    await click("Tree");
    await node("customer()").click();
    await check("the tree");
    await click("Rewind here");
    await click("Continue");
    await click("Deny");
    await sees("I did not send it.");
    await idle();
    await click("Tree");
    await click("Compare branches");
    await checkDialog("a comparison");

    await click("Timeline");
    await check("the timeline");
    await page.getByTitle("Show the request").first().click();
    await checkDialog("a request");
    await click("Routing");
    await click("Gemini");
    await check("the routing");
    await click("Tools");
    await check("the tools");
    for (const opener of ["Add a tool", "Copy as code", "Conversations"]) {
      await click(opener);
      await checkDialog(opener);
    }
    await importFile("wrong.json", "[]");
    await check("a problem");
  });
}

for (const [screen, width] of Object.entries({ "narrow desktop": 900, phone: 360 })) {
  test(`the memory and a reply's sources pass axe and fit a ${screen}, in both themes`, async (t) => {
    const { page, log, click, set, ask, addFiles } = await openPlayground(t);
    await page.setViewportSize({ width, height: 740 });
    const longName = `${"long-".repeat(20)}name.md`;

    await click("Memory");
    await assertAccessible(page, "an empty memory");
    await addFiles({ [longName]: "Parcels leave.\n".repeat(12), "empty.txt": "" });
    await page.getByLabel("Labels for the files").fill("pii");
    await addFiles({ "pay.txt": "Parcels cost 5.", "photo.png": "\0" });
    await click(longName);
    await page.getByRole("searchbox").fill("parcels");
    await click("Search");
    await page.getByRole("list", { name: "Hits" }).waitFor();
    await assertAccessible(page, "a search of the memory");

    if (screen === "phone") await click("Chat");
    await ask("When do parcels leave?", "I found this in");
    await log.getByRole("list", { name: "Sources" }).getByText(longName).click();
    await assertAccessible(page, "a source");

    // Nothing is sent to the server until the memory is embedded.
    await click("Routing");
    await click("Other");
    await click("Memory");
    await page.getByLabel("Server").selectOption("custom");
    await set("Embedding model's name", "mini");
    await page.getByText("until you embed them again").waitFor();
    await assertAccessible(page, "the offer to embed again");
  });
}

test("a wide table scrolls, and long names wrap, on a phone", async (t) => {
  const name = "long_".repeat(12);
  const row = (cell) => `${`| ${cell} `.repeat(8)}|\n`;
  const text = `${row("Quarterly")}${row("---")}${row("1,234,567")}`;
  const model = { ...testModel([{ text, toolCalls: [{ id: "a", name, args: {} }] }]), id: name };
  const tools = [
    tool({ name, description: "Waits", parameters: {}, needsApproval: true, scope: name, execute: () => "" }),
  ];
  const { context } = await new Agent({ model, tools }).run(name).result;

  const { page, log, click, node, importFile } = await openPlayground(t);
  await page.setViewportSize({ width: 360, height: 740 });
  await importFile("wide.json", JSON.stringify(context));
  await log.getByRole("table").waitFor();
  const lineCounts = await log.locator("th, td").evaluateAll((cells) =>
    cells.map((cell) => {
      const range = new Range();
      range.selectNodeContents(cell);
      return range.getClientRects().length;
    }),
  );
  assert.deepEqual(lineCounts, Array(16).fill(1));
  await assertAccessible(page, "a wide reply");
  await click("Tree");
  await node(`${name}()`).click();
  await assertFits(page, "a wide node");
  await click("Timeline");
  await assertFits(page, "a long name in the timeline");
});

test("the theme follows the system until it is chosen, and then stays", async (t) => {
  const { page, click } = await openPlayground(t);
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await click("Use the dark theme");
  await page.reload();
  const dark = await background();
  assert.notEqual(dark, light);

  await page.evaluate(() => localStorage.clear());
  await page.emulateMedia({ colorScheme: "dark" });
  await page.reload();
  assert.equal(await background(), dark);
  await page.emulateMedia({ colorScheme: "light" });
  await click("Use the dark theme");
});

test("the tour, an approval, the tree, a rewind and a dialog work by keyboard alone", async (t) => {
  const { page, button, sees, idle } = await openPlayground(t);
  const { keyboard } = page;
  const focused = () =>
    page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);

  async function tabTo(name, key = "Tab") {
    for (let presses = 0; !name.test(await focused()); presses++) {
      assert.ok(presses < 40, `${name} cannot be reached`);
      await keyboard.press(key);
    }
  }

  await tabTo(/^Take the tour/);
  await keyboard.press("Enter");
  await button("Approve").waitFor();
  assert.equal(await focused(), "Messages");
  await tabTo(/^Approve$/);
  await keyboard.press("Enter");
  await sees("to go another way");
  await idle();

  await tabTo(/^scripted-private.*head/s);
  for (const name of [/^fold/, /send_email/, /customer/]) {
    await keyboard.press("ArrowUp");
    await page.locator(".node:focus", { hasText: name }).waitFor();
  }
  await keyboard.press("ArrowRight");
  await page.locator(".node:focus", { hasText: "to analyst" }).waitFor();
  await keyboard.press("ArrowLeft");
  await tabTo(/^Rewind here$/);
  await keyboard.press("Enter");
  await page.locator("textarea:focus").waitFor();
  await keyboard.type("6 times 7");
  await keyboard.press("Enter");
  await sees("gave: 42");

  await tabTo(/^Copy as code$/, "Shift+Tab");
  await keyboard.press("Enter");
  await page.getByRole("dialog").waitFor();
  await keyboard.press("Escape");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  assert.equal(await focused(), "Copy as code");
});
