export { type ConversationObjectOptions, conversationObject } from "./object.js";
export { type RouteOptions, routeToConversations } from "./route.js";
