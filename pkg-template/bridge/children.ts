// Describes agents and workflows as the children of another run.

import { AgentError } from "../errors.js";
import type { Run } from "../types/events.js";
import type { Tool } from "../types/tools.js";
import { encode } from "./encode.js";
import type { Extensions } from "./extensions.js";
import type { Describe } from "./table.js";

export interface AsToolOptions extends Pick<Tool, "scope" | "allowScopes" | "ifNotCleared"> {
  name: string;
  description: string;
}

interface Runnable {
  run(input: string, options: { signal?: AbortSignal; deps: never; scope: string[] } & Extensions): Run;
  /** What the core reads it from. */
  $spec(): object;
}

/** By `execute`, so that a copy of the tool with a `scope` or a `timeoutMs` added is still known. */
const children = new WeakMap<object, Runnable>();

export function childTool(child: Runnable, options: AsToolOptions): Tool<{ input: string }> {
  // For a caller that wraps the tool, or runs it by hand. Otherwise the core runs the child itself.
  const execute: Tool<{ input: string }>["execute"] = async ({ input }, context) => {
    const { signal, deps, scopes = [], conversationId } = context ?? {};
    const run = child.run(input, {
      signal,
      deps: deps as never,
      scope: scopes,
      $conversationId: conversationId,
    });
    // The caller may hand the answer to anyone, so nothing that needs another label comes back, nor a failure's text.
    const result = await run.result.catch((cause) => {
      throw new AgentError(cause.code, `${options.name} failed with ${cause.code}`, { cause });
    });
    if (result.context.scopes.some((label) => !scopes.includes(label))) {
      throw new AgentError("scope_violation", `${options.name}'s answer has labels that its call lacks`);
    }
    if (result.blocked) throw new Error(`The input to ${options.name} was blocked. ${result.text}`);
    if (result.status !== "completed")
      throw new Error(`${options.name} stopped without an answer: ${result.status}`);
    return result.output ?? result.text;
  };
  children.set(execute, child);
  const parameters = { type: "object", properties: { input: { type: "string" } }, required: ["input"] };
  return Object.freeze({ ...options, parameters, execute });
}

/** For a tool that `childTool` made, the function that gives the core its agent or workflow. */
export function describeChild(tool: Tool): Describe | undefined {
  const child = children.get(tool.execute as object);
  return child && ((table) => encode(child.$spec(), "invalid_config", table));
}
