import assert from "node:assert/strict";
import { test } from "node:test";
import { startBank } from "../support/bank.mjs";
import { openFixture } from "../support/chromium.mjs";
import { RUNAWAYS } from "../support/scripts.mjs";
import { startWorker } from "../support/workerd.mjs";

const FIXTURE = new URL("fixtures/scripts.mjs", import.meta.url);

const call = (page, method, input) => page.evaluate(([name, it]) => scripts[name](it), [method, input]);

test("under a policy that forbids eval, scripts run and end at their limits", async (t) => {
  const headers = { "content-security-policy": "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'" };
  const page = await openFixture(t, FIXTURE, { headers });
  for (const [name, code, told] of RUNAWAYS) assert.match((await call(page, "run", code)).error, told, name);
  assert.deepEqual(await call(page, "run", "return typeof document"), { value: "undefined", logs: [] });
});

test("a script goes on after a reload, after a crash inside a tool, and in workerd", async (t) => {
  const bank = await startBank(t, { isSlow: true });
  const page = await openFixture(t, FIXTURE);
  const devTools = await page.context().newCDPSession(page);
  await devTools.send("Emulation.setTimezoneOverride", { timezoneId: "Asia/Tokyo" });
  await call(page, "start", bank.url);
  await page.reload();

  await page.evaluate((url) => void scripts.approve(url), bank.url);
  await bank.reached;
  await page.reload();
  // The first goes on from the crash to the next pause.
  await call(page, "approve", bank.url);
  await call(page, "approve", bank.url);

  const worker = new URL("../workerd/fixtures/scripts.mjs", import.meta.url);
  const { origin } = await startWorker(t, worker, { vars: { BANK: bank.url } });
  const response = await fetch(`${origin}/resume`, { method: "POST", body: await call(page, "save") });
  const [first, ...others] = (await response.json()).value;
  assert.match(first, /outcome is unknown/);
  assert.deepEqual(others, ["Paid.", "Paid."]);
  assert.deepEqual(
    bank.payments.map(({ euros }) => euros),
    ["1", "2", "3"],
  );
});
