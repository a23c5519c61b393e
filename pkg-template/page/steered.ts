// The messages that were steered just before a pause. They are saved, but no transcript has them until the next step.

import { readTranscript, type Transcript } from "../chat/transcript.js";
import type { AgentContext } from "../context.js";
import { userChatMessage } from "./messages.js";
import type { ChatMessage } from "./types.js";

export function readSteered(context: AgentContext, transcript: Transcript): ChatMessage[] {
  const { messages, pending, isUnfinished } = transcript;
  const last = messages.at(-1);
  const isWithinStep = last?.role === "assistant" && last.calls.length > 0;
  if (!isWithinStep || (pending.length === 0 && !isUnfinished)) return [];

  const copy = context.fork();
  try {
    // Any message ends the run, which adds what was steered. A transcript leaves out one of this role.
    copy.add({ role: "system", content: "End" });
    const added = readTranscript(copy).messages.slice(messages.length);
    return added
      .filter((message) => message.role === "user")
      .map(({ content }, index) => ({
        ...userChatMessage(`${last.id}-steered-${index}`, content),
        status: "queued",
        isSaved: true,
      }));
  } finally {
    copy.$held().dispose();
  }
}
