// Agents whose model writes one script. This file runs in any runtime.

import { Agent } from "agentfold";
import { codeTool } from "agentfold/code";

/** No test depends on how fast the machine is, unless it sets `cpuMs` itself. */
const PATIENT = { cpuMs: 60_000 };

export function patientCodeTool(tools, limits) {
  return codeTool({ tools, limits: { ...PATIENT, ...limits } });
}

/** Takes the user's message for a script, and then repeats its result. It is cleared for `pii`. */
export const scriptWriter = {
  id: "script-writer",
  allowScopes: ["pii"],
  async chat({ messages }) {
    const { role, content } = messages.at(-1);
    if (role === "tool") return { content };
    return { toolCalls: [{ id: "script", name: "run_code", args: { code: content } }] };
  },
};

export function scriptAgent(tools = [], { limits, ...options } = {}) {
  return new Agent({ model: scriptWriter, tools: [patientCodeTool(tools, limits)], ...options });
}

/** The result of the context's last script: `{ value, logs }`, or `{ error }`. */
export function outcomeIn(context) {
  const { content, isError } = context.messages.findLast(({ role }) => role === "tool");
  return isError ? { error: content } : JSON.parse(content);
}

export async function runScript(code, tools, options) {
  const { context } = await scriptAgent(tools, options).run(code).result;
  return outcomeIn(context);
}

export function deciding(context, answer = true) {
  return { decisions: Object.fromEntries(context.pending.map(({ id }) => [id, answer])) };
}

/** Scripts that would never end by themselves, with what the model is told. Each tries to catch its end. */
export const RUNAWAYS = [
  ["an endless loop", "while (true) try { while (true); } catch {}", /CPU time limit/],
  ["a loop in a promise", "await new Promise(() => { while (true); }).catch(() => {})", /CPU time limit/],
  ["endless awaits", "while (true) await null", /CPU time limit/],
  [
    "endless promises",
    "const next = () => void Promise.resolve().then(next); next(); return 1",
    /CPU time limit/,
  ],
  ["a backtracking pattern", 'try { /(a+)+$/.test("a".repeat(99) + "b") } catch {}', /CPU time limit/],
  [
    "a loop around a slow built-in",
    "const rows = Array(1e5).fill(1); while (true) JSON.stringify(rows)",
    /CPU time/,
  ],
  [
    "a loop around a bulk copy",
    "const bytes = new Uint8Array(1e7); while (true) bytes.copyWithin(0, 1)",
    /CPU time/,
  ],
  ["one endless built-in", 'try { Array(2 ** 32 - 1).join("") } catch {}', /CPU time limit/],
  ["waiting for the clock", "const end = Date.now() + 5; while (Date.now() < end);", /CPU time limit/],
  ["deep recursion", "const dig = () => dig() + 1; return dig()", /call stack/],
  ["a large allocation", "try { new ArrayBuffer(1e9) } catch {}", /memory limit/],
  [
    "an allocation in a promise",
    "await Promise.try(() => new ArrayBuffer(1e9)).catch(() => {})",
    /memory limit/,
  ],
  ["a promise that never settles", "await new Promise(() => {})", /never settle/],
];
