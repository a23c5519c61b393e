// What a hook returns in place of a change is ignored, unless it looks like a guard that would guard nothing.

import { isObject } from "./encode.js";
import { stringify } from "./stringify.js";

export interface StrayValue {
  returned: unknown;
  wasPromised: boolean;
  hook: object;
  /** The hook's input, as it was before the hook could change it. */
  inputJson: string;
}

const ROLES: unknown[] = ["system", "user", "assistant", "tool"];

const warnedHooks = new WeakSet<object>();

export function refuseBareMessages({ returned, wasPromised, hook, inputJson }: StrayValue): void {
  if (!Array.isArray(returned) || (returned.length > 0 && !returned.some(isMessage))) return;
  // A hook that logs its input may give it back, or the rows that it was stored in.
  if (whatIsSaid(returned) === whatIsSaid(JSON.parse(inputJson).messages)) return;
  // `Promise.all` and database clients give this too.
  if (returned.length === 0 && wasPromised) {
    warnOnce(
      hook,
      "beforeRun returned an empty array, and the input is sent. To change it, return { messages }.",
    );
    return;
  }
  throw new TypeError("it returned an array, which would change nothing: return { messages }");
}

/** It cannot be an error, since `debug && log(call)` gives `false` too. */
export function warnOfFalse({ returned, hook }: StrayValue): void {
  if (returned !== false) return;
  warnOnce(hook, "beforeTool returned false, and the tool runs. To deny a call, return { deny: reason }.");
}

function isMessage(value: unknown): boolean {
  return isObject(value) && ROLES.includes(value.role) && "content" in value;
}

function whatIsSaid(messages: unknown[]): string {
  return stringify(
    messages.map((message) => {
      const { role, content, toolCalls, scopes } = Object(message);
      return [role, content, toolCalls, scopes];
    }),
  );
}

function warnOnce(hook: object, warning: string): void {
  if (warnedHooks.has(hook)) return;
  warnedHooks.add(hook);
  console.warn(`agentfold: ${warning}`);
}
