// Runs the code of a user's tool in the sandbox of code mode, where no loop can outlast its limits.

import { AgentError, type ToolCallContext } from "agentfold";
import { codeTool } from "agentfold/code";
import { sequence } from "agentfold/workflow";
import type { ToolSetting } from "../../state/settings";
import call from "./guest/call.js?raw";
import fetching from "./guest/fetch.js?raw";
import locale from "./guest/locale.js?raw";
import timers from "./guest/timers.js?raw";
import url from "./guest/url.js?raw";
import { hostTools } from "./host";
import { whenSandboxIsFree } from "./queue";

/** The page stands still while a tool computes, so `cpuMs` is far below the time-out of a call. */
export const LIMITS = { cpuMs: 1000, memoryMb: 64, resultChars: 1_000_000 };

/** The start of every script. It gives the code the globals that the sandbox lacks. */
const GUEST = [url, timers, fetching, locale, call].join("\n");

/** The first check also downloads the sandbox. */
const CHECK_TIMEOUT_MS = 30_000;

interface SandboxOptions {
  name: string;
  timeoutMs: number;
  context?: ToolCallContext;
}

interface SandboxOutput {
  value: { result?: unknown; error?: string };
  logs: string[];
}

/** As an expression: people end a function with a semicolon. */
export function asExpression(code: string): string {
  return code.trim().replace(/;$/, "");
}

/** Throws unless the code is one function. */
export async function checkCode(code: string): Promise<void> {
  await runInSandbox({ code: asExpression(code) }, { name: "The check", timeoutMs: CHECK_TIMEOUT_MS });
}

/** The time is counted here, since a tool's own `timeoutMs` would also count the wait for a sandbox. */
export function executorOf({ name, code }: ToolSetting, timeoutMs: number) {
  return (args: unknown, context: ToolCallContext): Promise<unknown> => {
    const { callId, scopes, conversationId } = context;
    const request = { code: asExpression(code), call: { args, context: { callId, scopes, conversationId } } };
    return whenSandboxIsFree(() => runInSandbox(request, { name, timeoutMs, context }));
  };
}

/** `request` is for `answer` in `guest/call.js`. */
async function runInSandbox(request: object, options: SandboxOptions): Promise<unknown> {
  const { timeoutMs, context } = options;
  // As JSON text, no code or argument can be read as part of the script.
  const code = `${GUEST}\nreturn answer(JSON.parse(${JSON.stringify(JSON.stringify(request))}));`;
  const sandbox = sequence(codeTool({ tools: hostTools(context), limits: LIMITS }));
  const run = sandbox.run({ code }, { signal: context?.signal, timeouts: { runMs: timeoutMs } });
  const { output } = await run.result.catch((error) => {
    throw new Error(describeFailure(error, options));
  });
  context?.signal.throwIfAborted();
  const { value, logs } = output as SandboxOutput;
  if (logs.length > 0) console.log(logs.join("\n"));
  if (value.error !== undefined) throw new Error(value.error);
  return value.result;
}

/** What the code throws is part of its outcome. This is for a limit, and speaks of the tool, not of its script. */
function describeFailure(error: Error, { name, timeoutMs }: SandboxOptions): string {
  if (error instanceof AgentError && error.code === "timeout") {
    return `${name} timed out after ${timeoutMs} ms. It may or may not have taken effect.`;
  }
  const [firstLine = ""] = error.message.split("\n");
  return firstLine.replace(/^step "\w+": /, "").replace(/^The script/, "The tool");
}
