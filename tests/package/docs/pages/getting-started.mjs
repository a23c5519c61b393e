// Follows the tutorial as its reader does: with Vite's development server, in a browser.

import assert from "node:assert/strict";
import { openSecondTab } from "../../support/chromium.mjs";
import { stubProvider } from "../../support/provider.mjs";
import { callsThenRepeats } from "../support/given.mjs";

export const SUPPORTING_FILES = ["index.html", "page.ts", "model.ts", "tools.ts"];

const PAID = "Sent 900 euros to Ada.";

async function send(page, text) {
  await page.getByLabel("Message").fill(text);
  await page.keyboard.press("Enter");
}

function click(page, name) {
  return page.getByRole("button", { name }).click();
}

/** What the page shows once it is ready for the next message. */
async function transcript(page) {
  await page.getByLabel("Message").waitFor();
  return page.locator("pre").textContent();
}

/** Gives the page's next load a `fetch` that asks `provider`, and reaches no network. */
async function stubFetch(page, provider) {
  await page.exposeFunction("askProvider", async (url, init) => (await provider.fetch(url, init)).text());
  await page.addInitScript(() => {
    globalThis.fetch = async (url, { method, headers, body }) => {
      const init = { method, headers: [...new Headers(headers)], body: await new Response(body).text() };
      const events = await askProvider(String(url), init);
      return new Response(events, { headers: { "content-type": "text/event-stream" } });
    };
  });
}

export const EXAMPLES = {
  async "You are a helpful assistant"(example) {
    const page = await example.inVite();
    await send(page, "Hello <b>there</b>");

    assert.match(await transcript(page), /assistant: You said: Hello <b>there<\/b>/);
  },

  async "tools: [pay]"(example) {
    const page = await example.inVite();
    await send(page, "Pay Ada 900");

    assert.ok((await transcript(page)).includes(`The tool said: ${PAID}`));
  },

  async "needsApproval: true"(example) {
    const page = await example.inVite();
    const logged = [];
    page.context().on("console", (message) => logged.push(message.text()));
    await send(page, "Pay Ada 900");
    await page.getByRole("button", { name: "Approve" }).waitFor();

    await page.reload();
    const secondTab = await openSecondTab(page);
    await secondTab.getByText('Allow pay {"to":"Ada","euros":900}?').waitFor();
    await page.bringToFront();
    await click(page, "Approve");
    assert.ok((await transcript(page)).includes(PAID));

    await click(secondTab, "Approve");
    await secondTab.getByText("AgentError").waitFor();
    await secondTab.reload();
    assert.ok((await transcript(secondTab)).includes(PAID));

    await page.bringToFront();
    await send(page, "Pay Bob 5");
    await click(page, "Deny");
    assert.match(await transcript(page), /The tool said: This call was denied/);

    await send(page, `Count ${"1 ".repeat(30)}and stop`);
    await page.getByText("You said: Count").waitFor();
    await page.reload();
    assert.match(await transcript(page), /You said: Count (1 ){30}and stop/);

    const payments = logged.filter((line) => line.startsWith("Paying"));
    assert.deepEqual(payments, ["Paying Ada 900"]);
  },

  async YOUR_API_KEY(example) {
    const provider = stubProvider(callsThenRepeats("pay", { to: "Ada", euros: 900 }));
    const page = await example.inVite();
    await stubFetch(page, provider);
    await page.reload();
    await send(page, "Please pay my rent.");
    await click(page, "Approve");

    assert.ok((await transcript(page)).endsWith(`assistant: ${PAID}`));
    assert.equal(provider.requests[0].url, "https://api.anthropic.com/v1/messages");
  },
};
