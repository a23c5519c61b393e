// The AI SDK's UI message stream, which `useChat` speaks.

import type { ChatProtocol } from "../protocol.js";
import { toUiMessages } from "./history.js";
import { readRequest } from "./read.js";
import { UiWriter } from "./write.js";

export const aiSdk: ChatProtocol = {
  idField: "id",
  headers: { "x-vercel-ai-ui-message-stream": "v1" },
  terminator: "[DONE]",
  read: readRequest,
  show: (messages, _pending, expose) => ({ messages: toUiMessages(messages, expose) }),
  // The client rebuilds the message that has the reply's id, and keeps all others.
  turnsToRejoin: 1,
  rejoin: (send, _id, earlier) => new UiWriter(send, { questionId: earlier.at(-1)?.id }),
};
