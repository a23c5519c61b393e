import { streamSimple } from "@earendil-works/pi-ai/api/openai-completions";
import { createWith } from "./agent.mjs";

export function create(options) {
  return createWith("openai-completions", streamSimple, options);
}
