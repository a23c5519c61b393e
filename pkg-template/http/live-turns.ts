// The turns that are under way in this process, so that another request can stop or watch them.

import type { Turn } from "../chat/turn.js";
import type { AgentContext } from "../context.js";
import type { Store } from "../types/store.js";

export interface StartedTurn extends Turn {
  context: AgentContext;
  /** The head before the run wrote anything. */
  startHead: string;
}

/** It counts from before its run is made until all that follows that run is stored. */
export interface LiveTurn {
  readonly store: Store | undefined;
  readonly stopper: AbortController;
  /** Resolves once the run holds its conversation, or else with `undefined` when the turn ends. */
  readonly started: Promise<StartedTurn | undefined>;
  readonly ended: Promise<void>;
  start(turn: StartedTurn): void;
  end(): void;
}

export class LiveTurns {
  /** Of requests that meet, all but one are about to be refused. */
  readonly #byKey = new Map<string, Set<LiveTurn>>();
  readonly #isShared: boolean;

  /** Unless `isShared`, a request is shown no turn of another, as a plain Worker may not touch it. */
  constructor(isShared: boolean) {
    this.#isShared = isShared;
  }

  of(key: string): LiveTurn[] {
    return [...(this.#byKey.get(key) ?? [])];
  }

  add(key: string, store?: Store): LiveTurn {
    const [started, ended] = [deferred<StartedTurn | undefined>(), deferred<void>()];
    const turns = this.#byKey.get(key) ?? new Set();
    const turn: LiveTurn = {
      store,
      stopper: new AbortController(),
      started: started.promise,
      ended: ended.promise,
      start: started.resolve,
      end: () => {
        if (turns.delete(turn) && turns.size === 0) this.#byKey.delete(key);
        started.resolve(undefined);
        ended.resolve();
      },
    };
    if (this.#isShared) this.#byKey.set(key, turns.add(turn));
    return turn;
  }
}

/** Resolves once they have ended. */
export async function stopTurns(turns: LiveTurn[]): Promise<void> {
  for (const { stopper } of turns) stopper.abort();
  await Promise.all(turns.map(({ ended }) => ended));
}

/** One handler can serve several stores, in which one key names different conversations. An entry's id is in one. */
export function hasEntry({ context }: StartedTurn, entryId: string): boolean {
  return context.$held().peek((held) => held.hasEntry(entryId)) ?? false;
}

export function deferred<Value>(): { promise: Promise<Value>; resolve(value: Value): void } {
  let resolve = (_value: Value) => {};
  const promise = new Promise<Value>((settle) => {
    resolve = settle;
  });
  return { promise, resolve };
}
