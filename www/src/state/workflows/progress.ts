// How far the latest run has come, as a whole and at each step.

import { computed } from "@preact/signals";
import { definition, tree } from "./editing";
import { placeFault } from "./faults";
import { shown } from "./library";
import { type Pass, readPasses } from "./passes";
import { isRunning, isRunningElsewhere, type ShownRun, shownRun } from "./run";
import { readTasks, type State, type StepOutcome, valueIn } from "./tasks";
import { nameInRun, ROOT_PATH, readTree, stepsIn } from "./tree";

/** Whether the latest run began with other steps. It then cannot go on. */
export const hasChangedSinceRun = computed(() => {
  const run = shown.value?.run;
  return run !== undefined && JSON.stringify(run.definition.step) !== JSON.stringify(definition.value.step);
});

export const wholeRun = computed<StepOutcome | undefined>(() => {
  const run = shownRun.value;
  const [question, answer] = run?.context.messages ?? [];
  if (!run || !question) return undefined;
  const output = answer && valueIn({ messages: [answer] });
  const input = valueIn({ messages: [question] });
  return { state: stateOf(run), input, output, note: shown.value?.run?.error, pending: run.context.pending };
});

/** By the id that a step has now. A step that was edited or moved keeps what it did under its name. */
export const passesByStep = computed(() => {
  const [run, whole, began] = [shownRun.value, wholeRun.value, shown.value?.run?.definition];
  const byId = new Map<string, Pass[]>();
  if (!run || !whole || !began) return byId;

  const root = readTree(began);
  const byPath = readPasses(root, readTasks(run.context, run.live, whole), whole);
  const fault = whole.note?.startsWith(ROOT_PATH) ? placeFault(whole.note, root) : undefined;
  const earlier = new Map(stepsIn(root).map((step) => [nameInRun(step), step]));
  for (const step of stepsIn(tree.value)) {
    const same = step.fields.name || !hasChangedSinceRun.value ? earlier.get(nameInRun(step)) : undefined;
    if (!same) continue;
    // A placeholder that finds nothing fails the run before its step begins.
    const unstarted = fault?.id === same.id ? [failedPass(fault.message)] : [];
    byId.set(step.id, [...(byPath.get(same.path) ?? []), ...unstarted]);
  }
  return byId;
});

function stateOf({ context: { ending, pending } }: ShownRun): State {
  if (isRunning.value || isRunningElsewhere.value) return "running";
  if (pending.length > 0) return "waiting";
  if (ending?.status === "completed") return "done";
  return !ending || ending.status === "aborted" ? "stopped" : "failed";
}

function failedPass(note: string): Pass {
  return {
    state: "failed",
    numbers: "",
    given: undefined,
    input: undefined,
    output: undefined,
    note,
    pending: [],
  };
}
