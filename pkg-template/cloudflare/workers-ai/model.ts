import { isObject } from "../../bridge/encode.js";
import { AgentError } from "../../errors.js";
import type { ModelConfig, ModelTraits } from "../../types/models.js";
import { type AiBinding, fetchThrough } from "./fetch.js";

/** A model's usual options, and the AI Gateway to go through. */
export interface WorkersAIOptions
  extends Omit<ModelTraits, "providerTools">,
    Pick<ModelConfig, "body" | "compat" | "headers" | "stream"> {
  /** The binding's `gateway` option, such as `{ id: "my-gateway", skipCache: true }`. */
  gateway?: { id: string; [option: string]: unknown };
}

/**
 * Returns a model that runs on Workers AI, through the binding `env.AI`. It needs no key. `model` is a text
 * generation model or an embedding model, such as `@cf/meta/llama-3.3-70b-instruct-fp8-fast`.
 */
export function workersAI(
  binding: { run(model: never, inputs: never): Promise<unknown> },
  model: string,
  options: WorkersAIOptions = {},
): ModelConfig {
  if (typeof binding?.run !== "function") {
    throw misconfigured('the first argument must be env.AI. Add "ai": { "binding": "AI" } to wrangler.jsonc');
  }
  if (!isObject(options as unknown)) throw misconfigured("options must be an object");
  const { gateway, compat, ...others } = options;
  if (gateway != null && typeof gateway.id !== "string") {
    throw misconfigured('gateway must be an object with an id, such as { id: "my-gateway" }');
  }
  return {
    ...others,
    protocol: "openai-compat",
    model,
    // Nothing is sent to this address, and no such host can exist.
    baseURL: "https://workers-ai.invalid/v1",
    // Without a key, each `fetch` would count as an account of its own, and requests would not share `limits`.
    apiKey: "none",
    compat: { profile: "workers-ai", streamUsage: false, outputWithTools: false, ...compat },
    fetch: fetchThrough(binding as AiBinding, gateway ?? undefined),
  };
}

function misconfigured(message: string): AgentError {
  return new AgentError("invalid_config", `workersAI: ${message}`);
}
