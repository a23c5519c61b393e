// Runs every example in the manual. For docs/NAME.md, pages/NAME.mjs exports `EXAMPLES`: each key is a piece of
// one block's code, and its value is that block's test, which gets an `Example` and the test's context.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { basename } from "node:path";
import { test } from "node:test";
import { transform } from "esbuild";
import { Example } from "./support/example.mjs";
import { codeBlocks, PAGES } from "./support/manual.mjs";

/** Its blocks are the declarations themselves, and reference.test.mjs compares them. */
const REFERENCE = "docs/api.md";
/** Any other language is an example, so that a block cannot escape by a new spelling, such as "jsx". */
const NOT_EXAMPLES = ["", "text", "sh", "json", "jsonc", "toml", "rust"];

async function testsOf(page) {
  const file = new URL(`pages/${basename(page, ".md").toLowerCase()}.mjs`, import.meta.url);
  return existsSync(file) ? (await import(file)).EXAMPLES : {};
}

async function showsOnlyTypes({ language, code }) {
  return language === "ts" && (await transform(code, { loader: "ts" })).code === "";
}

async function testBlock(t, block, tests) {
  const claims = Object.keys(tests).filter((piece) => block.code.includes(piece));
  assert.equal(claims.length, 1, "Exactly one test in tests/package/docs/pages must claim this block.");

  const example = new Example(t, block);
  await tests[claims[0]](example, t);
  if (block.language === "ts") assert.ok(example.wasTypeChecked, "Its test must call `checkTypes`.");
  if (!(await showsOnlyTypes(block))) assert.ok(example.wasRun, "Its test must run the block.");
}

const guides = PAGES.filter((page) => page !== REFERENCE);
const testsOfGuides = await Promise.all(guides.map(testsOf));

for (const [index, page] of guides.entries()) {
  const tests = testsOfGuides[index];
  const blocks = codeBlocks(page).filter(({ language }) => !NOT_EXAMPLES.includes(language));

  for (const block of blocks) test(`the example at ${block.place} works`, (t) => testBlock(t, block, tests));

  const pieces = Object.keys(tests);
  if (pieces.length === 0) continue;
  test(`each test of ${page} claims one block`, () => {
    const blocksWith = (piece) => blocks.filter(({ code }) => code.includes(piece));
    const strays = pieces.filter((piece) => blocksWith(piece).length !== 1);
    assert.deepEqual(strays, []);
  });
}
