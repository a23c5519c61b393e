// Describes a caller's decisions and results to the core.

import { AgentError } from "../errors.js";
import type { Answers } from "../types/options.js";
import { encode, isObject } from "./encode.js";
import { encodeResult } from "./results.js";

/** Parts a resumed run's options into the answers, as the JSON member `resume`, and the rest. */
export function splitAnswers(options: object): { settings: object; start: string } {
  const { decisions, results = {}, ...settings } = options as Answers;
  if (!isObject(results)) throw new AgentError("invalid_input", "results must be an object, by pending id");
  const members = Object.entries(results).map(
    ([id, result]) => `${JSON.stringify(id)}:${encodeAnswer(result)}`,
  );
  const decided = encode(decisions, "invalid_input", undefined, "decisions");
  return { settings, start: `"resume":{"decisions":${decided},"results":{${members.join(",")}}}` };
}

/** An `Error` is to a supplied result what a throw is to `execute`. */
function encodeAnswer(result: unknown): string {
  if (!(result instanceof Error)) return encodeResult(result);
  return JSON.stringify({ value: result.message || result.name, isError: true });
}
