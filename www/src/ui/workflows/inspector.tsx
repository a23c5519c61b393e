// The settings of what is selected on the canvas, and what it did in the latest run.

import { ArrowDown, ArrowUp, Trash2 } from "lucide-preact";
import type { FunctionComponent } from "preact";
import {
  definition,
  deleteStep,
  END,
  moveOnce,
  replaceDefinition,
  START,
  selectedId,
  selectedStep,
} from "../../state/workflows/editing";
import { fault } from "../../state/workflows/faults";
import { noteOnType } from "../../state/workflows/input";
import { changeWorkflow, type SavedWorkflow } from "../../state/workflows/library";
import { passesByStep, wholeRun } from "../../state/workflows/progress";
import type { Step, StepType } from "../../state/workflows/tree";
import { Button, onSingleClick } from "../controls";
import { BranchForm, LoopForm, MapForm, ParallelForm } from "./container-forms";
import { focusSelected } from "./focus";
import { TEXT, TextInput } from "./inputs";
import { OutcomeView, Passes } from "./outcomes";
import { Placeholders } from "./placeholders";
import { nameOf, STEP_TYPES } from "./step-types";
import { AgentForm, bind, ToolForm, UseForm, ValueForm } from "./task-forms";
import { askToWrap } from "./type-dialog";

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

/** It is kept as it is typed. */
const TYPED_INPUT = { ...TEXT, note: noteOnType };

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
  function remove() {
    deleteStep(step);
    focusSelected();
  }

  return (
    <>
      <Button onClick={() => askToWrap(step)}>Put inside…</Button>
      <Button icon={ArrowUp} label="Move up" onClick={() => moveOnce(step, "up")} />
      <Button icon={ArrowDown} label="Move down" onClick={() => moveOnce(step, "down")} />
      <Button icon={Trash2} label="Delete the step" onClick={onSingleClick(remove)} />
    </>
  );
}

function StepForm({ step }: { step: Step }) {
  const Form = FORMS[step.type];
  const passes = passesByStep.value.get(step.id) ?? [];
  return (
    <>
      <Passes passes={passes} />
      <p class="hint">{STEP_TYPES[step.type].purpose}</p>
      <TextInput label="Name" {...bind(step, "name")} />
      <Form step={step} />
      <TextInput
        label="Keep the input, and add the output as"
        placeholder="Pass on only the output"
        {...bind(step, "saveAs")}
      />
      <Placeholders given={passes.at(-1)?.given} />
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
      <TextInput
        label="Input, as text or JSON"
        format={TYPED_INPUT}
        isLong
        value={saved.input}
        onChange={changeInput}
      />
      <TextInput label="The workflow's name" {...field("name")} />
      <TextInput label="Description" isLong {...field("description")} />
      <p class="hint">
        Click a plus to add a step, and drag a step onto a plus to move it. On the canvas, the arrow keys go
        from step to step, Enter opens one, Alt with an arrow key moves it, and Delete removes it.
      </p>
    </>
  );
}

function Output() {
  const whole = wholeRun.value;
  return whole ? (
    <OutcomeView outcome={whole} />
  ) : (
    <p class="hint">Run the workflow to see its output here.</p>
  );
}
