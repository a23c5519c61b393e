export { fromOpenAIMessages } from "./from-messages.js";
export { toOpenAIMessages } from "./to-messages.js";
export type { OpenAIMessage } from "./types.js";
