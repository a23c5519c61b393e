import type { AgentContext } from "../../context.js";
import { AgentError } from "../../errors.js";
import { pause } from "../../pause.js";
import { wasDeleted } from "../../stores/deletion.js";
import type { Message } from "../../types/messages.js";
import type { StoredHistory } from "./history.js";
import { sizeOf } from "./reservation.js";

const ATTEMPTS = 20;
const PAUSE_MS = 50;

/** Stores the past that `seed` gives, if the store has never had this conversation. */
export async function seedIfNew(history: StoredHistory, seed: () => unknown): Promise<void> {
  const isNew = async () =>
    (await history.refresh()) === 0 && !(await wasDeleted(history.store, history.logId));
  if (!(await isNew())) return;
  const messages = await seed();
  if (messages == null) return;

  // Another request may be storing the same, or may have deleted the conversation meanwhile.
  for (let attempt = 1; await isNew(); attempt++) {
    const { context, close } = await history.load({ extent: "whole", inputSize: sizeOf(messages) });
    try {
      addSeed(context, messages);
      await context.save();
      break;
    } catch (error) {
      if ((error as AgentError).code !== "context_busy" || attempt === ATTEMPTS) throw error;
      await pause(PAUSE_MS);
    } finally {
      close();
    }
  }
  await history.refresh();
}

/** What is wrong with the messages is the server's fault, and their text is not for the client. */
function addSeed(context: AgentContext, messages: unknown): void {
  try {
    if (!Array.isArray(messages)) throw new Error("it is no array");
    for (const message of messages as Message[]) context.add(message);
  } catch (cause) {
    throw new AgentError("invalid_config", `seed must give messages: ${(cause as Error).message}`, { cause });
  }
}
