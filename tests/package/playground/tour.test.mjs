import assert from "node:assert/strict";
import { test } from "node:test";
import { openPlayground } from "../support/playground.mjs";

test("a first visit shows tools, a sub-agent, an approval and a fold, and asks no other origin", async (t) => {
  const { page, log, button, takeTour, click, node, requested } = await openPlayground(t);
  await button("Scripted model").waitFor();
  await takeTour();

  const cards = await log.locator(".tool-card.done > summary").allInnerTexts();
  const names = cards.map((card) => card.split("\n")[0]);
  assert.deepEqual(names, ["clock", "calculator", "analyst", "customer", "send_email"]);
  assert.match(cards[2], /€244\.80/);
  assert.equal(await log.getByRole("table").count(), 1);
  assert.equal(await page.locator(".node.child").count(), 3);

  await node("A scripted summary").click();
  const inspector = page.getByRole("region", { name: "The selected node" });
  await inspector.getByText("Unfold the originals").click();
  await inspector.getByText("I'll start with the date").waitFor();

  await click("Timeline");
  const rows = (await page.locator(".waterfall li").allInnerTexts()).join("|").replaceAll("\n", " ");
  assert.match(
    rows,
    /scripted-cloud [^|]*failed with provider\|scripted-cloud [^|]*retry · \d+ in · \d+ out · \$0\.\d+/,
  );
  assert.match(rows, /customer[^|]*\|scripted-cloud skipped not cleared for pii\|scripted-private/);
  assert.match(rows, /summary for a fold/);
  const resumed = await page.locator(".waterfall").first().innerText();
  const [total, summary, answer] = [...resumed.matchAll(/(\d+) out/g)].map(([, tokens]) => Number(tokens));
  assert.equal(total, summary + answer);
  assert.deepEqual([...new Set(requested.map((url) => new URL(url).origin))], [new URL(page.url()).origin]);
});

test("an approval waits through a reload, and rewinding lets it be denied and the two be compared", async (t) => {
  const { page, log, startTour, click, sees, idle, node } = await openPlayground(t);
  await startTour();
  await page.reload();
  await click("Approve");
  await sees("to go another way");
  await idle();

  await node("customer()").click();
  await click("Rewind here");
  await log.getByText("The renewal is on its way").waitFor({ state: "detached" });
  await click("Continue");
  await page.getByLabel("Reason for denying").fill("Not today.");
  await click("Deny");
  await sees("I did not send it.");
  await idle();
  await sees("This call was denied. Not today.");

  await click("Compare branches");
  const side = (name) => page.getByRole("region", { name }).locator(".thread").innerText();
  assert.match(await side("Left branch"), /Accepted for c-1042/);
  assert.match(await side("Right branch"), /Not today/);
  assert.doesNotMatch(await side("Right branch"), /Accepted|I'll start/);
  await page.getByRole("region", { name: "Left branch" }).getByText("Go on from this one").click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
  await page.reload();
  await sees("The renewal is on its way");
});

test("the first message can be edited, and the old branch stays", async (t) => {
  const { page, log, composer, ask, click, node, sees } = await openPlayground(t);
  await ask("6 times 7", "gave: 42");
  await node("6 times 7").click();
  await click("Edit");
  await sees("Take the tour");
  assert.equal(await composer.inputValue(), "6 times 7");
  await ask("6 times 8", "gave: 48");

  assert.doesNotMatch(await log.innerText(), /gave: 42/);
  await page.getByText("6 nodes, 2 branches").waitFor();
});

test("with no model cleared for a label, nothing is sent until one is", async (t) => {
  const { page, say, click, set, sees, alert } = await openPlayground(t);
  await click("Routing");
  await click("Take scripted-private out");
  await say('call customer {"id": "C-7"}');
  assert.match(await alert(), /No model is cleared.*Nothing was sent.*start a new conversation/s);
  await page.getByRole("group", { name: "Default" }).getByText("not cleared for pii").waitFor();

  const card = page.getByRole("group", { name: "scripted-cloud" });
  await card.locator("summary").click();
  await set("Cleared for labels", " pii, hr ", card);
  await click("Continue");
  await sees("customer gave:");
});
