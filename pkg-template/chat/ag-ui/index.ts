// AG-UI 1.0.

import type { Fields } from "../../bridge/encode.js";
import type { ChatProtocol } from "../protocol.js";
import { toInterrupts, toMessages } from "./history.js";
import { readRequest } from "./read.js";
import { EventWriter } from "./write.js";

export const agUi: ChatProtocol = {
  idField: "threadId",
  headers: {},
  read: readRequest,
  show: (messages, pending, expose) => ({
    messages: toMessages(messages, expose),
    interrupts: toInterrupts(pending),
  }),
  // The client may have the reply's stored steps under other ids, and only a snapshot takes those away.
  turnsToRejoin: Number.POSITIVE_INFINITY,
  rejoin(send, threadId, earlier, expose) {
    const all = toMessages(earlier, expose) as Fields[];
    const messages = all.filter(({ role }) => role !== "activity");
    const writer = new EventWriter(
      send,
      { threadId, runId: crypto.randomUUID() },
      messages,
      earlier.at(-1)?.id,
    );
    send({ type: "MESSAGES_SNAPSHOT", messages });
    return writer;
  },
};
