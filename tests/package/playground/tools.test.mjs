import assert from "node:assert/strict";
import { test } from "node:test";
import { openPlayground } from "../support/playground.mjs";

const CODE = "Code: a function of the arguments";

test("a new tool outlasts a reload, is saved once, can be cleared for, and is deleted only when confirmed", async (t) => {
  const { page, button, click, set, ask } = await openPlayground(t);
  await click("Tools");
  await click("Add a tool");
  await set(CODE, "() => 'Unsaved so far'");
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
  await set("Cleared for labels", "hr,customer data");
  await ask('call count_words {"text": ""}', "gave: Unsaved so far");

  await click("Tools");
  await click("Edit count_words");
  await button("Delete").dblclick();
  await click("Delete for good");
  await button("Edit count_words").waitFor({ state: "detached" });
});
