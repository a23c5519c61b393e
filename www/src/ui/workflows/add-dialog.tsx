import { signal } from "@preact/signals";
import { addStep } from "../../state/workflows/editing";
import { newStep } from "../../state/workflows/new-steps";
import type { Slot } from "../../state/workflows/slots";
import type { StepType } from "../../state/workflows/tree";
import { Dialog } from "../controls";
import { Choice } from "./choice";
import { focusSelected } from "./focus";
import { ADDABLE_TYPES, STEP_TYPES } from "./step-types";

/** The dialog is open while this is set. */
export const slotToFill = signal<Slot | undefined>(undefined);

export function AddDialog() {
  const slot = slotToFill.value;
  if (!slot) return null;
  const close = () => (slotToFill.value = undefined);
  const add = (type: StepType) => {
    close();
    addStep(newStep(type, STEP_TYPES[type].title), slot);
    focusSelected();
  };
  return (
    <Dialog title="Add a step" isNarrow onClose={close}>
      <div class="choices">
        {ADDABLE_TYPES.map((type, index) => (
          <Choice key={type} {...STEP_TYPES[type]} isFirst={index === 0} onChoose={() => add(type)} />
        ))}
      </div>
    </Dialog>
  );
}
