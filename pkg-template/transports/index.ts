export { type PollingOptions, polling } from "./polling.js";
export { type WebSocketOptions, webSocket } from "./web-socket.js";
