import { extrasOf } from "../bridge/store-extras.js";
import { AgentError } from "../errors.js";
import type { Store } from "../types/store.js";
import { deleteConversation } from "./deletion.js";
import { groupFor, groupOf, logIdOf } from "./log-ids.js";
import { type ConversationPage, type ListOptions, listPage } from "./pages.js";
import { scannedIndex } from "./scanned-index.js";
import { checkTitle } from "./title.js";

/** What `conversations` returns. */
export interface Conversations {
  /** Returns one page of the conversations, newest first. Throws `invalid_input` for a bad limit or cursor. */
  list(options?: ListOptions): Promise<ConversationPage>;
  /**
   * Sets a title of 1 to 200 characters, and leaves the order of the list as it is. Returns `false` if there is
   * no such conversation.
   */
  rename(id: string, title: string): Promise<boolean>;
  /** Deletes a conversation with its title. A run that is still live fails when it next writes. */
  delete(id: string): Promise<void>;
}

/**
 * Lists, renames and deletes the conversations in a store. With an `owner`, these are the conversations that an
 * endpoint keeps for that owner. Without one, they are those that you opened by a plain id.
 */
export function conversations(store: Store, owner?: string): Conversations {
  const methods = [store?.load, store?.append, store?.delete, store?.list];
  if (methods.some((method) => typeof method !== "function")) {
    throw new AgentError("invalid_config", "store must be a Store, with load, append, delete and list");
  }
  if (owner !== undefined && (typeof owner !== "string" || owner === "")) {
    throw new AgentError("invalid_input", "owner must be a string, and not empty");
  }
  const index = extrasOf(store)?.index ?? scannedIndex(store);
  const group = groupFor(owner);

  function checkedLogId(id: string): string {
    if (typeof id !== "string") throw new AgentError("invalid_input", "a conversation's id must be a string");
    const logId = logIdOf(owner, id);
    if (groupOf(logId) === group) return logId;
    throw new AgentError("invalid_input", "this id is reserved, or is that of an owner's conversation");
  }

  return {
    list: (options) => listPage(options, (after, limit) => index.list(group, after, limit)),
    rename: async (id, title) => index.rename(checkedLogId(id), checkTitle(title)),
    delete: async (id) => deleteConversation(store, checkedLogId(id)),
  };
}
