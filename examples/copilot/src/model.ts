import type { ModelChoice } from "agentfold";
import { scriptedModel } from "./scripted-model";

// Put a real model here. Visitors can read a key that is in the page, so go through a proxy that adds it:
//
//   export const model: ModelChoice = { protocol: "anthropic", model: "claude-sonnet-5-6", baseURL: "/llm/v1" };
export const model: ModelChoice = scriptedModel;
