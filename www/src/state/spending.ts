/** The tokens of a request, or of several, and what they cost. */
export interface Spending {
  input?: number;
  output?: number;
  cost?: number;
  /** Whether `cost` leaves out tokens of a model that has no price. */
  isPartlyPriced?: boolean;
}

export function addUp(parts: Spending[]): Spending {
  const sum = (key: "input" | "output" | "cost") =>
    parts.reduce((total, part) => total + (part[key] ?? 0), 0);
  const tokens = { input: sum("input"), output: sum("output") };
  if (parts.every(({ cost }) => cost === undefined)) return tokens;
  return { ...tokens, cost: sum("cost"), isPartlyPriced: parts.some(isUnpriced) };
}

function isUnpriced({ input = 0, output = 0, cost }: Spending): boolean {
  return cost === undefined && input + output > 0;
}
