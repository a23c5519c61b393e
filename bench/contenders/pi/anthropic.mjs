import { streamSimple } from "@earendil-works/pi-ai/api/anthropic-messages";
import { createWith } from "./agent.mjs";

export function create(options) {
  return createWith("anthropic-messages", streamSimple, options);
}
