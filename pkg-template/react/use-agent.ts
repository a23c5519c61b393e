"use client";

import { useInsertionEffect, useMemo, useRef, useState, useSyncExternalStore } from "react";
import { AgentError } from "../errors.js";
import { actionsOn } from "../page/actions.js";
import { type AgentSource, checkSetup } from "../page/create-chat.js";
import type { OptionalPageOptions } from "../page/run-options.js";
import type { Session } from "../page/session.js";
import { sessionFor } from "../page/sessions.js";
import type { ChatSetup } from "../page/task.js";
import type { ChatActions, ChatOptions, ChatState } from "../page/types.js";
import type { Store } from "../types/store.js";

/** No app changes its store in this many renders in a row on purpose. */
const MAX_STORE_CHANGES = 10;

/**
 * Runs an agent in the page, and returns the state and the actions of its chat. Each run uses the agent and the options
 * of the latest render. Create the `store` once, outside your component.
 */
export function useAgent<Deps = unknown, Needed = unknown>(
  agent: AgentSource<Deps, Needed>,
  ...[options]: NoInfer<OptionalPageOptions<Deps, Needed, ChatOptions>>
): ChatState & ChatActions {
  const setup = checkSetup(agent, options);
  useStoreCheck(setup.options.store);
  const binding = useBinding(setup);
  const state = useSyncExternalStore(binding.subscribe, binding.getSnapshot, binding.getServerSnapshot);
  return useMemo(() => ({ ...state, ...binding.actions }), [state, binding]);
}

/** Each conversation has its own, so that what is queued on one never runs with the `deps` of the next. */
function useBinding(setup: ChatSetup) {
  const { store, id } = setup.options;
  const [unstored] = useState(() => new Map<string | undefined, Session>());
  // biome-ignore lint/correctness/useExhaustiveDependencies: the effect below keeps the setup up to date
  const binding = useMemo(() => {
    const session = (store ? undefined : unstored.get(id)) ?? sessionFor({ store, id });
    if (!store) unstored.set(id, session);
    return bind(session, setup);
  }, [store, id]);
  // It runs before the effects of children, which may start a run.
  useInsertionEffect(() => {
    binding.latest.setup = setup;
  });
  return binding;
}

function bind(session: Session, setup: ChatSetup) {
  const latest = { setup };
  return {
    latest,
    actions: actionsOn(session, () => latest.setup),
    subscribe: (listener: () => void) => session.subscribe(listener),
    getSnapshot: () => session.state,
    getServerSnapshot: () => session.initialState,
  };
}

/** A store that is made during rendering would load, render and be made again for ever. */
function useStoreCheck(store: Store | undefined): void {
  const seen = useRef({ store, changes: 0 });
  useInsertionEffect(() => {
    seen.current = { store, changes: store === seen.current.store ? 0 : seen.current.changes + 1 };
  });
  if (seen.current.changes >= MAX_STORE_CHANGES) {
    const message =
      "useAgent got a new store at every render. Create the store once, outside your component.";
    throw new AgentError("invalid_config", message);
  }
}
