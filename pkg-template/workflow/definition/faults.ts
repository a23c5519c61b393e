// The two times at which a definition can be wrong. Each message starts with the path of the fault.

import { AgentError } from "../../errors.js";
import { outsidePair } from "../../surrogates.js";

const LONGEST_QUOTE = 80;

/** For a fault that shows before anything runs. */
export function refuse(path: string, problem: string): never {
  throw new AgentError("invalid_config", `${path} ${problem}`);
}

/** For data that does not fit. The core knows the code, and fails the run with `invalid_input`. */
export function failOnData(path: string, problem: string): never {
  throw Object.assign(new Error(`${path} ${problem}`), { code: "$unfitData" });
}

export function quote(value: unknown): string {
  const json = JSON.stringify(value);
  return json.length > LONGEST_QUOTE ? `${json.slice(0, outsidePair(json, LONGEST_QUOTE))}…` : json;
}

/** The messages of an agent's options start with the option's name. */
export function placingErrors<Result>(path: string, make: () => Result): Result {
  try {
    return make();
  } catch (error) {
    throw error instanceof AgentError ? new AgentError(error.code, `${path}.${error.message}`) : error;
  }
}
