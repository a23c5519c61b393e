// The two times at which a definition can be wrong. Each message starts with the path of the fault.

import { type Check, listOf } from "../../checks.js";
import { AgentError } from "../../errors.js";
import { cut } from "../../surrogates.js";

const LONGEST_QUOTE = 80;

/** For a fault that shows before anything runs. */
export function refuse(path: string, problem: string): never {
  throw new AgentError("invalid_config", `${path} ${problem}`);
}

export function atLeastOne<Value>(what: string, check: Check<Value>): Check<Value[]> {
  return (value, path) => {
    const list = listOf(check)(value, path);
    return list.length > 0 ? list : refuse(path, `needs at least one ${what}`);
  };
}

/** For data that does not fit. The core knows the code, and fails the run with `invalid_input`. */
export function failOnData(path: string, problem: string): never {
  throw Object.assign(new Error(`${path} ${problem}`), { code: "$unfitData" });
}

export function quote(value: unknown): string {
  return cut(JSON.stringify(value), LONGEST_QUOTE);
}

/** The messages of an agent's options start with the option's name. */
export function placingErrors<Result>(path: string, make: () => Result): Result {
  try {
    return make();
  } catch (error) {
    throw error instanceof AgentError ? new AgentError(error.code, `${path}.${error.message}`) : error;
  }
}
