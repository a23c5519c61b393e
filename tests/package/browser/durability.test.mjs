import assert from "node:assert/strict";
import { test } from "node:test";
import { startBank } from "../support/bank.mjs";
import { openFixture, openSecondTab } from "../support/chromium.mjs";
import { startWorker } from "../support/workerd.mjs";

const FIXTURE = new URL("fixtures/payments.mjs", import.meta.url);
const ONE_PAYMENT = [{ euros: "900", callId: "call_1" }];

const call = (page, method, input) => page.evaluate(([name, it]) => copilot[name](it), [method, input]);

/** A page whose run has paused for approval. `open` is what opened its conversation. */
async function pausedPage(t, { isSlow, ...options } = {}) {
  const bank = await startBank(t, { isSlow });
  const page = await openFixture(t, FIXTURE);
  const open = (tab) => call(tab, "open", { bank: bank.url, ...options });
  await open(page);
  const { pending } = await call(page, "ask");
  assert.equal(pending.length, 1);
  return { bank, page, open, pending };
}

async function reloadInsideTool({ bank, page }) {
  await page.evaluate(() => void copilot.approve());
  await bank.reached;
  await page.reload();
}

test("a call that waits through a reload is paid once", async (t) => {
  const { bank, page, open, pending } = await pausedPage(t);
  await page.reload();
  assert.deepEqual(await open(page), { pending, interrupted: false });
  assert.deepEqual(bank.payments, []);
  assert.equal(await call(page, "approve"), "Paid.");

  await page.reload();
  assert.deepEqual(await open(page), { pending: [], interrupted: false });
  assert.equal(await call(page, "approve"), "Paid.");
  assert.deepEqual(bank.payments, ONE_PAYMENT);
});

test("after a reload inside a tool, the model is told that its outcome is unknown", async (t) => {
  const paused = await pausedPage(t, { isSlow: true });
  await reloadInsideTool(paused);
  assert.deepEqual(await paused.open(paused.page), { pending: [], interrupted: true });
  assert.match(await call(paused.page, "approve"), /unknown/);
  assert.deepEqual(paused.bank.payments, ONE_PAYMENT);
});

test("after a reload inside an idempotent tool, it runs again with the same call id", async (t) => {
  const paused = await pausedPage(t, { isSlow: true, idempotent: true });
  await reloadInsideTool(paused);
  await paused.open(paused.page);
  assert.equal(await call(paused.page, "approve"), "Paid.");
  assert.deepEqual(paused.bank.payments, [...ONE_PAYMENT, ...ONE_PAYMENT]);
});

for (const hasLock of [true, false]) {
  test(`of two tabs that approve at once, one pays, ${hasLock ? "with" : "without"} a lock`, async (t) => {
    const { bank, page, open, pending } = await pausedPage(t, { hasLock });
    const tab = await openSecondTab(page);
    assert.deepEqual((await open(tab)).pending, pending);
    const outcomes = await Promise.all([call(page, "approve"), call(tab, "approve")]);
    assert.deepEqual(outcomes.sort(), ["Paid.", "context_busy"]);
    assert.deepEqual(bank.payments, ONE_PAYMENT);
  });
}

test("a run in another tab is not mistaken for a crashed one", async (t) => {
  const { bank, page, open } = await pausedPage(t, { isSlow: true });
  const tab = await openSecondTab(page);
  const first = call(page, "approve");
  await bank.reached;
  assert.equal((await open(tab)).interrupted, false);
  assert.equal(await call(tab, "approve"), "context_busy");
  bank.answer();
  assert.equal(await first, "Paid.");
});

test("without a lock, a later tab takes over, and the first stops at its next write", async (t) => {
  const { bank, page, open } = await pausedPage(t, { isSlow: true, hasLock: false });
  const tab = await openSecondTab(page);
  const first = call(page, "approve");
  await bank.reached;
  assert.equal((await open(tab)).interrupted, true);
  assert.match(await call(tab, "approve"), /unknown/);
  bank.answer();
  assert.equal(await first, "context_busy");
  assert.deepEqual(bank.payments, ONE_PAYMENT);
});

test("a run that paused in Chromium resumes in workerd", async (t) => {
  const { bank, page } = await pausedPage(t);
  const worker = new URL("../workerd/fixtures/resume.mjs", import.meta.url);
  const { origin } = await startWorker(t, worker, { vars: { BANK: bank.url } });
  const response = await fetch(origin, { method: "POST", body: await call(page, "save") });
  assert.equal(await response.text(), "Paid.");
  assert.deepEqual(bank.payments, ONE_PAYMENT);
});
