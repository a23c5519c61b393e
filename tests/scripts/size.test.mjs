import assert from "node:assert/strict";
import { test } from "node:test";
import { readConfig } from "../../scripts/build/config.mjs";
import { checkSizes } from "../../scripts/size.mjs";

const budget = (await readConfig())["size-budget"];
const silent = () => {};

test("sizes at the budget pass, and each is reported", () => {
  const lines = [];
  checkSizes(budget, budget, (line) => lines.push(line));
  assert.equal(lines.length, 3);
});

for (const key of ["default", "slim", "search"]) {
  test(`the size of ${key} fails when it is over its budget, and says by how much`, () => {
    const sizes = { ...budget, [key]: budget[key] + 2 };
    assert.throws(() => checkSizes(sizes, budget, silent), {
      message: `Over size-budget.${key} by 2 bytes.`,
    });
  });
}

test("a size with no budget fails", () => {
  assert.throws(() => checkSizes(budget, { default: budget.default }, silent), /no size-budget\.slim/);
});
