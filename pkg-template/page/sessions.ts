// Gives all the chats on one stored conversation the same session, for as long as any of them is held.

import { AgentError } from "../errors.js";
import type { Store } from "../types/store.js";
import { Session } from "./session.js";
import type { ChatOptions } from "./types.js";

const byStore = new WeakMap<Store, Map<string, WeakRef<Session>>>();

export function sessionFor({ store, id = "default" }: ChatOptions): Session {
  if (typeof id !== "string" || id === "") {
    throw new AgentError("invalid_config", "id must be a string that is not empty");
  }
  if (!store) return new Session(store, id);

  const sessions = byStore.get(store) ?? new Map<string, WeakRef<Session>>();
  byStore.set(store, sessions);
  const known = sessions.get(id)?.deref();
  if (known) return known;

  for (const [key, reference] of sessions) {
    if (!reference.deref()) sessions.delete(key);
  }
  const session = new Session(store, id);
  sessions.set(id, new WeakRef(session));
  return session;
}
