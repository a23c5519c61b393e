// How the id of a log tells whose conversation it is.

/** Ids that start with this are for the library's own data, and are never listed as conversations. */
export const RESERVED_PREFIX = "agentfold:";

/** How the id of each log of a memory starts. */
export const MEMORY_PREFIX = `${RESERVED_PREFIX}memory:`;

/** A built-in store's `list` gives only conversations. */
export function withoutMemories(logIds: string[]): string[] {
  return logIds.filter((logId) => !logId.startsWith(MEMORY_PREFIX));
}

export function logIdOf(owner: string | undefined, id: string): string {
  return owner === undefined ? id : JSON.stringify([owner, id]);
}

/** The conversation's id as its owner knows it. */
export function conversationIdOf(logId: string): string {
  return parseOwned(logId)?.[1] ?? logId;
}

/** Names the list of one owner, or that of the conversations with no owner. It has no NUL and no lone surrogate. */
export function groupFor(owner: string | undefined): string {
  return JSON.stringify(owner ?? null);
}

/** The list that a log belongs in, if any. */
export function groupOf(logId: string): string | undefined {
  return logId.startsWith(RESERVED_PREFIX) ? undefined : groupFor(parseOwned(logId)?.[0]);
}

function parseOwned(logId: string): [owner: string, id: string] | undefined {
  if (!logId.startsWith('["')) return undefined;
  try {
    const [owner, id] = JSON.parse(logId) as [string, unknown];
    return typeof id === "string" && logIdOf(owner, id) === logId ? [owner, id] : undefined;
  } catch {
    return undefined;
  }
}
