import type { ToolRegistry } from "../tool.js";
import type { ToolFor } from "./deps.js";
import type { Infer, InferArgs, Schema } from "./schemas.js";
import type { Tool, ToolCallContext } from "./tools.js";

/** A tool from `withTypes`. `Returned` is what its `execute` returns, such as a promise or a generator. */
export interface TypedTool<Args = unknown, Deps = unknown, Returned = unknown> extends Tool<Args, Deps> {
  // Without `readonly`, TypeScript would reduce a list of this and a plain tool to plain tools, and lose the deps.
  /** The function that you wrote. Calling it yourself skips the schemas, the hooks and any approval. */
  readonly execute: (args: Args, context: ToolCallContext<Deps>) => Returned;
}

/** The `tool` function that `withTypes` returns. A tool without `execute` is a plain `Tool`. */
export type TypedToolFunction<Deps = unknown> = <
  const Parameters extends Schema,
  const Output extends Schema | undefined = undefined,
  Returned extends Giving<InferInput<Output>> = never,
>(
  definition: Omit<Tool, "parameters" | "output" | "execute" | "needsApproval"> & {
    /** The schema of the arguments. */
    parameters: Parameters;
    /** A schema for the result. `execute` must return a value that the schema accepts. */
    output?: Output;
    /** Pauses the run until you approve or deny the call. Pass a function to decide for each call. */
    needsApproval?:
      | boolean
      | ((args: InferArgs<Parameters>, context: { deps: Deps }) => boolean | Promise<boolean>);
    /**
     * Runs the tool, and returns the result for the model. In an `async *execute`, each yielded value is progress.
     * If you leave it out, the run pauses until you pass the result to `resume`.
     */
    execute?: Execute<InferArgs<Parameters>, Deps, Output, Returned>;
  },
) => [Returned] extends [never]
  ? Tool<InferArgs<Parameters>, Deps>
  : TypedTool<InferArgs<Parameters>, Deps, Returned>;

/** A `ToolRegistry` from `withTypes`, which takes only tools that need no more than `Deps`. */
export interface TypedToolRegistry<Deps = unknown> extends ToolRegistry {
  /** Exists only for type checking. It has no value. */
  readonly "~needs"?: (deps: Deps) => void;
  /** Adds a tool. Each name can be registered once. */
  register(tool: ToolFor<Deps>): this;
  /** Returns the tool with this name. Throws `invalid_input` if there is none. */
  get(name: string): Tool<unknown, Deps>;
}

/**
 * The result of a tool's `execute`, as in `ToolResult<typeof weather>`. A promise is awaited. The result of a
 * generator is what it returns, or else what it yields.
 */
export type ToolResult<Defined extends Tool> = Defined extends {
  execute(...parameters: never): infer Returned;
}
  ? ResultOf<Awaited<Returned>>
  : unknown;

type ResultOf<Returned> =
  Returned extends AnyGenerator<infer Yielded, infer Last> ? OrElse<Last, Yielded> : Returned;

// biome-ignore lint/suspicious/noConfusingVoidType: it is what a generator without `return` returns
type OrElse<Last, Yielded> = Last extends undefined | void ? Yielded : Last;

type AnyGenerator<Yielded, Last> = AsyncGenerator<Yielded, Last, never> | Generator<Yielded, Last, never>;

type Execute<Args, Deps, Output, Returned> = [Output] extends [Schema]
  ? (args: Args, context: ToolCallContext<Deps>) => Returned | Hint<InferInput<Output>>
  : (args: Args, context: ToolCallContext<Deps>) => Returned;

/**
 * Keeps a returned `"small"` from being widened to `string`. Its extra member makes it equal to no returned type,
 * which would be left out of `Returned`.
 */
type Hint<Result> = GivingOnly<Result> & { "~hint"?: never };

/** The ways in which `execute` can give `Result`. */
type Giving<Result> = GivingOnly<Result> | AnyGenerator<unknown, Result>;

// biome-ignore lint/suspicious/noConfusingVoidType: it is what a generator without `return` returns
type GivingOnly<Result> = Result | PromiseLike<Result> | AnyGenerator<Result, Result | void>;

/** What a schema takes, before its defaults and transforms. */
type InferInput<S> = S extends { readonly "~standard": { readonly types?: infer Types } }
  ? NonNullable<Types> extends { readonly input: infer Input }
    ? Input
    : unknown
  : Infer<S>;
