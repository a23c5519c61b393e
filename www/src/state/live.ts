// What a run has streamed that is not in the context yet. It reaches the page once a frame, however fast it comes.

import { signal } from "@preact/signals";
import type { AgentEvent, ToolCall } from "agentfold";

export interface LiveTurn {
  model: string;
  text: string;
  reasoning: string;
  calls: ToolCall[];
  /** Why the last try was withdrawn. */
  retry?: string;
}

export interface Live {
  turn?: LiveTurn;
  /** What each sub-agent is doing, by its call's id. */
  children: Map<string, string>;
}

let current: Live = { children: new Map() };
let frame = 0;

export const live = signal(current);

export function resetLive(): void {
  current = { children: new Map() };
  publish();
}

export function followEvent(event: AgentEvent): void {
  const { turn, children } = current;
  if (event.type === "step_start") current.turn = emptyTurn(event.model);
  if (event.type === "retry")
    current.turn = { ...emptyTurn(""), retry: `${event.model} failed with ${event.error.code}` };
  if (event.type === "text_delta" && turn) turn.text += event.content;
  if (event.type === "reasoning_delta" && turn) turn.reasoning += event.content;
  if (event.type === "tool_args_delta" && turn) {
    const call = { id: event.id, name: event.name, args: event.partial };
    const index = turn.calls.findIndex(({ id }) => id === call.id);
    turn.calls[index < 0 ? turn.calls.length : index] = call;
  }
  if (event.type === "child")
    children.set(event.id, childActivity(children.get(event.id) ?? "", event.event));
  // The turn is in the context by now, and must not be on the page twice for a frame.
  if (event.type === "message") resetLive();
  else frame ||= requestAnimationFrame(publish);
}

function childActivity(before: string, event: AgentEvent): string {
  if (event.type === "step_start" || event.type === "retry") return "";
  if (event.type === "text_delta") return before + event.content;
  return event.type === "tool_call" ? `Calling ${event.name}…` : before;
}

function emptyTurn(model: string): LiveTurn {
  return { model, text: "", reasoning: "", calls: [] };
}

function publish(): void {
  cancelAnimationFrame(frame);
  frame = 0;
  live.value = { ...current };
}
