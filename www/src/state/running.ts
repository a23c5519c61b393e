// Starts runs on the open conversation, and follows them.

import { batch, signal } from "@preact/signals";
import type { Agent, AgentContext, AgentError, Part, Run, RunResult } from "agentfold";
import { explain } from "../agent/advice";
import { buildAgent } from "../agent/build";
import { conversation, refresh, textOf } from "./conversation";
import { returnToDraft } from "./draft";
import { load, noteUse } from "./library";
import { followEvent, resetLive } from "./live";
import { problem } from "./problem";
import { settings } from "./settings";
import { noteFold, record } from "./timeline";

/** The events after which the context holds something new. */
const RECORDED = ["step_start", "message", "tool_result", "approval_request", "fold"];

export const run = signal<Run | undefined>(undefined);
/** How this page's last run on the conversation ended. */
export const outcome = signal<{ id: string; status: RunResult["status"] } | undefined>(undefined);
/** What was steered, and waits for the next step. */
export const steered = signal<(string | Part[])[]>([]);
/** What was steered before a pause. The context has stored it, but shows it only once the run goes on. */
export const held = signal<{ id: string; contents: (string | Part[])[] } | undefined>(undefined);

// A steering message is not stored until the next step, so a reload would lose it.
addEventListener("pagehide", ({ persisted: mayComeBack }) => {
  if (mayComeBack) return;
  for (const content of steered.value.toReversed()) returnToDraft(content);
});

/** During a run, this steers it. */
export async function send(content: string | Part[]): Promise<void> {
  if (run.value?.steer(content)) {
    steered.value = [...steered.value, content];
    return;
  }
  const before = conversation.value?.nodes.length;
  const title = textOf({ content });
  const isLost = await start(title, (agent, context) => agent.run(content, { context }));
  if (isLost || conversation.value?.nodes.length === before) returnToDraft(content);
}

export function decide(pendingId: string, approved: boolean, reason?: string): void {
  const decisions = { [pendingId]: { approved, reason } };
  start(approved ? "Approved" : "Denied", (agent, context) => agent.resume(context, { decisions }));
}

export function resume(): void {
  start("Continued", (agent, context) => agent.resume(context));
}

/** Gives whether another tab had got ahead, so that nothing of this run was kept. */
async function start(title: string, begin: (agent: Agent, context: AgentContext) => Run): Promise<boolean> {
  if (!conversation.value || run.value) return false;
  const { id, context } = conversation.value;
  problem.value = undefined;
  outcome.value = undefined;
  try {
    run.value = begin(buildAgent(settings.value, record(id, title)), context);
    noteUse(id, title);
    await follow(run.value);
    outcome.value = { id, status: (await run.value.result).status };
    if (outcome.value.status === "paused") hold(id);
    end();
    return false;
  } catch (thrown) {
    const error = thrown as AgentError;
    end();
    if (error.code === "context_busy") await load(id);
    problem.value = await explain(error, settings.value);
    return error.code === "context_busy";
  }
}

async function follow(started: Run): Promise<void> {
  refresh();
  for await (const event of started) {
    batch(() => {
      followEvent(event);
      if (event.type === "step_start") {
        steered.value = [];
        held.value = undefined;
      }
      if (event.type === "fold") noteFold();
      if (RECORDED.includes(event.type === "child" ? event.event.type : event.type)) refresh();
    });
  }
}

function hold(id: string): void {
  const earlier = held.value?.id === id ? held.value.contents : [];
  held.value = { id, contents: [...earlier, ...steered.value] };
}

function end(): void {
  batch(() => {
    run.value = undefined;
    if (outcome.value?.status !== "paused") held.value = undefined;
    steered.value = [];
    resetLive();
    refresh();
  });
}
