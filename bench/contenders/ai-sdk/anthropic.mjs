import { createAnthropic } from "@ai-sdk/anthropic";
import { API_KEY, MODEL } from "../settings.mjs";
import { createWith } from "./agent.mjs";

export function create({ baseURL, ...options }) {
  const provider = createAnthropic({ baseURL, apiKey: API_KEY });
  return createWith(provider(MODEL), options);
}
