import assert from "node:assert/strict";
import { test } from "node:test";
import { runCopiedCode } from "../support/copied-code.mjs";
import { skip } from "../support/outside-data.mjs";
import { assertAccessible, openPlayground } from "../support/playground.mjs";
import { PIXEL, recordedResponse } from "../support/provider-tools.mjs";
import { sseEvent, sseResponse } from "../support/sse.mjs";

const FIELD = "Tools that the provider runs";

test("a model is given web search, whose calls, links and ids are shown", { skip }, async (t) => {
  const playground = await openPlayground(t);
  const { page, log, connectProvider, click, set, say, idle, alert } = playground;
  const { requests } = await connectProvider(t, () =>
    recordedResponse("anthropic-messages/web-search-stream"),
  );
  await page.getByLabel("Protocol").selectOption("anthropic");
  await set(FIELD, "web search");
  assert.match(await alert(), /must be JSON/);
  await set(FIELD, '{ "type": "mcp", "authorization": "synthetic" }');
  assert.match(await alert(), /must hold no key/);
  await set(FIELD, "");
  await click("Add web search");
  await say("What is new?");
  const links = log.getByRole("list", { name: "Sources" }).getByRole("link");
  await links.first().waitFor();
  await idle();
  await assertAccessible(page, "a reply with sources");

  await click("Timeline");
  assert.match(await page.locator(".waterfall").innerText(), /web_search.*run by the provider/s);
  await page.getByTitle("Show the request").click();
  const facts = /Response id: msg_\w+\s+Served by: claude\S+\s+Request id: req_synthetic/;
  assert.match(await page.getByRole("dialog").innerText(), facts);
  await click("Close");

  await runCopiedCode(t, playground, {});
  const offered = requests.map(({ body }) => body.tools.filter(({ name }) => name === "web_search").length);
  assert.deepEqual(offered, [1, 1]);

  await page.reload();
  const card = log.locator(".tool-card", { hasText: "web_search" }).first();
  await card.getByRole("img", { name: "Done" }).waitFor();
  assert.match(await links.first().getAttribute("href"), /^https:/);
});

test("a reply may be only an image, and a source's title and address run no script", async (t) => {
  const { page, log, connectProvider, say } = await openPlayground(t);
  const candidate = {
    content: { role: "model", parts: [{ inlineData: { mimeType: PIXEL.mediaType, data: PIXEL.data } }] },
    groundingMetadata: { groundingChunks: [{ web: { uri: "javascript:alert(1)", title: "<b>Trap</b>" } }] },
    finishReason: "STOP",
  };
  await connectProvider(t, [sseResponse([sseEvent({ candidates: [candidate] })])]);
  await page.getByLabel("Protocol").selectOption("gemini");
  await say("Draw.");
  await log.getByRole("img", { name: "An image that the model made" }).evaluate((image) => image.decode());
  await log.getByText("<b>Trap</b>").waitFor();
  assert.equal(await log.getByRole("link").count(), 0);
});
