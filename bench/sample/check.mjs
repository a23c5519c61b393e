/** Fails the sample, and so the benchmark, unless `condition` holds. */
export function check(condition, problem) {
  if (!condition) throw new Error(`Wrong output: ${problem}.`);
}

export function checkCount(what, actual, expected) {
  check(actual === expected, `there were ${actual} ${what}, not ${expected}`);
}
