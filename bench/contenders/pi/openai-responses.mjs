import { streamSimple } from "@earendil-works/pi-ai/api/openai-responses";
import { createWith } from "./agent.mjs";

export function create(options) {
  return createWith("openai-responses", streamSimple, options);
}
