import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { API_KEY, MODEL } from "../settings.mjs";
import { createWith } from "./agent.mjs";

export function create({ baseURL, ...options }) {
  const provider = createGoogleGenerativeAI({ baseURL, apiKey: API_KEY });
  return createWith(provider(MODEL), options);
}
