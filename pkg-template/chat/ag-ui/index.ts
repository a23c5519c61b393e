// AG-UI 1.0.

import type { ChatProtocol } from "../protocol.js";
import { toInterrupts, toMessages } from "./history.js";
import { readRequest } from "./read.js";

export const agUi: ChatProtocol = {
  idField: "threadId",
  headers: {},
  read: readRequest,
  show: (messages, pending, expose) => ({
    messages: messages.flatMap((message) => toMessages(message, expose)),
    interrupts: toInterrupts(pending),
  }),
};
