import assert from "node:assert/strict";
import { test } from "node:test";
import { openSecondTab } from "../support/chromium.mjs";
import { runCopiedCode } from "../support/copied-code.mjs";
import { errorReply, textReply } from "../support/openai.mjs";
import { drive, openPlayground } from "../support/playground.mjs";

const KEY = "sk-playground-secret";
const FILLER = "This sentence only makes the section long enough to be a passage of its own. ".repeat(8);
const GUIDE = `# Guide

## Refunds

A refund takes five days.
It goes to the card that paid. ${FILLER}

## Shipping

Parcels leave on Mondays.
Tracking comes by email. ${FILLER}
`;

async function openMemoryView(t) {
  const playground = await openPlayground(t);
  await playground.click("Memory");
  return playground;
}

async function namesIn(page, list) {
  const entries = page.getByRole("list", { name: list }).locator(".opener .ellipsis");
  await entries.first().waitFor();
  return entries.allInnerTexts();
}

/** Gives the hits as the page shows them. */
async function search({ page }, query) {
  await page.getByRole("searchbox").fill(query);
  await page.getByRole("searchbox").press("Enter");
  await page
    .getByRole("status", { name: "Search" })
    .getByText(/hit|Nothing|failed/)
    .waitFor();
  return page.locator(".hits > li").evaluateAll((items) =>
    items.map((item) => ({
      name: item.querySelector("strong").textContent,
      passage: item.querySelector("pre").textContent,
      score: item.querySelector(".score").textContent,
      shares: Array.from(item.querySelectorAll("dl > div"), (share) => share.textContent),
    })),
  );
}

/** A server whose embeddings tell only whether a text is about money. */
function embedOrChat({ url, body }) {
  if (!url.endsWith("/embeddings")) return textReply("Noted.");
  if (body.model === "unknown") return errorReply(404, "There is no such model.");
  const data = body.input.map((text, index) => {
    const isAboutMoney = /refund|money|salary/i.test(text);
    return { index, embedding: isAboutMoney ? [1, 0] : [0, 1] };
  });
  return Response.json({ data });
}

test("a byte-order mark or CRLF changes no passage, and what is not text is refused by name", async (t) => {
  const playground = await openMemoryView(t);
  const { page, addFiles } = playground;
  const withCrlf = GUIDE.replaceAll("\n", "\r\n");
  const outcomes = await addFiles({
    "photo.png": Buffer.from([0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a, 0, 0]),
    "clean.md": GUIDE,
    "wide.txt": Buffer.from("No mark, and two bytes for each letter.", "utf16le"),
    "marked.md": `\uFEFF${GUIDE}`,
    "blank.txt": "\uFEFF \r\n",
    "crlf.md": withCrlf,
    "both.md": `\uFEFF${withCrlf}`,
  });
  assert.match(outcomes, /photo\.png was refused\. It is not text: its bytes are not valid UTF-8/);
  assert.match(outcomes, /wide\.txt was refused\. It is not text: it has NUL characters/);
  assert.match(outcomes, /blank\.txt was refused\. It is empty/);
  assert.deepEqual(await namesIn(page, "Files"), ["both.md", "clean.md", "crlf.md", "marked.md"]);

  for (const [query, start] of [
    ["refund card", "# Guide\n\n## Refunds\n\nA refund takes five days.\nIt goes"],
    ["parcels tracking", "# Guide\n\n## Shipping\n\nParcels leave on Mondays.\nTracking"],
  ]) {
    const hits = await search(playground, query);
    const clean = hits.find(({ name }) => name === "clean.md");
    assert.ok(clean.passage.startsWith(start), clean.passage);
    assert.equal(hits.length, 4);
    for (const hit of hits) assert.deepEqual(hit, { ...clean, name: hit.name });
  }

  const [{ shares }] = await search(playground, "refund card zebra");
  assert.equal(shares.length, 2);
  assert.match(shares[0], /^“refund”[\d.]+ · \d\d%$/);
  assert.match(shares[1], /^“card”[\d.]+ · \d\d%$/);
});

test("files are dropped, paged, replaced, read and deleted, and a reload and another tab show them", async (t) => {
  const { page, addFiles, click, button } = await openMemoryView(t);
  const other = drive(await openSecondTab(page));
  await other.click("Memory");
  await page.bringToFront();
  const dataTransfer = await page.evaluateHandle(() => {
    const transfer = new DataTransfer();
    for (let number = 1; number <= 11; number++) {
      transfer.items.add(new File([`Text ${number}.`], `${number}.txt`));
    }
    return transfer;
  });
  await page.getByLabel("Labels for the files").fill("pii");
  await page.locator(".drop-zone").dispatchEvent("drop", { dataTransfer });
  await other.page.getByText("1 to 10 of 11").waitFor();

  await page.reload();
  await click("Memory");
  await click("Next files");
  assert.deepEqual(await namesIn(page, "Files"), ["11.txt"]);
  await click("11.txt pii");
  await page.getByText("Text 11.").waitFor();
  const longText = `${"Some text\n".repeat(10_000)}New text.`;
  assert.match(await addFiles({ "11.txt": longText }), /11\.txt replaced .* no longer labelled pii/);
  await click("Show all 100,009 characters");
  await page.getByText("New text.").waitFor();

  await button("Delete 11.txt").press("Enter");
  assert.equal(await page.evaluate(() => document.activeElement.textContent), "Cancel");
  await button("Delete for good").press("Enter");
  await button("Next files").waitFor({ state: "detached" });
  await other.button("Next files").waitFor({ state: "detached" });
  assert.equal((await namesIn(page, "Files")).length, 10);
  assert.match(await page.evaluate(() => document.activeElement.textContent), /^Files/);
});

test("the scripted model answers from a passage, which shows as text, and keeps notes", async (t) => {
  const { page, log, addFiles, ask, click } = await openMemoryView(t);
  const text = "Parcels leave on Mondays. <img src=x> **Never** later.";
  await addFiles({ "<b>post.md": text });
  await ask("When do parcels leave?", "I found this in");
  const sources = log.getByRole("list", { name: "Sources" });
  await sources.getByText("<b>post.md").click();
  assert.equal(await sources.locator("p").innerText(), text);
  assert.equal(await log.locator("img, b").count(), 0);

  await ask("Remember that my parcels go to Oslo.", "switch on");
  for (const name of ["memory_search", "memory_remember", "memory_forget"]) {
    await page.getByRole("checkbox", { name }).check();
  }
  await ask("Remember that my parcels go to Oslo.", "I will remember that.");
  assert.deepEqual(await namesIn(page, "Notes"), ["my parcels go to Oslo."]);

  await click("New conversation");
  await page.getByRole("checkbox", { name: "recall" }).uncheck();
  await ask("Oslo?", "I found this in a note");
  assert.match(await log.locator(".tool-card").innerText(), /memory_search/);
  assert.equal(await sources.count(), 1);
  await ask("Forget that my parcels go to Oslo.", "I have forgotten that.");
  await page.getByRole("list", { name: "Notes" }).waitFor({ state: "detached" });
});

test("older settings load, an empty memory adds nothing, and a labelled file reaches only a cleared model", async (t) => {
  const { page, connectProvider, addFiles, click, say, ask, sees, set, alert } = await openPlayground(t);
  const { requests } = await connectProvider(t, () => textReply(`Reply ${requests.length}`));
  await page.evaluate(() => {
    const { memory: _, ...older } = JSON.parse(localStorage["agentfold.settings"]);
    localStorage["agentfold.settings"] = JSON.stringify(older);
  });
  await page.reload();
  await ask("What is Ada's salary?", "Reply 1");
  assert.equal(requests[0].body.messages.length, 2);
  assert.doesNotMatch(JSON.stringify(requests[0].body), /memory/);

  await click("Memory");
  await page.getByLabel("Labels for the files").fill("hr files");
  await addFiles({ "pay.txt": "Ada's salary is 91,000." });
  await ask("Tell me Ada's salary.", "Reply 2");
  await page.getByRole("checkbox", { name: "hr files", exact: true }).check();
  await say("Ada's salary, please.");
  assert.match(await alert(), /No model is cleared for this data/);
  assert.equal(requests.length, 2);
  assert.doesNotMatch(JSON.stringify(requests), /91,000/);
  await click("Timeline");
  await page.getByText("not cleared for hr files").first().waitFor();

  await click("Routing");
  const card = page.getByRole("group", { name: "custom", exact: true });
  await card.locator("summary").click();
  await set("Cleared for labels", "hr files", card);
  await click("Continue");
  await sees("Reply 3");
  assert.match(requests[2].body.messages.at(-1).content, /91,000/);
});

test("an embedding model gets the key and only what it is cleared for, in copied code too", async (t) => {
  const playground = await openPlayground(t);
  const { page, connectProvider, addFiles, click, set, ask, alert } = playground;
  const { requests } = await connectProvider(t, embedOrChat, KEY);
  await click("Memory");
  await addFiles({ "refunds.txt": "A refund takes five days.", "post.txt": "Parcels leave on Mondays." });
  await page.getByLabel("Labels for the files").fill("hr");
  await addFiles({ "pay.txt": "Ada's salary is 91,000." });
  assert.deepEqual(await search(playground, "money"), []);
  assert.deepEqual(await search(playground, "salary"), []);
  await page.getByLabel("Include what the agent may not read").check();
  assert.equal((await search(playground, "salary"))[0].name, "pay.txt");

  await page.getByLabel("Server").selectOption("custom");
  await set("Embedding model's name", "unknown");
  await click("Embed again");
  assert.match(await alert(), /could not be embedded.*There is no such model/s);
  await set("Embedding model's name", "mini");
  const offer = page.getByText("until you embed them again");
  await offer.waitFor();
  await click("Embed again");
  await offer.waitFor({ state: "detached" });

  await page.getByLabel("Search by").selectOption("Meaning");
  const hits = await search(playground, "money");
  assert.deepEqual(
    hits.map(({ name, shares }) => [name, ...shares]),
    [
      ["refunds.txt", "Similarity1.00"],
      ["post.txt", "Similarity0.00"],
    ],
  );

  await page.getByRole("checkbox", { name: "memory_search" }).check();
  await ask("Where is my money?", "Noted.");
  const fromPage = requests.at(-1).body;
  assert.match(fromPage.messages.at(-1).content, /A refund takes five days/);
  const { code } = await runCopiedCode(t, playground, { CUSTOM_API_KEY: KEY }, { withMemory: true });
  assert.notEqual(requests.at(-1).body, fromPage);
  assert.deepEqual(requests.at(-1).body, fromPage);

  for (const { headers } of requests) assert.equal(headers.authorization, `Bearer ${KEY}`);
  assert.doesNotMatch(JSON.stringify(requests), /91,000/);
  const stored = await page.evaluate(() => JSON.stringify({ ...localStorage }));
  assert.ok(!`${code}${stored}`.includes(KEY));
});

test("adding shows its progress, and Stop names the files that were left", async (t) => {
  const { page, connectProvider, addFiles, click, set } = await openPlayground(t);
  const neverAnswer = () => new Promise(() => {});
  await connectProvider(t, [embedOrChat, neverAnswer]);
  await click("Memory");
  await page.getByLabel("Server").selectOption("custom");
  await set("Embedding model's name", "mini");
  const adding = addFiles({ "a.txt": "One.", "b.txt": "Two.", "c.txt": "Three.", "d.png": "\0" });
  await page.getByRole("progressbar", { name: "Adding b.txt (2 of 4)" }).waitFor();
  await click("Stop adding");

  assert.match(
    await adding,
    /a\.txt was added.*b\.txt could not be added\. You stopped it.*c\.txt could not/s,
  );
  assert.match(await adding, /d\.png was refused\. It is not text/);
  assert.deepEqual(await namesIn(page, "Files"), ["a.txt"]);
});
