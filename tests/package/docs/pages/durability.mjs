import assert from "node:assert/strict";

const PAYMENT = { to: "Ada", euros: 900 };

async function startUntilAsked(page) {
  await page.evaluate(() => {
    globalThis.finished = import("/example.js");
  });
  await page.waitForFunction(() => questions.length > 0);
}

const seenIn = (page) => page.evaluate(() => ({ questions, payments }));

export const EXAMPLES = {
  async "Pay Ada 900 euros"(example) {
    const page = await example.inChromium({ prelude: new URL("../fixtures/copilot.mjs", import.meta.url) });
    await startUntilAsked(page);
    assert.deepEqual(await seenIn(page), { questions: [PAYMENT], payments: [] });

    await page.reload();
    await startUntilAsked(page);
    await page.evaluate(async () => {
      approve();
      await finished;
    });
    assert.deepEqual(await seenIn(page), { questions: [PAYMENT], payments: [PAYMENT] });

    await page.reload();
    await page.evaluate(() => import("/example.js"));
    assert.deepEqual(await seenIn(page), { questions: [], payments: [] });
  },
};
