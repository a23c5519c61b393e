/** One line about `skips`. Each is `{ stage, test?, reason }`, and without `test` it is the whole stage. */
export function describeSkips(skips) {
  if (skips.length === 0) return "Nothing was skipped.";
  const parts = groupBy(skips, "reason").map(describeReason);
  return `Skipped: ${parts.join("; ")}.`.replace(/\s+/g, " ");
}

function describeReason(skips) {
  const stages = groupBy(skips, "stage").map(describeStage);
  return `${stages.join(", ")} (${skips[0].reason})`;
}

function describeStage(skips) {
  const [{ stage, test }] = skips;
  if (test === undefined) return stage;
  return skips.length === 1 ? `"${test}" in ${stage}` : `${skips.length} tests in ${stage}`;
}

function groupBy(items, key) {
  const groups = new Map(items.map((item) => [item[key], []]));
  for (const item of items) groups.get(item[key]).push(item);
  return [...groups.values()];
}
