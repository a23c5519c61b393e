// Describes agents and workflows as the children of another run.

import type { Tool } from "../tool.js";
import type { Run } from "../types/events.js";
import { encode } from "./encode.js";
import type { Handler } from "./handler.js";

export interface AsToolOptions {
  name: string;
  description: string;
}

interface Runnable {
  run(input: string, options: { signal: AbortSignal; deps: never }): Run;
  /** What the core reads it from. */
  $spec(): object;
}

/** By `execute`, so that a copy of the tool with a `scope` or a `timeoutMs` added is still known. */
const children = new WeakMap<object, Runnable>();

export function childTool(child: Runnable, options: AsToolOptions): Tool<{ input: string }> {
  // Only for a caller that runs the tool by hand. In a run, the core runs the child itself.
  const execute: Tool<{ input: string }>["execute"] = async ({ input }, context) => {
    const { text, output } = await child.run(input, { signal: context?.signal, deps: context?.deps as never })
      .result;
    return output ?? text;
  };
  children.set(execute, child);
  const parameters = { type: "object", properties: { input: { type: "string" } }, required: ["input"] };
  return Object.freeze({ ...options, parameters, execute });
}

/** What replaces `execute` in the spec of a tool that `childTool` made. */
export function childSpec(tool: Tool): { execute: Handler<null>; $isChild: true } | undefined {
  const child = children.get(tool.execute as object);
  if (child)
    return { execute: (_, { table }) => encode(child.$spec(), "invalid_config", table), $isChild: true };
}
