// Describes a sandbox to the core, which makes the calls of its scripts. src/js/script.rs is the other side.

import type { Handler } from "../bridge/handler.js";
import type { Table } from "../bridge/table.js";
import { definedTool } from "../bridge/tools.js";
import type { Tool } from "../types/tools.js";
import type { Limits } from "./limits.js";
import { Script, type Turn } from "./script.js";

/** The scripts of each run, by their seeds. Two forks of a paused conversation have a script with the same seed. */
const scriptsByRun = new WeakMap<Table, Map<number, Script>>();

export function sandboxSpec(tools: Tool[], limits: Limits): object {
  const toolNames = tools.map(({ name }) => name);

  /** It never ends: the core lets go of it when it is done with the script. */
  const load: Handler<{ code: string; seed: number }> = ({ code, seed }, { table, signal }) => {
    const scripts = scriptsByRun.get(table) ?? new Map<number, Script>();
    const script = new Script({ code, seed, toolNames, limits });
    scriptsByRun.set(table, scripts.set(seed, script));
    signal.addEventListener("abort", () => {
      scripts.delete(seed);
      script.dispose();
    });
    return new Promise(() => {});
  };

  const advance: Handler<Turn & { seed: number }> = async (turn, { table, signal }) => {
    const script = scriptsByRun.get(table)?.get(turn.seed) as Script;
    return JSON.stringify(await script.advance(turn, signal));
  };

  return { tools: tools.map((tool) => definedTool(tool).definition), load, advance };
}
