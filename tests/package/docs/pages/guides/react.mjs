import assert from "node:assert/strict";
import { stubProvider } from "../../../support/provider.mjs";
import { callsThenRepeats, claudeSays, mountChat, textsSent } from "../../support/given.mjs";

export const SUPPORTING_FILES = ["agent.ts"];

function open(example, replies, main = mountChat("example.tsx")) {
  return example.inChromium({ main, routes: { "/llm/v1/messages": stubProvider(replies).fetch } });
}

async function approveAfterReload(page) {
  const approve = page.getByRole("button", { name: "Approve" });
  await approve.waitFor();
  await page.reload();
  await approve.click();
  await page.getByText("Refunded").waitFor();
  assert.deepEqual(await page.locator("p").allTextContents(), ["Refund order A1", "Refunded order A1."]);
}

export const EXAMPLES = {
  async "deny(call.id"(example) {
    const page = await open(example, callsThenRepeats("refund", { order: "A1" }));
    await page.getByLabel("Message").fill("Refund order A1");
    await page.keyboard.press("Enter");
    await approveAfterReload(page);
  },

  async "switchTo(branch.id)"(example) {
    let count = 0;
    const page = await open(example, (request) => claudeSays(`Reply ${++count} to ${textsSent(request)}`));
    const steps = [
      ["Ask", "Reply 1"],
      ["Regenerate", "Reply 2"],
      ["Shorter", "Reply 3 to Can I return my order? Be brief."],
      ["Version 1", "Reply 1"],
    ];
    for (const [name, answer] of steps) {
      await page.getByRole("button", { name }).click();
      await page.getByText(answer).waitFor();
    }
    assert.equal(await page.locator("article").count(), 2);
  },

  async "createChat(agent"(example) {
    const page = await open(example, [claudeSays("Good day.")], "");
    await page.evaluate(() => import("/example.js"));
    assert.equal(await page.locator("body").textContent(), "Good day.");
  },

  async "chatTransport(agent"(example) {
    const page = await open(example, callsThenRepeats("refund", { order: "A1" }));
    await page.getByRole("button").click();
    await approveAfterReload(page);
  },
};
