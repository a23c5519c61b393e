// Runs the workflow that is shown, and follows its latest run.

import { computed, signal } from "@preact/signals";
import { AgentContext, AgentError, type Answers, type Run } from "agentfold";
import { explain } from "../../agent/advice";
import { buildWorkflow } from "../../agent/workflows/build";
import { problem } from "../problem";
import { settings } from "../settings";
import { valueFromText } from "./input";
import { changeWorkflow, runStore, type SavedWorkflow, shown } from "./library";
import type { Live } from "./tasks";

/** Reading a run takes time in proportion to its length. */
const REDRAW_MS = 80;

export interface ShownRun {
  id: string;
  context: AgentContext;
  live: Live;
  /** The message of the failure that this tab saw. */
  error?: string;
}

const opened = signal<ShownRun | undefined>(undefined);
/** Set from the click that starts a run until that run ends. */
const stopper = signal<AbortController | undefined>(undefined);
const runId = computed(() => shown.value?.run?.id);

export const isRunning = computed(() => stopper.value !== undefined);
export const shownRun = computed(() => (opened.value?.id === runId.value ? opened.value : undefined));

runId.subscribe(catchUp);
addEventListener("focus", catchUp);

export function startRun(saved: SavedWorkflow): Promise<void> {
  return whileRunning(async (signal) => {
    const workflow = buildWorkflow(saved.definition, settings.value);
    const input = valueFromText(saved.input);
    if (saved.run) await runStore.delete(saved.run.id);
    const run = await open(crypto.randomUUID());
    changeWorkflow(saved.id, { run: { id: run.id, definition: saved.definition } });
    await follow(workflow.run(input, { context: run.context, signal }), run);
  });
}

/** The library refuses this if the definition has changed since the run began. */
export function continueRun(decisions: Answers["decisions"] = {}): Promise<void> {
  return whileRunning(async (signal) => {
    const saved = shown.value;
    if (!saved?.run) return;
    const workflow = buildWorkflow(saved.definition, settings.value);
    const run = await open(saved.run.id);
    await follow(workflow.resume(run.context, { decisions, signal }), run);
  });
}

export function stopRun(): void {
  stopper.value?.abort();
}

/** Another tab may have started the run, or taken it further. */
function catchUp(): void {
  const id = runId.peek();
  if (id && !isRunning.peek()) open(id).catch(report);
}

async function open(id: string): Promise<ShownRun> {
  const context = await AgentContext.open(runStore, id);
  const known = opened.peek()?.id === id ? opened.peek() : undefined;
  opened.value = { id, live: { texts: new Map(), errors: new Map() }, ...known, context };
  return opened.value;
}

async function whileRunning(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
  if (stopper.value) return;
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

async function follow(run: Run, followed: ShownRun): Promise<void> {
  const { texts, errors } = followed.live;
  const redraw = () => (opened.value = { ...followed });
  const timer = setInterval(redraw, REDRAW_MS);
  followed.error = undefined;
  try {
    for await (const outer of run) {
      if (outer.type !== "child") continue;
      const { name, event } = outer;
      if (event.type === "text_delta") texts.set(name, (texts.get(name) ?? "") + event.content);
      if (event.type === "step_start" || event.type === "retry") texts.set(name, "");
      if (event.type === "error") errors.set(name, event.error.message);
      if (event.type === "error" || event.type === "done") texts.delete(name);
    }
  } catch (error) {
    followed.error = (error as Error).message;
    throw error;
  } finally {
    clearInterval(timer);
    redraw();
  }
}

const ADVICE: Record<string, [title: string, advice: string]> = {
  tool_failed: ["A tool step failed", "Select the step to see what it received."],
  invalid_input: ["The workflow could not go on", "Correct the input or the step that is named here."],
  scope_violation: [
    "No model of a step is cleared for its data",
    "Nothing was sent. Choose another model for the step, or clear its model for the label under Routing.",
  ],
  context_busy: ["Another tab is using this run", "Try again once that tab is done."],
};

async function report(error: unknown): Promise<void> {
  const code = error instanceof AgentError ? error.code : "invalid_input";
  const [title, advice] = ADVICE[code] ?? [];
  const detail = (error as Error).message;
  problem.value =
    title && advice ? { title, advice, detail } : await explain(error as AgentError, settings.value);
}
