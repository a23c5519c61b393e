const count = new Intl.NumberFormat("en");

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
export function formatUsage({
  input = 0,
  output = 0,
  cost,
}: {
  input?: number;
  output?: number;
  cost?: number;
}): string {
  if (input + output === 0) return "";
  const tokens = `${count.format(input)} in · ${count.format(output)} out`;
  return cost === undefined ? tokens : `${tokens} · $${cost.toFixed(4)}`;
}

export function formatValue(value: unknown): string {
  return typeof value === "string" ? value : (JSON.stringify(value, null, 2) ?? "");
}
