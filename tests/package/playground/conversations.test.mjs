import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { Agent, AgentContext, assistantMessage, tool, userMessage } from "agentfold";
import { testModel } from "agentfold/testing";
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
  const { page, importFile, exportFile, click, button } = await openPlayground(t);
  await importFile("run.json", `\uFEFF${JSON.stringify(PRODUCTION, null, 2).replaceAll("\n", "\r\n")}`);
  await page.reload();
  const original = AgentContext.fromJSON(PRODUCTION);
  await page.getByText(`${original.nodes().length} nodes, ${original.branches().length} branches`).waitFor();
  await button("Approve").waitFor();
  await click("Timeline");
  await page.getByText("From the stored history").first().waitFor();

  const exported = AgentContext.fromJSON(await exportFile());
  assert.deepEqual([exported.nodes(), exported.pending], [original.nodes(), original.pending]);
});

test("a waiting call whose tool is missing says so and can be denied, and the others can then be approved", async (t) => {
  const needing = (name, more) => tool({ name, description: name, parameters: {}, ...more });
  const asking = (name) => needing(name, { needsApproval: true, execute: () => "" });
  const calling = (...toolCalls) => testModel([{ toolCalls }]);
  const email = { name: "send_email", args: { to: "a", subject: "b", body: "c" } };
  const helper = new Agent({ model: calling(email), tools: [asking("send_email")] });
  const tools = [
    asking("send_email"),
    asking("pay"),
    helper.asTool({ name: "helper", description: "Helps" }),
  ];
  const model = calling({ name: "pay", args: {} }, { name: "helper", args: { input: "Go" } }, email);
  const approvals = await new Agent({ model, tools }).run("Go").result;
  const locator = new Agent({ model: calling({ name: "locate", args: {} }), tools: [needing("locate")] });
  const result = await locator.run("Go").result;

  const { log, button, importFile, click, sees } = await openPlayground(t);
  await importFile("approvals.json", JSON.stringify(approvals.context));
  await sees("First deny the call that needs the missing tool pay.");
  assert.equal(await button("Approve").and(log.locator(":enabled")).count(), 0);
  for (const name of ["pay", "helper"]) {
    const card = log.getByRole("group").filter({ hasText: `The tool ${name} is missing.` });
    await card.getByRole("button", { name: "Deny" }).click();
    await card.waitFor({ state: "detached" });
  }
  await click("Approve");
  await sees("send_email gave: Accepted");

  await importFile("result.json", JSON.stringify(result.context));
  await sees("tool is missing here");
  await click("Deny");
  await sees("locate gave: This call was denied");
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

test("conversations open from the list and by their address, and are renamed and deleted", async (t) => {
  const { page, log, button, ask, click, sees, importFile, exportFile } = await openPlayground(t);
  const titles = () => page.locator(".listings .ellipsis").allInnerTexts();
  await ask("6 times 7", "gave: 42");
  await click("New conversation");
  await sees("Take the tour");
  await ask("6 times 8", "gave: 48");
  const second = page.url();
  await page.goBack();
  await sees("gave: 42");
  await page.goto(second);
  await sees("gave: 48");
  await ask("Hello.", "I am a");
  await click("Conversations");
  await page.getByRole("dialog").getByText("6 times 7").click();
  await sees("gave: 42");
  assert.doesNotMatch(await log.innerText(), /Hello/);

  await click("Conversations");
  for (const [text, key] of [
    ["Cancelled", "Escape"],
    [" ", "Enter"],
    [" <b>Sums</b> ", "Enter"],
  ]) {
    await click("Rename 6 times 7");
    await page.getByRole("textbox", { name: "Title" }).fill(text);
    await page.keyboard.press(key);
  }
  await button("Delete <b>Sums</b>").dblclick();
  await click("Cancel");
  assert.deepEqual(await titles(), ["6 times 8", "<b>Sums</b>"]);
  await click("Close");
  const exported = await exportFile();

  await click("Delete <b>Sums</b>");
  await click("Delete for good");
  await sees("Take the tour");
  assert.deepEqual(await titles(), ["6 times 8"]);
  await click("Close");
  await importFile("conversation.json", exported);
  await click("Conversations");
  assert.deepEqual(await titles(), ["<b>Sums</b>", "6 times 8"]);
});

test("a tab that has fallen behind catches up before it acts, and says so", async (t) => {
  const first = await openPlayground(t);
  const email = callReply({ id: "a", name: "send_email", args: { to: "a", subject: "b", body: "c" } });
  const { requests } = await first.connectProvider(t, [
    email,
    ...["Sent", "B", "C"].map((it) => textReply(it)),
  ]);
  await first.say("One");
  await first.button("Approve").waitFor();
  const second = drive(await openSecondTab(first.page));
  await second.button("Approve").waitFor();
  // As if it were frozen, the second tab neither hears of a write nor looks for one.
  await first.page.evaluate(() => {
    BroadcastChannel.prototype.postMessage = () => {};
  });
  await second.page.evaluate(() => Object.defineProperty(document, "hidden", { value: true }));
  // A tab in the background gets a frame a second, and a click waits for two.
  await first.page.bringToFront();
  const isTold = (text) => second.page.getByRole("alert").getByText(text).waitFor();

  await first.click("Approve");
  await first.sees("Sent");
  await first.idle();
  await second.click("Approve");
  await isTold(/Another tab had changed.*Your approval was not used/);
  await second.sees("Sent");

  await first.ask("Two", /^B$/);
  await second.node("One").click();
  await second.click("Edit");
  await isTold("Nothing was rewound");
  await second.sees("Two");
  assert.equal(await second.composer.inputValue(), "");

  // This adds a branch, and leaves the head where the second tab saw it.
  await first.ask("Three", /^C$/);
  await first.click("Tree");
  await first.node(/B$/).click();
  await first.click("Rewind here");
  await first.log.getByText("Three").waitFor({ state: "detached" });
  assert.equal(AgentContext.fromJSON(await second.exportFile()).nodes().length, 7);
  await isTold("the export has all of it");

  await first.click("Conversations");
  await first.click("Delete One");
  await first.click("Delete for good");
  await first.sees("See a run");
  await second.say("Four");
  await isTold("This conversation was deleted in another tab");
  assert.deepEqual([await second.composer.inputValue(), requests.length], ["Four", 4]);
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
