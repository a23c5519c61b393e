export type { Expose } from "../chat/expose.js";
export type { Authorize, Caller } from "./gate.js";
export { createHandler, type Handler, type HandlerOptions } from "./handler.js";
export type { ChatProtocolName, FromEnv } from "./options.js";
