import { isObject } from "../../bridge/encode.js";
import { AgentError } from "../../errors.js";
import { VERSIONS, type Version } from "./specification.js";

/** What `fromLanguageModel` and `fromEmbeddingModel` both ask of their arguments. */
export function checkVersionAndOptions(
  version: Version,
  options: unknown,
  refusal: (problem: string) => AgentError,
): asserts options is Record<string, unknown> {
  if (!VERSIONS.includes(version)) {
    throw refusal(`the model has specification ${version}, not one of ${VERSIONS.join(", ")}`);
  }
  if (!isObject(options)) throw refusal("callOptions must be an object");
}

export function misconfigured(problem: string): AgentError {
  return new AgentError("invalid_config", `fromLanguageModel: ${problem}`);
}
