import { streamSimple } from "@earendil-works/pi-ai/api/google-generative-ai";
import { createWith } from "./agent.mjs";

export function create(options) {
  return createWith("google-generative-ai", streamSimple, options);
}
