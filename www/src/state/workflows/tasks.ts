// What each child of a run has received and given, read from the history. So it is the same after a reload.

import type { AgentContext, ContextNode, Pending } from "agentfold";
import { outcomeOfError } from "../call-outcome";
import { textOf } from "../content";
import { REPLY_ENDINGS, RUN_ENDINGS } from "../endings";
import { callsIn } from "../scripts";
import { valueFromText } from "./input";

export type State = "running" | "waiting" | "done" | "failed" | "denied" | "stopped";

export interface StepOutcome {
  state: State;
  /** Either is `undefined` while it is not known. */
  input: unknown;
  output: unknown;
  /** Why it failed, or why its output may not be whole. */
  note?: string | undefined;
  pending: Pending[];
}

/** What only a run in this tab tells, by the child's name. */
export interface Live {
  atWork: Set<string>;
  /** Of replies that have not ended well. */
  texts: Map<string, string>;
  errors: Map<string, string>;
}

/** By the child's name, such as `Send #2`. `whole` is how the run itself stands. */
export function readTasks(context: AgentContext, live: Live, whole: StepOutcome): Map<string, StepOutcome> {
  const waiting = new Map(whole.pending.map((pending) => [pending.callId, pending]));
  const nodesByChild = Map.groupBy(context.nodes(), ({ child }) => child);
  const tasks = new Map<string, StepOutcome>();
  for (const [name, nodes] of nodesByChild) {
    const [first, last] = [nodes[0], nodes.at(-1)];
    if (name === undefined || !first || !last) continue;
    const pending = callsIn(last.messages).flatMap(({ call }) => waiting.get(call.id) ?? []);
    const isAtWork = whole.state === "running" && (live.atWork.has(name) || !last.ending);
    const state = pending.length > 0 ? "waiting" : isAtWork ? "running" : endOf(last);
    const output = state === "done" ? valueIn(last) : live.texts.get(name);
    const runsError = whole.note?.startsWith(`step "${name}": `) ? whole.note : undefined;
    const note = isAtWork ? undefined : noteOn(last, live.errors.get(name) ?? runsError);
    tasks.set(name, { state, input: valueIn(first), output, note, pending });
  }
  return tasks;
}

/** A history holds a text as it is, and any other value as JSON. */
export function valueIn({ messages }: Pick<ContextNode, "messages">): unknown {
  const last = messages.at(-1);
  return valueFromText(last ? textOf(last) : "");
}

function endOf(last: ContextNode): State {
  const { status = "aborted", code } = last.ending ?? {};
  if (status === "completed") return "done";
  if (status === "aborted") return "stopped";
  return code === "tool_failed" && outcomeOfError(lastText(last)) === "denied" ? "denied" : "failed";
}

/** Of errors, only a tool's is in the history with its text. */
function noteOn(last: ContextNode, error: string | undefined): string | undefined {
  const { status, code, finishReason } = last.ending ?? {};
  if (status === "completed") return finishReason && REPLY_ENDINGS[finishReason]?.note;
  if (code === "tool_failed" || (status === "aborted" && last.messages.at(-1)?.role === "tool"))
    return lastText(last);
  if (status === "max_steps") return RUN_ENDINGS.max_steps?.note;
  return status === "failed" ? (error ?? `It failed with ${code}.`) : undefined;
}

function lastText({ messages }: ContextNode): string {
  return textOf(messages.at(-1) ?? { content: "" });
}
