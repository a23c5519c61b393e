import type { Spending } from "../state/spending";

const count = new Intl.NumberFormat("en");
/** Four decimals, or as many as it takes to show two digits. */
const dollars = new Intl.NumberFormat("en", {
  style: "currency",
  currency: "USD",
  maximumFractionDigits: 4,
  maximumSignificantDigits: 2,
  roundingPriority: "morePrecision",
});

export function formatCount(value: number): string {
  return count.format(value);
}

export function formatCalls(total: number): string {
  return total === 1 ? "1 call" : `${formatCount(total)} calls`;
}

export function formatDuration(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

/** Empty for what used no tokens. */
export function formatUsage({ input = 0, output = 0, cost, isPartlyPriced }: Spending): string {
  if (input + output === 0) return "";
  const tokens = `${count.format(input)} in · ${count.format(output)} out`;
  if (cost === undefined) return tokens;
  const amount = dollars.format(cost);
  return `${tokens} · ${isPartlyPriced ? `at least ${amount} (a model has no price)` : amount}`;
}

export function formatValue(value: unknown): string {
  return typeof value === "string" ? value : (JSON.stringify(value, null, 2) ?? "");
}
