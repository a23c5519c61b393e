// A project that emits declarations can export these only if the package lets it name their types.

import { Agent, userMessage } from "agentfold";
import { chatTransport } from "agentfold/ai-sdk";
import { conversationObject, routeToConversations } from "agentfold/cloudflare";

declare const routeOptions: Parameters<typeof routeToConversations>[0];

export const agent = new Agent({ model: "large" });
export const message = userMessage("Hello");
export const transport = chatTransport(agent);
export const Conversation = conversationObject({ agent });
export const handler = routeToConversations(routeOptions);
