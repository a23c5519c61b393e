export type { Expose } from "../chat/expose.js";
export type { Authorize, Caller } from "./gate.js";
export {
  type ChatHandler,
  createHandler,
  type Handler,
  type HandlerOptions,
  type SendOptions,
} from "./handler.js";
export type { ChatProtocolName, FromEnv, OwnerOptions, Seed } from "./options.js";
