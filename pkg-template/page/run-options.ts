// The options of the runs that a page starts, which `createChat`, `useAgent` and `chatTransport` all take.

import { isObject } from "../bridge/encode.js";
import { isStore } from "../bridge/store.js";
import { AgentError } from "../errors.js";
import type { Checked, IfNeeded } from "../types/deps.js";
import type { Accepted } from "../types/hooks.js";
import type { RunOptions } from "../types/options.js";
import type { Schema } from "../types/schemas.js";
import type { Store } from "../types/store.js";

/** A run's options with `Own`. `Needed` is known only for an agent from `withTypes`. */
export type PageOptions<Deps, Needed, Own> = unknown extends Needed
  ? PerRun<RunOptions<Deps, Schema, Accepted<Deps>["hooks"]>, Deps> & Own
  : Checked<PerRun<RunOptions<Needed>, Needed>, Needed> & Own & IfNeeded<Needed, GivenDeps<Needed>, unknown>;

/** The last parameter, which is required if the agent needs `deps`. */
export type OptionalPageOptions<Deps, Needed, Own> = unknown extends Needed
  ? [options?: PageOptions<Deps, Needed, Own> | undefined]
  : IfNeeded<
      Needed,
      [options: PageOptions<Deps, Needed, Own>],
      [options?: PageOptions<Deps, Needed, Own> | undefined]
    >;

type PerRun<Options, Deps> = Omit<Options, "context" | "signal"> & {
  /** Is asked for the `deps` of each run, in place of `deps`. */
  getDeps?: () => Deps;
};

type GivenDeps<Deps> = { deps: Deps } | { getDeps: () => Deps };

export type PageRunOptions = PerRun<RunOptions, unknown>;

export function checkOptions<Own>(options: unknown): PageRunOptions & Own {
  const given = options ?? {};
  if (!isObject(given)) throw new AgentError("invalid_config", "the options must be an object");
  if (given.store !== undefined && !isStore(given.store as Store)) {
    throw new AgentError("invalid_config", "store must be a Store, with load and append");
  }
  if (given.getDeps !== undefined && typeof given.getDeps !== "function") {
    throw new AgentError("invalid_config", "getDeps must be a function");
  }
  if (given.getDeps && given.deps !== undefined) {
    throw new AgentError("invalid_config", "pass either deps or getDeps, and not both");
  }
  return given as PageRunOptions & Own;
}

export function withDeps({ getDeps, ...options }: PageRunOptions): RunOptions {
  return getDeps ? { ...options, deps: getDeps() } : options;
}
