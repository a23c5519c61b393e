// Runs the workflow that is shown, and follows its latest run, also where another tab has it.

import { computed, effect, signal } from "@preact/signals";
import { AgentContext, type AgentEvent, type Run } from "agentfold";
import { explainFailure } from "../../agent/workflows/advice";
import { buildWorkflow, withStandIns } from "../../agent/workflows/build";
import { problem } from "../problem";
import { settings } from "../settings";
import { valueFromText } from "./input";
import { changeWorkflow, runStore, type SavedWorkflow, shown } from "./library";
import type { Live } from "./tasks";

const SHORTEST_REDRAW_MS = 80;
/** Reading a run takes time in proportion to its length. This leaves the run most of the thread. */
const PAUSE_PER_REDRAW_MS = 5;
const POLL_MS = 500;

const FELL_BEHIND = {
  title: "Another tab has taken this run further",
  advice: "Nothing was done here. The run is shown as it is now.",
};

export interface ShownRun {
  id: string;
  context: AgentContext;
  live: Live;
}

const opened = signal<ShownRun | undefined>(undefined);
/** Set from the click that starts a run until that run ends. */
const stopper = signal<AbortController | undefined>(undefined);
const runId = computed(() => shown.value?.run?.id);

export const isRunning = computed(() => stopper.value !== undefined);
export const shownRun = computed(() => (opened.value?.id === runId.value ? opened.value : undefined));
export const isRunningElsewhere = computed(() => !isRunning.value && isLive(shownRun.value?.context));

runId.subscribe(reloadRun);
addEventListener("focus", reloadRun);
effect(() => {
  // A run is announced just before its first write.
  const isUnsettled = !isRunning.value && shownRun.value?.context.messages.length === 0;
  const timer = isRunningElsewhere.value || isUnsettled ? setInterval(reloadRun, POLL_MS) : undefined;
  return () => clearInterval(timer);
});

/** Replaces the workflow's latest run. */
export function startRun(saved: SavedWorkflow): Promise<void> {
  return whileRunning(async (signal) => {
    const workflow = buildWorkflow(saved.definition, settings.value);
    if (shownRun.value && !(await reopen(shownRun.value.id))) return;
    if (saved.run) await runStore.delete(saved.run.id);
    const followed = await open(crypto.randomUUID());
    const run = workflow.run(valueFromText(saved.input), { context: followed.context, signal });
    await follow(run, followed, saved);
  });
}

/** The library refuses this if the definition has changed since the run began. */
export function continueRun(decisions: Record<string, boolean> = {}): Promise<void> {
  return whileRunning(async (signal) => {
    const saved = shown.value;
    if (!saved?.run) return;
    const answers = Object.values(decisions);
    const onlyDenies = answers.length > 0 && !answers.includes(true);
    const workflow = buildWorkflow(
      saved.definition,
      onlyDenies ? withStandIns(saved.definition, settings.value) : settings.value,
    );
    const followed = await reopen(saved.run.id);
    if (followed)
      await follow(workflow.resume(followed.context, { decisions, signal }), followed, {
        ...saved,
        definition: saved.run.definition,
      });
  });
}

export function stopRun(): void {
  stopper.value?.abort();
}

function reloadRun(): void {
  const id = runId.peek();
  if (id && !isRunning.peek()) open(id).catch(report);
}

function isLive(context: AgentContext | undefined): boolean {
  if (!context?.messages.length) return false;
  return !context.ending && !context.interrupted && context.pending.length === 0;
}

async function open(id: string): Promise<ShownRun> {
  const context = await AgentContext.open(runStore, id);
  const known = opened.peek()?.id === id ? opened.peek()?.live : undefined;
  opened.value = { id, context, live: known ?? { atWork: new Set(), texts: new Map(), errors: new Map() } };
  return opened.value;
}

/** `undefined` if the user has acted on a state that no longer holds. */
async function reopen(id: string): Promise<ShownRun | undefined> {
  const seenHead = shownRun.value?.context.snapshot().id;
  const current = await open(id);
  if (current.context.snapshot().id === seenHead) return current;
  problem.value = FELL_BEHIND;
  return undefined;
}

async function whileRunning(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
  if (isRunning.value || isRunningElsewhere.value) return;
  stopper.value = new AbortController();
  problem.value = undefined;
  try {
    await work(stopper.value.signal);
  } catch (error) {
    await report(error);
  } finally {
    stopper.value = undefined;
  }
}

/** `began` has the definition that the run began under. */
async function follow(run: Run, followed: ShownRun, began: SavedWorkflow): Promise<void> {
  const save = (error?: string) =>
    changeWorkflow(began.id, { run: { id: followed.id, definition: began.definition, error } });
  let timer: number | undefined;

  function redraw(): void {
    const start = performance.now();
    opened.value = { ...followed };
    timer = setTimeout(
      redraw,
      Math.max(SHORTEST_REDRAW_MS, (performance.now() - start) * PAUSE_PER_REDRAW_MS),
    );
  }

  save();
  redraw();
  try {
    for await (const event of run) {
      if (event.type === "child") noteEvent(followed.live, event.name, event.event);
    }
  } catch (error) {
    save((error as Error).message);
    throw error;
  } finally {
    clearTimeout(timer);
    followed.live.atWork.clear();
    opened.value = { ...followed };
  }
}

function noteEvent(
  { atWork, texts, errors }: Live,
  name: string,
  event: Extract<AgentEvent, { type: "child" }>["event"],
): void {
  atWork.add(name);
  if (event.type === "text_delta") texts.set(name, (texts.get(name) ?? "") + event.content);
  if (event.type === "step_start" || event.type === "retry") texts.delete(name);
  if (event.type === "error") errors.set(name, event.error.message);
  if (event.type === "error" || event.type === "done") atWork.delete(name);
}

async function report(error: unknown): Promise<void> {
  problem.value = await explainFailure(error as Error, settings.peek());
}
