// Runs the workflow, says how it stands, and undoes edits.

import { Play, Redo2, Square, StepForward, Undo2 } from "lucide-preact";
import { modelsOf, settings } from "../../state/settings";
import { addUp } from "../../state/spending";
import {
  END,
  redo,
  replaceDefinition,
  START,
  selectedId,
  setModelOfAgents,
  undo,
  versions,
} from "../../state/workflows/editing";
import { fault } from "../../state/workflows/faults";
import type { SavedWorkflow } from "../../state/workflows/library";
import { hasChangedSinceRun, wholeRun } from "../../state/workflows/progress";
import {
  continueRun,
  isRunning,
  isRunningElsewhere,
  shownRun,
  startRun,
  stopRun,
} from "../../state/workflows/run";
import type { State } from "../../state/workflows/tasks";
import { type DraftDefinition, namesIn } from "../../state/workflows/tree";
import { askToConfirm } from "../confirm";
import { Button, onSingleClick } from "../controls";
import { formatUsage } from "../format";
import { focusSelected } from "./focus";

const SENTENCES: Record<State, string> = {
  running: "Running…",
  waiting: "Waiting for your approval.",
  done: "The run is complete.",
  failed: "The run failed.",
  denied: "A call was denied.",
  stopped: "The run was stopped.",
};

const START_AGAIN = {
  title: "Start a new run?",
  consequence: "The unfinished run is discarded, and the tools that it has already called are called again.",
  action: "Start again",
};

export function RunBar({ saved }: { saved: SavedWorkflow }) {
  const { earlier, undone } = versions.value;
  const state = wholeRun.value?.state;
  const isUnfinished = state !== undefined && state !== "done" && state !== "running";
  const began = isUnfinished && hasChangedSinceRun.value ? saved.run?.definition : undefined;

  async function runOrStop() {
    if (isRunning.value) return stopRun();
    if (fault.value) return showFault(fault.value.id);
    if ((state === "waiting" || state === "stopped") && !(await askToConfirm(START_AGAIN))) return;
    await startRun(saved);
    if (wholeRun.value?.state === "done" && selectedId.value === START) selectedId.value = END;
  }

  return (
    <div class="run-bar row">
      <Button
        class={state === "waiting" ? "" : "primary"}
        icon={isRunning.value ? Square : Play}
        disabled={isRunningElsewhere.value}
        onClick={onSingleClick(runOrStop)}
      >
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
      {!isRunning.value && isLeftScripted(saved.definition) && (
        <Button onClick={() => setModelOfAgents(settings.value.chains.model)}>Use the connected model</Button>
      )}
      <Button icon={Undo2} label="Undo" disabled={earlier.length === 0} onClick={undo} />
      <Button icon={Redo2} label="Redo" disabled={undone.length === 0} onClick={redo} />
    </div>
  );
}

function Status({ state, hasChanged }: { state: State | undefined; hasChanged: boolean }) {
  if (isRunningElsewhere.value) return "Running in another tab…";
  if (hasChanged) return "The workflow has changed, so its unfinished run cannot go on.";
  if (fault.value && state !== "running") return "Correct the marked step before you run it.";
  if (!state) return null;
  const nodes = state === "running" ? [] : (shownRun.value?.context.nodes() ?? []);
  const usage = formatUsage(addUp(nodes.map((node) => node.usage)));
  return `${SENTENCES[state]} ${usage}`;
}

/** Whether a real model is connected, and the workflow's agents do not use it. */
function isLeftScripted(definition: DraftDefinition): boolean {
  const isScripted = (ids: string[]) => modelsOf(ids, settings.value).every((model) => model.isScripted);
  const named = namesIn(definition, ["model"]);
  return named.length > 0 && isScripted(named) && !isScripted(settings.value.chains.model);
}

function showFault(id: string): void {
  selectedId.value = id;
  focusSelected();
}
