// Reads the result of a script's call, which is stored as the text that the model is given.

interface ScriptOutcome {
  value: unknown;
  logs: string[];
}

interface ScriptFailure {
  message: string;
  /** Counts from 1. A script that passed a limit has none. */
  line?: number;
  logs: string[];
}

export const CALLS_START = "\nIts calls, in order";
const LOGS_START = "\nLogs:\n";

/** Gives nothing for an error, or for a result that was shortened. */
export function readOutcome(text: string): ScriptOutcome | undefined {
  try {
    const { value, logs } = JSON.parse(text);
    return Array.isArray(logs) ? { value, logs } : undefined;
  } catch {
    return undefined;
  }
}

export function readFailure(text: string): ScriptFailure {
  // The page lists the calls itself.
  const [own = ""] = text.split(CALLS_START);
  const [message = "", ...logs] = own.split(LOGS_START);
  const line = message.match(/^On line (\d+): /m)?.[1];
  return { message, line: line ? Number(line) : undefined, logs };
}
