// Chats of "agentfold/page", and other tabs for them, in one process.

import { createChat } from "agentfold/page";
import { within } from "./waiting.mjs";

/** A chat with a listener, until the test ends. `states` are those that the listener has seen. */
export function watchedChat(t, agent, options) {
  const chat = createChat(agent, options);
  const states = [];
  t.after(chat.subscribe(() => states.push(chat.getSnapshot())));

  /** Resolves with the first state that `isWanted`, from the current one on. */
  async function until(isWanted) {
    let unsubscribe;
    // The chat's own timer does not keep the process alive, and the one of `within` does.
    const found = new Promise((resolve) => {
      const check = () => isWanted(chat.getSnapshot()) && resolve(chat.getSnapshot());
      unsubscribe = chat.subscribe(check);
      check();
    });
    return within(found, isWanted).finally(unsubscribe);
  }

  return {
    ...chat,
    states,
    until,
    untilStatus: (wanted) => until(({ status }) => status === wanted),
    untilLine: (wanted) => until((state) => chatLines(state).includes(wanted)),
    lines: () => chatLines(chat.getSnapshot()),
    state: chat.getSnapshot,
  };
}

/** What a UI would show, a line for each text and each call. */
export function chatLines({ messages }) {
  return messages.flatMap(({ role, content, status, toolCalls }) => [
    ...(content ? [`${role}: ${content}${status ? ` (${status})` : ""}`] : []),
    ...toolCalls.map(
      ({ name, status, result }) => `${name} ${status}${status === "done" ? `: ${result}` : ""}`,
    ),
  ]);
}

/** The same data as another tab reaches it. After `die()` that tab writes nothing more, and its lock is free. */
export function otherTab(store) {
  const releases = [];
  let isDead = false;
  return {
    store: {
      ...store,
      append: async (...args) => !isDead && store.append(...args),
      async lock(id) {
        const release = await store.lock(id);
        releases.push(release);
        return release;
      },
    },
    die() {
      isDead = true;
      for (const release of releases) release?.();
    },
  };
}
