import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent, tool } from "agentfold";
import { codeTool } from "agentfold/code";
import { runCopiedCode } from "../support/copied-code.mjs";
import { callReply, modelFor, textReply } from "../support/openai.mjs";
import { assertAccessible, oneLine, openPlayground, textsOf } from "../support/playground.mjs";
import { startProvider } from "../support/provider.mjs";

const innerCalls = (log) => log.locator(".inner-calls > li");
const output = (log, name) => log.getByRole("figure", { name }).locator("pre").innerText();
const scriptReply = (name, code) => callReply({ id: "script", name, args: { code } });

test("a script's approval waits through a reload, every view shows its calls, and copied code runs one", async (t) => {
  const playground = await openPlayground(t);
  const { page, log, button, click, sees, idle, node, requested, connectProvider } = playground;
  const hasSandbox = () => requested.some((url) => url.includes("/binary-"));
  assert.ok(!hasSandbox());
  await click("Use code mode to email three quotes.");
  await button("Approve").waitFor();
  assert.ok(hasSandbox());

  requested.length = 0;
  await page.reload();
  await innerCalls(log).last().getByRole("img", { name: "Waiting" }).waitFor();
  assert.ok(!hasSandbox(), "showing a script needs no sandbox");
  await click("Approve");
  await sees("The quotes are on their way.");
  await idle();
  const calls = await textsOf(innerCalls(log));
  assert.equal(calls.length, 4);
  assert.equal(calls[0], 'calculator {"expression":"5 * 288"} 1440');
  assert.match(JSON.parse(await output(log, "Value")).receipt, /^Accepted for c-1042/);
  assert.match(await output(log, "Logs"), /^5 seats cost €1440\n12 seats/);

  await node("script · 4 calls").waitFor();
  assert.equal(await node("called by the script").count(), 4);
  assert.equal(await page.locator(".node.child").count(), 0);
  await click("Timeline");
  const [watched, stored] = await textsOf(page.locator(".waterfall"));
  assert.match(watched, /run_code .* script .* 1 call send_email/);
  assert.match(stored, /script .* 4 calls calculator\(\)/);

  const code = 'return await tools.calculator({ expression: "6 * 7" });';
  await connectProvider(t, [scriptReply("run_code", code), textReply("Done.")]);
  const { stdout } = await runCopiedCode(t, playground, {});
  assert.match(stdout, /\[run_code\] \{ value: 42, logs: \[\] \}/);
});

test("a script that fails after 1,000 calls shows its line and a few calls, as text, and fits a phone", async (t) => {
  const code = `for (let n = 1; n <= 1000; n++) await tools.check({ n }).catch(() => {});
console.log("<b>Checked</b>");
throw new Error("<b>Too late</b>");`;
  const check = tool({
    name: "check",
    description: "Checks a number",
    parameters: { n: { type: "number" } },
    execute: ({ n }) => (n === 7 ? Promise.reject(new Error("Unlucky")) : "Fine"),
  });
  // Made here, since the page would start a sandbox for each call.
  const provider = await startProvider(t, [scriptReply("batch", code), textReply("It failed.")]);
  const tools = [codeTool({ name: "batch", tools: [check], limits: { cpuMs: Infinity } })];
  const { context } = await new Agent({ model: modelFor(provider), tools }).run("Check them.").result;

  const { page, log, click, sees, importFile } = await openPlayground(t);
  await page.setViewportSize({ width: 360, height: 740 });
  await importFile("checks.json", JSON.stringify(context));
  await sees("1,000 calls, 1 failed");
  assert.equal(oneLine(await log.locator("mark").innerText()), 'throw new Error("<b>Too late</b>");');
  assert.match(await output(log, "Error"), /^Error: <b>Too late<\/b>\nOn line 3/);
  assert.equal(await output(log, "Logs"), "<b>Checked</b>");
  assert.equal(await innerCalls(log).count(), 6);
  await assertAccessible(page, "a failed script");
  await click("Show earlier calls (994 more)");
  assert.equal(await innerCalls(log).count(), 56);
  await page.getByLabel("Only failed calls").check();
  assert.deepEqual(await textsOf(innerCalls(log)), ['check {"n":7} Unlucky']);

  await click("Timeline");
  await page.getByText("Show more of the script (990 more)").waitFor();
  await assertAccessible(page, "a script's timeline");
});
