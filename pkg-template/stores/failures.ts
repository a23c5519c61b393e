import { AgentError } from "../errors.js";

/** Runs `work`, and reports whatever the platform throws as a `store` error that says what was tried. */
export async function attempt<Result>(action: string, work: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (cause) {
    if (cause instanceof AgentError) throw cause;
    // Chromium's `QuotaExceededError` has only its name.
    const reason = cause instanceof Error ? cause.message || cause.name : String(cause);
    throw new AgentError("store", `Could not ${action}: ${reason}`, { cause });
  }
}

export function damaged(what: string, how: string): AgentError {
  return new AgentError("store", `${what} is damaged: ${how}. It was left as it is.`);
}

export function newerLayout(what: string): AgentError {
  return new AgentError("store", `${what} was written by a newer release of agentfold. Upgrade to open it.`);
}

export function damagedLog(id: string, how: string): AgentError {
  return damaged(`The log ${JSON.stringify(id)}`, how);
}

/** For a store that keeps each record as a JSON string. */
export function decodeRecord(json: string, id: string, position: number): string {
  try {
    return JSON.parse(json) as string;
  } catch {
    throw damagedLog(id, `record ${position} is missing or incomplete`);
  }
}

export function deletedMeanwhile(id: string): AgentError {
  return new AgentError("store", `The log ${JSON.stringify(id)} was deleted while it was being read.`);
}

/** For a `catch` in a backfill, where one log that is damaged or gone must not keep the others from being listed. */
export function skipUnreadableLog(error: unknown): undefined {
  if (error instanceof AgentError) return undefined;
  throw error;
}
