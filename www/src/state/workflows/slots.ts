// The places before, between and after steps, where a step can be added or moved to.

import type { Column, Step } from "./tree";

export interface Slot {
  id: string;
  column: Column;
  index: number;
}

export function slotAt(column: Column, index: number): Slot {
  return { id: `${column.id}+${index}`, column, index };
}

/** In the order in which they are read. */
export function slotsIn(column: Column): Slot[] {
  const after = column.steps.map((step, index) => [
    ...step.columns.flatMap(slotsIn),
    slotAt(column, index + 1),
  ]);
  return [slotAt(column, 0), ...after.flat()];
}

/** All but those within the step itself. */
export function slotsOutside(step: Step, root: Column): Slot[] {
  return slotsIn(root).filter(({ id }) => !id.startsWith(`${step.id}/`));
}

export function isBeside({ column, index }: Slot, step: Step): boolean {
  return column.steps[index] === step || column.steps[index - 1] === step;
}

/** The nearest slot that is another place for the step, which may be within a neighbour or outside its container. */
export function nextSlot(step: Step, root: Column, direction: "up" | "down"): Slot | undefined {
  const slots = slotsOutside(step, root);
  const before = slots.findIndex((slot) => isBeside(slot, step));
  return slots[direction === "up" ? before - 1 : before + 2];
}
