// Runs every example in the manual. For docs/PATH.md, pages/PATH.mjs exports `EXAMPLES`: each key is a piece of
// one block's code, and its value is that block's test, which gets an `Example` and the test's context.
// `SUPPORTING_FILES` names the blocks that have no test of their own, since the page's other examples load them.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { Example } from "./support/example.mjs";
import { examplesOn, PAGES } from "./support/manual.mjs";

async function testsOf(page) {
  const path = page.toLowerCase().replace(/^docs\//, "");
  const file = new URL(`pages/${path.replace(/\.md$/, ".mjs")}`, import.meta.url);
  return existsSync(file) ? import(file) : {};
}

async function testBlock(t, block, claims) {
  assert.equal(claims.length, 1, "Exactly one test in tests/package/docs/pages must claim this block.");
  const example = new Example(t, block);
  const { skip } = (await claims[0](example, t)) ?? {};
  if (skip) return t.skip(skip);
  assert.ok(example.wasRun, "Its test must run the block.");
}

const testsOfPages = await Promise.all(PAGES.map(testsOf));

for (const [index, page] of PAGES.entries()) {
  const { EXAMPLES = {}, SUPPORTING_FILES = [] } = testsOfPages[index];
  const pieces = Object.keys(EXAMPLES);
  const blocks = examplesOn(page);

  for (const block of blocks) {
    const claims = pieces.filter((piece) => block.code.includes(piece)).map((piece) => EXAMPLES[piece]);
    if (claims.length === 0 && SUPPORTING_FILES.includes(block.fileName)) continue;
    test(`the example at ${block.place} works`, (t) => testBlock(t, block, claims));
  }

  if (pieces.length === 0) continue;
  test(`each test of ${page} claims one block`, () => {
    const blocksWith = (piece) => blocks.filter(({ code }) => code.includes(piece));
    const strays = pieces.filter((piece) => blocksWith(piece).length !== 1);
    assert.deepEqual(strays, []);
  });
}
