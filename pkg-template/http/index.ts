export type { Authorize, Caller, ChatProtocolName, FromEnv } from "./gate.js";
export { createHandler, type Handler, type HandlerOptions } from "./handler.js";
