import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { API_KEY, MODEL } from "../settings.mjs";
import { createWith } from "./agent.mjs";

export function create({ baseURL, ...options }) {
  const provider = createOpenAICompatible({ baseURL, apiKey: API_KEY, name: "mock", includeUsage: true });
  return createWith(provider(MODEL), options);
}
