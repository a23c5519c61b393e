export type { Handler } from "../http/handler.js";
export { type ConversationStub, conversation, type ScheduleOptions } from "./conversation.js";
export { type ConversationClass, type ConversationObjectOptions, conversationObject } from "./object.js";
export { type RouteOptions, routeToConversations } from "./route.js";
export { type WorkersAIOptions, workersAI } from "./workers-ai/model.js";
