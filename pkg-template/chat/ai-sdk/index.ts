// The AI SDK's UI message stream, which `useChat` speaks.

import type { ChatProtocol } from "../protocol.js";
import { toUiMessages } from "./history.js";
import { readRequest } from "./read.js";

export const aiSdk: ChatProtocol = {
  idField: "id",
  headers: { "x-vercel-ai-ui-message-stream": "v1" },
  terminator: "[DONE]",
  read: readRequest,
  show: (messages, _pending, expose) => ({ messages: toUiMessages(messages, expose) }),
};
