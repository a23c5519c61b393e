import type { Conditions } from "./backend.js";
import type { MemoryDocument, WhereValue } from "./types.js";

export function meetsConditions({ metadata }: MemoryDocument, where: Conditions): boolean {
  return where.every(([key, wanted]) => {
    const value = metadata?.[key];
    const isWanted = (item: unknown) => wanted.includes(item as WhereValue);
    return Array.isArray(value) ? value.some(isWanted) : isWanted(value);
  });
}

export function isReadable({ scopes }: MemoryDocument, readScopes: string[]): boolean {
  return scopes.every((scope) => readScopes.includes(scope));
}
