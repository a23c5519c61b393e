// The settings of what is selected on the canvas, and what it did in the latest run.

import { ArrowDown, ArrowUp, Trash2 } from "lucide-preact";
import type { FunctionComponent } from "preact";
import {
  definition,
  deleteStep,
  END,
  moveStep,
  replaceDefinition,
  START,
  selectedId,
  selectedStep,
  tree,
  wrapStep,
} from "../../state/workflows/editing";
import { fault } from "../../state/workflows/faults";
import { valueFromText } from "../../state/workflows/input";
import { changeWorkflow, type SavedWorkflow } from "../../state/workflows/library";
import { newStep } from "../../state/workflows/new-steps";
import { passesByStep, wholeRun } from "../../state/workflows/progress";
import { nextSlot } from "../../state/workflows/slots";
import type { Step, StepType } from "../../state/workflows/tree";
import { Button } from "../controls";
import { BranchForm, LoopForm, MapForm, ParallelForm } from "./container-forms";
import { Entry } from "./entries";
import { focusSelected } from "./focus";
import { OutcomeView, Passes } from "./outcomes";
import { CONTAINER_TYPES, nameOf, STEP_TYPES } from "./step-types";
import { AgentForm, bind, ToolForm, UseForm, ValueForm } from "./task-forms";

const FORMS: Record<StepType, FunctionComponent<{ step: Step }>> = {
  agent: AgentForm,
  tool: ToolForm,
  use: UseForm,
  value: ValueForm,
  branch: BranchForm,
  parallel: ParallelForm,
  loop: LoopForm,
  map: MapForm,
  sequence: () => null,
};

export function Inspector({ saved }: { saved: SavedWorkflow }) {
  const [id, step] = [selectedId.value, selectedStep.value];
  const title = step ? nameOf(step) : id === END ? "Output" : "Input";
  return (
    <section class="workflow-inspector scroller form" aria-label="Inspector">
      <div class="row">
        <h2 class="ellipsis" tabIndex={-1}>
          {title}
        </h2>
        {step && <StepActions step={step} />}
      </div>
      {fault.value?.id === id && <p class="error">{fault.value.message}</p>}
      {step ? <StepForm key={id} step={step} /> : id === END ? <Output /> : <WorkflowForm saved={saved} />}
    </section>
  );
}

function StepActions({ step }: { step: Step }) {
  const [up, down] = [nextSlot(step, tree.value, "up"), nextSlot(step, tree.value, "down")];

  function wrap({ currentTarget }: { currentTarget: HTMLSelectElement }) {
    const type = currentTarget.value as StepType;
    currentTarget.value = "";
    wrapStep(step, newStep(type, STEP_TYPES[type].title));
  }

  function remove({ detail: clickCount }: MouseEvent) {
    // The second half of a double-click would delete the step that is selected next.
    if (clickCount > 1) return;
    deleteStep(step);
    focusSelected();
  }

  return (
    <>
      <select aria-label="Put the step inside" value="" onChange={wrap}>
        <option value="">Put inside…</option>
        {CONTAINER_TYPES.map((type) => (
          <option key={type} value={type}>
            {STEP_TYPES[type].title}
          </option>
        ))}
      </select>
      <Button icon={ArrowUp} label="Move up" disabled={!up} onClick={() => up && moveStep(step, up)} />
      <Button
        icon={ArrowDown}
        label="Move down"
        disabled={!down}
        onClick={() => down && moveStep(step, down)}
      />
      <Button icon={Trash2} label="Delete the step" onClick={remove} />
    </>
  );
}

function StepForm({ step }: { step: Step }) {
  const Form = FORMS[step.type];
  return (
    <>
      <Passes passes={passesByStep.value.get(step.id) ?? []} />
      <p class="hint">{STEP_TYPES[step.type].purpose}</p>
      <Entry label="Name" {...bind(step, "name")} />
      <Form step={step} />
      <Entry
        label="Keep the input, and add the output as"
        placeholder="Pass on only the output"
        {...bind(step, "saveAs")}
      />
      <p class="hint">
        Write <code>{"{{input}}"}</code> for the step's input, <code>{"{{input.name}}"}</code> for one of its
        fields, and <code>{"{{input.name?}}"}</code> if that may be missing.
      </p>
    </>
  );
}

function WorkflowForm({ saved }: { saved: SavedWorkflow }) {
  const field = (name: string) => ({
    value: definition.value[name],
    onChange: (value: unknown) => replaceDefinition({ ...definition.value, [name]: value }, START, name),
  });

  function changeInput(typed: unknown) {
    const input = String(typed ?? "");
    changeWorkflow(saved.id, { input });
  }

  return (
    <>
      <Entry label="Input, as text or JSON" isLong value={saved.input} onChange={changeInput} />
      <InputFault text={saved.input} />
      <Entry label="The workflow's name" {...field("name")} />
      <Entry label="Description" isLong {...field("description")} />
      <p class="hint">
        Click a plus to add a step, and drag a step onto a plus to move it. On the canvas, the arrow keys go
        from step to step, Enter opens one, Alt with an arrow key moves it, and Delete removes it.
      </p>
    </>
  );
}

/** The input is kept as it is typed, so that a run never starts on an earlier one. */
function InputFault({ text }: { text: string }) {
  try {
    valueFromText(text);
    return null;
  } catch (error) {
    return <p class="error hint">{(error as Error).message}</p>;
  }
}

function Output() {
  const whole = wholeRun.value;
  return whole ? (
    <OutcomeView outcome={whole} />
  ) : (
    <p class="hint">Run the workflow to see its output here.</p>
  );
}
