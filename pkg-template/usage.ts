import type { Usage } from "./types/messages.js";

export function noUsage(): Usage {
  return { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, reasoning: 0 };
}

/** The tokens that `total` has beyond `earlier`. */
export function subtractUsage(total: Usage, earlier = noUsage()): Usage {
  const rest = noUsage();
  for (const key of Object.keys(rest) as (keyof Usage)[]) rest[key] = (total[key] ?? 0) - (earlier[key] ?? 0);
  return rest;
}
