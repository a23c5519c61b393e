import assert from "node:assert/strict";
import { test } from "node:test";
import { openPage } from "../support/chromium.mjs";

test("the copilot example works as its user would use it", async (t) => {
  assert.ok(process.env.COPILOT_URL, "Set COPILOT_URL, or use `npm test -- copilot`.");
  const page = await openPage(t, process.env.COPILOT_URL);
  const log = page.getByRole("log");
  const button = (name) => page.getByRole("button", { name, exact: true });
  const link = (name) => page.getByRole("link", { name, exact: true });
  const tasks = () => page.getByRole("region", { name: "Tasks" }).locator("label").allTextContents();

  async function sees(text) {
    await log.locator("p", { hasText: text }).waitFor();
    await page.locator('[role="log"][aria-busy="false"]').waitFor();
  }

  async function type(label, text) {
    await page.getByLabel(label, { exact: true }).fill(text);
    await page.keyboard.press("Enter");
  }

  await t.test("tools read and change the app's state", async () => {
    await type("Message", "Add <b>Buy</b> candles");
    await sees('Added "<b>Buy</b> candles".');
    await page.getByLabel("Order the cake").check();
    await type("Message", "What is left?");
    await sees("Still to do: • Send the invitations • <b>Buy</b> candles");
  });

  await t.test("an approval survives a reload", async () => {
    await type("Message", "Clear the finished tasks");
    await button("Approve").waitFor();
    await page.reload();
    await button("Approve").waitFor();
    assert.equal((await tasks()).length, 4);
    await button("Approve").click();
    await sees("Deleted 2 of your tasks.");
    assert.deepEqual(await tasks(), ["Send the invitations", "<b>Buy</b> candles"]);
  });

  await t.test("a message is edited and its answer regenerated, and each version stays", async () => {
    await button("New conversation").click();
    await button("Finish the cake").click();
    await sees("I found no such task.");
    await button("Edit").click();
    await type("Edited message", "Finish the invitations");
    await sees('Marked "Send the invitations" as done.');
    await button("Regenerate").click();
    await sees("I found no such task.");
    await button("Version 2").click();
    await sees("Marked");
  });

  await t.test("conversations are listed, renamed, reopened and deleted", async () => {
    await button("Rename Finish the cake").click();
    await type("Title", "Party");
    await link("Party").waitFor();
    await link("Add <b>Buy</b> candles").click();
    await sees("Deleted 2");
    page.once("dialog", (dialog) => dialog.accept());
    await button("Delete Add <b>Buy</b> candles").click();
    await link("Add <b>Buy</b> candles").waitFor({ state: "detached" });
    await button("What is left?").waitFor();
    assert.deepEqual(await page.getByRole("link").allTextContents(), ["Party"]);
  });
});
