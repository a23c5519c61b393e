// What the model is told of a script: its value or its error, with as many of its logs as fit.

import { cut } from "../surrogates.js";
import { describeExcess, type Limits } from "./limits.js";
import { SCRIPT_FILE } from "./prelude.js";

/** What a script threw. Its `stack` is empty unless that is an `Error`. */
export interface Thrown {
  text: string;
  stack: string;
  /** Its name, if this is the error result of a tool. */
  tool?: string;
}

const LINE_IN_STACK = new RegExp(`${SCRIPT_FILE}:(\\d+)`);
const TOOL_IN_LINE = /\btools(?:\.([\w$]+)|\[["']([^"']+)["']\])/g;
/** In characters. */
const LONGEST_QUOTE = 200;
/** What a line takes in JSON beside its own characters. */
const QUOTES_AND_COMMA = 3;

export function lineOf({ stack }: Thrown): number {
  return Number(LINE_IN_STACK.exec(stack)?.[1] ?? 0);
}

export class Report {
  readonly #code: string;
  readonly #toolNames: string[];
  readonly #limits: Limits;
  readonly #logs: string[] = [];
  #logsLength = 0;
  #logCount = 0;

  constructor(code: string, toolNames: string[], limits: Limits) {
    this.#code = code;
    this.#toolNames = toolNames;
    this.#limits = limits;
  }

  /** `read` is not called once no further line can be shown. */
  addLog(read: () => string): void {
    this.#logCount++;
    if (this.#logsLength > this.#limits.resultChars) return;
    const line = read().slice(0, this.#limits.resultChars);
    this.#logs.push(line);
    this.#logsLength += line.length + QUOTES_AND_COMMA;
  }

  /** With the line that it came from, so that the model can mend that. */
  describe(thrown: Thrown): string {
    const text = cut(thrown.text, this.#limits.resultChars / 2);
    const lines = this.#code.trimEnd().split("\n");
    // What is left open is noticed only after the last line.
    const last = Math.min(lineOf(thrown), lines.length);
    const number = thrown.tool ? startOfCall(thrown.tool, lines.slice(0, last)) : last;
    const line = lines[number - 1]?.trim();
    if (line === undefined) return text;
    return `${text}\nOn line ${number}: ${cut(line, LONGEST_QUOTE)}${this.#hintAtTools(line)}`;
  }

  /** A tool's result as the core stores it. `json` is the script's value. */
  success(json: string): string {
    const room = this.#limits.resultChars - json.length;
    if (room < 0) return this.failure(describeExcess("resultChars", this.#limits));
    return `{"value":{"value":${json},"logs":${JSON.stringify(this.#logsWithin(room))}}}`;
  }

  /** The core adds what became of the script's calls. */
  failure(problem: string): string {
    const logs = this.#logsWithin(this.#limits.resultChars - problem.length);
    const lines = logs.length > 0 ? [problem, "Logs:", ...logs] : [problem];
    return JSON.stringify({ isError: true, value: lines.join("\n") });
  }

  #hintAtTools(line: string): string {
    const unknown = toolsIn(line).find((name) => !this.#toolNames.includes(name));
    if (unknown === undefined) return "";
    const known = this.#toolNames.join(", ") || "none";
    return `\nThere is no tool named "${cut(unknown, LONGEST_QUOTE)}". The tools are: ${known}.`;
  }

  #logsWithin(room: number): string[] {
    const shown: string[] = [];
    for (const line of this.#logs) {
      const length = JSON.stringify(line).length + 1;
      if (length > room) {
        // In proportion, since JSON can write a character as six.
        const start = cut(line, (room * line.length) / length - QUOTES_AND_COMMA);
        if (room > QUOTES_AND_COMMA) shown.push(start);
        return [...shown, this.#noteOfCut()];
      }
      shown.push(line);
      room -= length;
    }
    return shown.length < this.#logCount ? [...shown, this.#noteOfCut()] : shown;
  }

  #noteOfCut(): string {
    return `[The logs are cut here, at the result's size limit. Lines logged: ${this.#logCount}.]`;
  }
}

/** QuickJS puts a call of several lines at its last argument, which is the last of `lines`. */
function startOfCall(tool: string, lines: string[]): number {
  const index = lines.map((line) => /\btools[.[]/.test(line)).lastIndexOf(true);
  return toolsIn(lines[index] ?? "").includes(tool) ? index + 1 : lines.length;
}

function toolsIn(line: string): string[] {
  return Array.from(line.matchAll(TOOL_IN_LINE), ([, dotted, quoted]) => (dotted ?? quoted) as string);
}
