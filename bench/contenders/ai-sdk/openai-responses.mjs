import { createOpenAI } from "@ai-sdk/openai";
import { API_KEY, MODEL } from "../settings.mjs";
import { createWith } from "./agent.mjs";

export function create({ baseURL, ...options }) {
  const provider = createOpenAI({ baseURL, apiKey: API_KEY });
  return createWith(provider.responses(MODEL), options);
}
