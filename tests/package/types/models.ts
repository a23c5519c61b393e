import {
  Agent,
  type ChatRequest,
  type ModelAdapter,
  type ModelConfig,
  type ReasoningEffort,
  type ReasoningLevel,
} from "agentfold";
import { expectType } from "./expect-type.js";

const model: ModelConfig = {
  protocol: "anthropic",
  model: "claude",
  headers: async () => ({ authorization: "Bearer token" }),
  cache: { ttl: "1h" },
  compat: { profile: "mistral", temperature: "withoutReasoning", reasoningLevels: ["low", "max"] },
};
new Agent({ model, reasoning: "xhigh", topP: 0.5, stopSequences: ["END"], seed: 7 });

// An adapter that knows the four common levels still compiles.
const BUDGETS: Record<ReasoningEffort, number> = { none: 0, low: 1, medium: 2, high: 3 };
export const common: ModelAdapter = {
  chat: async ({ reasoning = "none" }) => ({ content: String(BUDGETS[reasoning]) }),
};

export const complete: ModelAdapter = {
  async chat({ reasoning }: ChatRequest<ReasoningLevel>) {
    expectType(reasoning).toBe<ReasoningLevel | undefined>();
    return {};
  },
};
