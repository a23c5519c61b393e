// Runs the workflow, says how it stands, and undoes edits.

import { Play, Redo2, Square, StepForward, Undo2 } from "lucide-preact";
import {
  END,
  redo,
  replaceDefinition,
  START,
  selectedId,
  undo,
  versions,
} from "../../state/workflows/editing";
import { fault } from "../../state/workflows/faults";
import type { SavedWorkflow } from "../../state/workflows/library";
import { hasChangedSinceRun, wholeRun } from "../../state/workflows/progress";
import { continueRun, isRunning, shownRun, startRun, stopRun } from "../../state/workflows/run";
import type { State } from "../../state/workflows/tasks";
import { Button } from "../controls";
import { formatUsage } from "../format";
import { focusSelected } from "./focus";

const SENTENCES: Record<State, string> = {
  running: "Running…",
  waiting: "Waiting for your approval.",
  done: "The run is complete.",
  failed: "The run failed.",
  stopped: "The run was stopped.",
};

export function RunBar({ saved }: { saved: SavedWorkflow }) {
  const { earlier, undone } = versions.value;
  const state = wholeRun.value?.state;
  const isUnfinished = state !== undefined && state !== "done" && state !== "running";
  const began = isUnfinished && hasChangedSinceRun.value ? saved.run?.definition : undefined;

  async function runOrStop({ detail: clickCount }: MouseEvent) {
    if (clickCount > 1) return;
    if (isRunning.value) return stopRun();
    if (fault.value) return showFault(fault.value.id);
    await startRun(saved);
    if (wholeRun.value?.state === "done" && selectedId.value === START) selectedId.value = END;
  }

  return (
    <div class="run-bar row">
      <Button class="primary" icon={isRunning.value ? Square : Play} onClick={runOrStop}>
        {isRunning.value ? "Stop" : "Run"}
      </Button>
      {isUnfinished && state !== "waiting" && !began && (
        <Button icon={StepForward} onClick={() => continueRun()}>
          Continue
        </Button>
      )}
      <p class="hint" role="status">
        <Status state={state} hasChanged={began !== undefined} />
      </p>
      {began && (
        <Button onClick={() => replaceDefinition({ ...saved.definition, step: began.step }, START)}>
          Go back to its version
        </Button>
      )}
      <Button icon={Undo2} label="Undo" disabled={earlier.length === 0} onClick={undo} />
      <Button icon={Redo2} label="Redo" disabled={undone.length === 0} onClick={redo} />
    </div>
  );
}

function Status({ state, hasChanged }: { state: State | undefined; hasChanged: boolean }) {
  if (hasChanged) return "The workflow has changed, so its unfinished run cannot go on.";
  if (fault.value && state !== "running") return "Correct the marked step before you run it.";
  if (!state) return null;
  const usage = state === "running" ? "" : formatUsage(shownRun.value?.context.usage ?? {});
  return `${SENTENCES[state]} ${usage}`;
}

function showFault(id: string): void {
  selectedId.value = id;
  focusSelected();
}
