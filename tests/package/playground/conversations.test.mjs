import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { AgentContext, assistantMessage, userMessage } from "agentfold";
import { openSecondTab } from "../support/chromium.mjs";
import { callReply, DONE, deltaEvent, finishEvent, textReply } from "../support/openai.mjs";
import { drive, openPlayground } from "../support/playground.mjs";
import { sseResponse } from "../support/sse.mjs";
import { deferred, never } from "../support/waiting.mjs";

const FIXTURE = new URL("../node/fixtures/format-1.json", import.meta.url);
const PRODUCTION = JSON.parse(JSON.parse(await readFile(FIXTURE)).json);

test("a reload in the middle of a run keeps its steps and the draft, and the run continues", async (t) => {
  const { page, composer, connectProvider, say, sees, click } = await openPlayground(t);
  const { requests } = await connectProvider(t, [
    callReply({ id: "a", name: "calculator", args: { expression: "6 * 7" } }),
    sseResponse([deltaEvent({ content: "It is" }), never()]),
    textReply("It is 42."),
  ]);
  await say("6 times 7?");
  await sees("It is");
  await composer.fill("Half a thought");
  await page.reload();

  await sees("This run did not reach its end.");
  await click("Continue");
  await sees("It is 42.");
  assert.deepEqual(requests[2].body, requests[1].body);
  assert.equal(await composer.inputValue(), "Half a thought");
});

test("a program's toJSON is imported whole, shown, and exported the same", async (t) => {
  const { page, importFile, click, button } = await openPlayground(t);
  await importFile("run.json", `\uFEFF${JSON.stringify(PRODUCTION, null, 2).replaceAll("\n", "\r\n")}`);
  await page.reload();
  const original = AgentContext.fromJSON(PRODUCTION);
  await page.getByText(`${original.nodes().length} nodes, ${original.branches().length} branches`).waitFor();
  await button("Approve").waitFor();
  await click("Timeline");
  await page.getByText("From the stored history").first().waitFor();

  await click("Conversations");
  const [download] = await Promise.all([page.waitForEvent("download"), click("Export this one")]);
  const exported = AgentContext.fromJSON(await readFile(await download.path(), "utf8"));
  assert.deepEqual([exported.nodes(), exported.pending], [original.nodes(), original.pending]);
});

test("a labelled message cannot be edited into one without its label", async (t) => {
  const { importFile, node, button } = await openPlayground(t);
  const labelled = { ...userMessage("My address."), scopes: ["pii"] };
  await importFile("run.json", JSON.stringify(new AgentContext([labelled])));
  await node("My address.").click();
  await button("Close the node").waitFor();
  assert.equal(await button("Edit").count(), 0);
});

test("a file that is no conversation is named, and what is open and typed stays", async (t) => {
  const { page, composer, ask, importFile, alert, sees } = await openPlayground(t);
  await ask("6 times 7", "gave: 42");
  await composer.fill("Typed.");
  const newer = JSON.stringify({ ...PRODUCTION, version: 99 });
  for (const [index, content] of ["", "a,b\n1,2", "[]", '{"messages":[]}', newer].entries()) {
    await importFile(`${index}.json`, content);
    await page.getByText(`${index}.json could not be imported`).waitFor();
  }
  assert.match(await alert(), /JSON\.stringify\(context\).*version/s);
  await sees("gave: 42");
  assert.equal(await composer.inputValue(), "Typed.");
});

test("conversations are listed, reopened and deleted", async (t) => {
  const { page, ask, click, sees } = await openPlayground(t);
  await ask("6 times 7", "gave: 42");
  await click("New conversation");
  await sees("Take the tour");
  await ask("6 times 8", "gave: 48");
  await click("Conversations");
  await page.getByRole("dialog").getByText("6 times 7").click();
  await sees("gave: 42");

  await click("Conversations");
  await click("Delete 6 times 7");
  await click("Delete for good");
  await sees("Take the tour");
  assert.deepEqual(await page.locator(".listings .ellipsis").allInnerTexts(), ["6 times 8"]);
});

test("a second tab follows the first, and keeps its text while that one runs", async (t) => {
  const first = await openPlayground(t);
  const rest = deferred();
  const slow = sseResponse([deltaEvent({ content: "Slow" }), rest.promise, finishEvent("stop"), DONE]);
  await first.connectProvider(t, [slow, textReply("Quick")]);
  const second = drive(await openSecondTab(first.page));
  await first.say("One");
  await second.sees("One");

  await first.composer.fill("Typed in the first.");
  await second.say("Two");
  assert.match(await second.alert(), /Another tab/);
  assert.equal(await second.composer.inputValue(), "Two");
  rest.resolve();
  await second.sees("Slow");
  await second.idle();
  await second.ask("Two", "Quick");
  await first.sees("Quick");
  await first.page.reload();
  assert.equal(await first.composer.inputValue(), "Typed in the first.");
});

test("of 2,000 messages only those in view are in the page, and the rest can be reached", async (t) => {
  const { page, log, importFile, sees, node } = await openPlayground(t);
  const messages = Array.from({ length: 2000 }, (_, index) =>
    (index % 2 ? assistantMessage : userMessage)(`Message ${index}.`),
  );
  await importFile("long.json", JSON.stringify(new AgentContext(messages)));
  await sees("Message 1999.");
  await node("Message 1999.").waitFor();
  assert.ok((await page.locator("*").count()) < 1500);

  await log.getByText("Show earlier (1960 more)").click();
  await sees("Message 1920.");
  await page.locator(".graph").evaluate((graph) => graph.scrollTo(0, 0));
  await node("Message 0.").waitFor();
});

test("damaged, stale or full storage leaves the page working, with what could be read", async (t) => {
  const { page, click, ask, button, alert } = await openPlayground(t);
  const own = { name: "mine", description: "", parameters: {}, code: "() => 'Kept.'", isOn: true };
  const damaged = {
    "agentfold.theme": "{",
    "agentfold.keys": "[1]",
    "agentfold.conversations": '[null, {"id": "a"}]',
    "agentfold.settings": JSON.stringify({ chains: { text: 1 }, fold: null, tools: [null, own] }),
  };
  await page.evaluate((items) => Object.assign(localStorage, items), damaged);
  await page.reload();
  await ask("call mine", "gave: Kept.");
  await click("Routing");
  await click("Conversations");
  await click("Close");

  await page.evaluate(() => {
    Storage.prototype.setItem = () => {
      throw new DOMException("Full.", "QuotaExceededError");
    };
  });
  await click("Use the dark theme");
  await button("Use the light theme").waitFor();
  assert.match(await alert(), /could not be stored.*Free some space/);
});
