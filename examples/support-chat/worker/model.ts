import type { ModelChoice } from "agentfold";
import type { Env } from "./env";
import { scriptedModel } from "./scripted-model";

// Put a real model here. The daily cap needs its price, in dollars for a million tokens:
//
//   const price = { input: 3, output: 15 };
//   return { protocol: "anthropic", model: "claude-sonnet-5-6", apiKey: _env.ANTHROPIC_API_KEY, price };
export function chooseModel(_env: Env): ModelChoice {
  return scriptedModel;
}
