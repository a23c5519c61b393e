export { type AgentTransport, chatTransport } from "./chat-transport.js";
export { fromLanguageModel } from "./language-model.js";
