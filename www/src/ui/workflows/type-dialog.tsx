// Asks which type of step to make.

import { signal } from "@preact/signals";
import { addStep, wrapStep } from "../../state/workflows/editing";
import { newStep } from "../../state/workflows/new-steps";
import type { Slot } from "../../state/workflows/slots";
import type { Step, StepType } from "../../state/workflows/tree";
import { Dialog } from "../controls";
import { Choice } from "./choice";
import { focusSelected } from "./focus";
import { ADDABLE_TYPES, CONTAINER_TYPES, STEP_TYPES } from "./step-types";

/** The dialog is open while this is set. */
const question = signal<{ title: string; types: StepType[]; place(made: Step): void } | undefined>(undefined);

export function askToAdd(slot: Slot): void {
  question.value = { title: "Add a step", types: ADDABLE_TYPES, place: (made) => addStep(made, slot) };
}

export function askToWrap(step: Step): void {
  question.value = {
    title: "Put the step inside",
    types: CONTAINER_TYPES,
    place: (made) => wrapStep(step, made),
  };
}

export function TypeDialog() {
  if (!question.value) return null;
  const { title, types, place } = question.value;
  const close = () => (question.value = undefined);

  function choose(type: StepType) {
    close();
    place(newStep(type, STEP_TYPES[type].title));
    focusSelected();
  }

  return (
    <Dialog title={title} isNarrow onClose={close}>
      <div class="choices">
        {types.map((type, index) => (
          <Choice key={type} {...STEP_TYPES[type]} isFirst={index === 0} onChoose={() => choose(type)} />
        ))}
      </div>
    </Dialog>
  );
}
