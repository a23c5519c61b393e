import assert from "node:assert/strict";
import { test } from "node:test";
import { evaluate } from "../../examples/calculator/evaluate.mjs";

const VALUES = {
  "products bind tighter than sums": { "6 * 7 + 19": 61, "19 + 6 * 7": 61, "1 + 7 % 4": 4 },
  "operators of one rank go left to right": { "10 - 4 - 3": 3, "64 / 4 / 2": 8, "2 * 7 % 4": 2 },
  "powers bind tightest and go right to left": { "2 * 3 ^ 2": 18, "2^3^2": 512, "-2^2": -4, "2^-1": 0.5 },
  "parentheses override precedence": { "6 * (7 + 19)": 156, "((2))": 2, "(-2)^2": 4 },
  "any operand can have a sign": { "-3 * -4": 12, "5 - -2": 7, "--1": 1, "+2": 2, "-(1 + 2)": -3 },
  "numbers can have a fraction and an exponent": { "1.5 + .5": 2, "3. * 2": 6, "2E3 + 5e-1": 2000.5 },
  "operators have their usual other spellings": { "6 × 7": 42, "9 ÷ 2": 4.5, "5 − 3": 2, "2 ** 5": 32 },
  "rounding noise is dropped, but no digit of an integer": { "0.1 + 0.2": 0.3, "2^53 - 1": 2 ** 53 - 1 },
};

for (const [behaviour, cases] of Object.entries(VALUES)) {
  test(behaviour, () => {
    for (const [expression, value] of Object.entries(cases)) {
      assert.equal(evaluate(expression), value, expression);
    }
  });
}

const ERRORS = {
  "": /Expected a number or "\(", but the expression ended/,
  "1 +": /Expected a number or "\(", but the expression ended/,
  "1 + * 2": /Expected a number or "\(", but found "\*" at position 5/,
  "(1 + 2": /Expected an operator or "\)", but the expression ended/,
  "1 + 2)": /Expected an operator, but found "\)" at position 6/,
  "1.2.3": /Expected an operator, but found "\.3" at position 4/,
  "6 times 7": /Unexpected "times" at position 3/,
  "Math.PI": /Unexpected "Math" at position 1/,
  "1 / 0": /divide by zero/,
  "1 % (2 - 2)": /divide by zero/,
  "(-8) ^ 0.5": /not a real number/,
  "1 / 9^999": /too large/,
  "1e999": /too large/,
};

for (const [expression, message] of Object.entries(ERRORS)) {
  test(`the error for "${expression}" says what is wrong`, () => {
    assert.throws(() => evaluate(expression), message);
  });
}

test("deep nesting gives an error message, not a stack overflow", () => {
  assert.throws(() => evaluate("(".repeat(1000)), /the expression ended/);
  assert.throws(() => evaluate("(".repeat(100_000)), /over 1000 characters/);
});
