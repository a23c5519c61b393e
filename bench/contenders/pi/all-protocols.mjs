// For the size of a program that can speak all four protocols, as agentfold always can.

export * as anthropic from "./anthropic.mjs";
export * as gemini from "./gemini.mjs";
export * as openaiCompat from "./openai-compat.mjs";
export * as openaiResponses from "./openai-responses.mjs";
