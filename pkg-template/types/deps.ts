// The checks of `deps` behind `withTypes`.
//
// TypeScript compares the parameters of a method in either direction, which is why a `Tool` or `Hooks` fits any
// agent. It compares those of a function in a property strictly, so these types restate the methods as properties.

import type { ToolRegistry } from "../tool.js";
import type { AgentHooks, StepChange } from "./hooks.js";
import type { Tool, ToolCallContext } from "./tools.js";

/**
 * Marks what cannot run without `Deps`. The member has no value. Exported types spell it out, since users'
 * declarations could not import this name.
 */
export type Needs<Deps> = { readonly "~needs"?: (deps: Deps) => void };

/** `Otherwise` applies if a run may leave `deps` out. */
export type IfNeeded<Deps, Then, Otherwise> = [undefined] extends [Deps] ? Otherwise : Then;

/** The last parameter of a run, which is required and has `deps` if the run needs them. */
export type OptionsWithDeps<Options, Deps> = IfNeeded<
  Deps,
  [options: Options & { deps: Deps }],
  [options?: (Options & { deps?: Deps }) | undefined]
>;

/** A tool that needs no more than `Deps`. */
export type ToolFor<Deps> = Omit<Tool, "execute" | "needsApproval"> & {
  execute?: (args: never, context: ToolCallContext<Deps>) => unknown;
  readonly needsApproval?: boolean | ((args: never, context: { deps: Deps }) => boolean | Promise<boolean>);
};

/** What the tools of a list or a registry need together. */
export type DepsOfAll<Tools> = (
  Tools extends readonly (infer Member)[]
    ? TakingDepsOf<Member>
    : Required<Tools>["~needs" & keyof Tools]
) extends (deps: infer Deps) => void
  ? Deps
  : unknown;

/** A union of functions, whose parameters TypeScript can join into one type. */
type TakingDepsOf<Member> = Member extends Tool<infer _Args, infer Deps> ? (deps: Deps) => void : never;

/** With `[]`, a list is read as a tuple, so that TypeScript does not take one of its members for another. */
type List<Member> = readonly Member[] | readonly [];

type ToolsFor<Deps> = List<ToolFor<Deps>> | (ToolRegistry & Needs<Deps>);

/** `Options` whose tools and hooks need no more than `Deps`. */
export type Checked<Options, Deps> = Omit<Options, "tools" | "hooks"> & {
  /** The tools that the model may call. */
  tools?: ToolsFor<Deps>;
  /** Functions that observe or change a run. The hooks in an array are called in order. */
  hooks?: HooksFor<Deps> | List<HooksFor<Deps>>;
};

/** Hooks that need no more than `Deps`. */
type HooksFor<Deps> = {
  [Name in keyof AgentHooks]?: (
    input: Parameters<Required<AgentHooks<Deps>>[Name]>[0],
  ) => Name extends "beforeStep"
    ? StepChangeFor<Deps> | Promise<StepChangeFor<Deps>>
    : ReturnType<Required<AgentHooks>[Name]>;
};

// biome-ignore lint/suspicious/noConfusingVoidType: a hook that only observes returns nothing
type StepChangeFor<Deps> = (Omit<StepChange, "tools"> & { tools?: ToolsFor<Deps> }) | void;
