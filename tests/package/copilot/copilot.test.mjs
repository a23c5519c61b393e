import assert from "node:assert/strict";
import { test } from "node:test";
import { openPage } from "../support/chromium.mjs";
import { copilotIn, routeOutside } from "../support/copilot.mjs";

function openCopilot(t) {
  assert.ok(process.env.COPILOT_URL, "Set COPILOT_URL, or use `npm test -- copilot`.");
  return openPage(t, process.env.COPILOT_URL);
}

test("the copilot example works as its user would use it", async (t) => {
  const page = await openCopilot(t);
  const { button, sees, type } = copilotIn(page);
  const link = (name) => page.getByRole("link", { name, exact: true });
  const tasks = () => page.getByRole("region", { name: "Tasks" }).locator("label").allTextContents();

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

test("the copilot answers from its help pages", async (t) => {
  const page = await openCopilot(t);
  const { askAnew, sees, sources } = copilotIn(page);

  await t.test("a reply has sources, which open to show the passage and survive a reload", async () => {
    await askAnew("How do I rename a conversation?", "Press Rename or Delete beside its title.");
    await page.reload();
    await sees("Press Rename");
    assert.equal((await sources())[0], "Help: Conversations");

    const passage = page.getByRole("blockquote");
    assert.equal(await passage.count(), 0);
    await page.getByText("Help: Conversations").click();
    assert.match(await passage.textContent(), /Renaming or deleting a conversation\s+Press Rename/);
  });

  await t.test("the sources of a plain command are folded away with its call", async () => {
    await askAnew("Add Buy candles", 'Added "Buy candles".');
    assert.deepEqual(await sources(), []);
    await page.getByText("add_task").click();
    assert.ok((await sources()).includes("Help: Tasks"));
  });

  await t.test("a page that is not in the folder leaves the memory at the next load", async () => {
    await page.evaluate(async () => {
      const { helpMemory } = await import("/src/memories.ts");
      const help = await helpMemory();
      await help.add([{ id: "help/printing.md", title: "Printing", text: "Use the old printer." }]);
    });
    await askAnew("Is there a printer?", "Use the old printer.");
    await page.reload();
    await askAnew("Is there a printer?", "I am a script");
    assert.deepEqual(await sources(), []);
  });
});

test("the copilot remembers preferences", async (t) => {
  const page = await openCopilot(t);
  const { askAnew, button, sources } = copilotIn(page);
  const remembered = page.getByRole("region", { name: "Remembered" });
  const candles = "I buy <b>candles</b> at the market";
  const cake = "I like lemon cake";

  await t.test("a preference is listed, and is used in new conversations after a reload", async () => {
    await askAnew(`Remember that ${candles}`, "I will remember that.");
    await remembered.getByText(candles).waitFor();
    await page.reload();
    await remembered.getByText(candles).waitFor();

    await askAnew("Add Get candles", `Added "Get candles". You told me: ${candles}`);
    await askAnew("What do you know about candles?", `You told me: ${candles}`);
    assert.deepEqual(await sources(), ["Your preference"]);
    await page.getByText("Your preference", { exact: true }).click();
    assert.equal(await page.getByRole("blockquote").textContent(), candles);
  });

  await t.test("the copilot forgets the one that is named, and no other", async () => {
    await askAnew(`Remember that ${cake}`, "I will remember that.");
    await askAnew("Forget that I like tea", "I have no note about that.");
    await askAnew("Forget the candles", "I have forgotten that.");
    await remembered.getByText(candles).waitFor({ state: "detached" });
    assert.deepEqual(await remembered.locator("span").allTextContents(), [cake]);
  });

  await t.test("one that the user deletes is recalled no more", async () => {
    await button(`Delete ${cake}`).click();
    await remembered.getByText("Nothing yet").waitFor();
    await askAnew("What do you know about cake?", "I have no note about that.");
    assert.deepEqual(await sources(), []);
  });
});

test("the embedding model loads only on request, and the copilot works if it fails", async (t) => {
  const page = await openCopilot(t);
  const { askAnew, meaningSwitch, seesStatus } = copilotIn(page);
  await routeOutside(page, (route) => route.abort());
  const requested = [];
  page.context().on("request", (request) => requested.push(request.url()));
  const modelRequests = () => requested.filter((url) => /huggingface|onnx|embedder-worker/.test(url));

  await page.reload();
  await askAnew("Is there a dark theme?", "follows the light or dark theme");
  assert.equal(await meaningSwitch.isChecked(), false);
  assert.deepEqual(modelRequests(), []);

  let reloads = 0;
  page.on("load", () => reloads++);
  await meaningSwitch.check();
  await seesStatus("Search by words still works");
  assert.notDeepEqual(modelRequests(), []);
  assert.equal(reloads, 0);
  await askAnew("Is there a dark theme?", "follows the light or dark theme");
});
