// The changes that the editor makes to the workflow that is shown, with undo.

import { batch, computed, signal } from "@preact/signals";
import { uniqueName } from "../unique-name";
import { changeWorkflow, shown } from "./library";
import { nextSlot, type Slot, slotsIn } from "./slots";
import {
  type Column,
  columnsIn,
  type DraftDefinition,
  type Fields,
  nameInRun,
  readTree,
  type Step,
  stepsIn,
  writeTree,
} from "./tree";

/** The ids of the two cards that are no steps. */
export const START = "start";
export const END = "end";

export const EMPTY: DraftDefinition = { version: 1, step: { type: "sequence", steps: [] } };
const MOST_UNDOS = 200;

interface Version {
  definition: DraftDefinition;
  selectedId: string;
}

export const definition = computed(() => shown.value?.definition ?? EMPTY);
export const tree = computed(() => readTree(definition.value));
export const selectedId = signal(START);
export const selectedStep = computed(() => stepAt(selectedId.value));

export const versions = signal<{ earlier: Version[]; undone: Version[] }>({ earlier: [], undone: [] });
let lastWritten: DraftDefinition | undefined;
/** The field of the last change, so that all the typing in it is undone at once. */
let lastField: string | undefined;

// After a change of workflow or another tab's edit, an undo would throw away what it never showed.
definition.subscribe((current) => {
  if (JSON.stringify(current) === JSON.stringify(lastWritten)) return;
  versions.value = { earlier: [], undone: [] };
  selectedId.value = START;
  [lastWritten, lastField] = [current, undefined];
});

export function stepAt(id: string): Step | undefined {
  return stepsIn(tree.value).find((step) => step.id === id);
}

export function replaceDefinition(
  next: DraftDefinition,
  nextSelectedId = selectedId.value,
  field?: string,
): void {
  const { earlier } = versions.value;
  const isSameTyping = field !== undefined && field === lastField;
  versions.value = {
    earlier: isSameTyping ? earlier : [...earlier, currentVersion()].slice(-MOST_UNDOS),
    undone: [],
  };
  show({ definition: next, selectedId: nextSelectedId });
  lastField = field;
}

export function undo(): void {
  const { earlier, undone } = versions.value;
  const previous = earlier.at(-1);
  if (!previous) return;
  versions.value = { earlier: earlier.slice(0, -1), undone: [...undone, currentVersion()] };
  show(previous);
}

export function redo(): void {
  const { earlier, undone } = versions.value;
  const next = undone.at(-1);
  if (!next) return;
  versions.value = { earlier: [...earlier, currentVersion()], undone: undone.slice(0, -1) };
  show(next);
}

export function addStep(added: Step, slot: Slot): void {
  editTree((root) => {
    sameSlot(slot, root).column.steps.splice(slot.index, 0, withFreeName(added, root));
    return added;
  });
}

export function moveStep({ id }: Step, slot: Slot): void {
  editTree((root) => {
    const { step, column, index } = find(id, root);
    const target = sameSlot(slot, root).column;
    column.steps.splice(index, 1);
    target.steps.splice(target === column && index < slot.index ? slot.index - 1 : slot.index, 0, step);
    return step;
  });
}

export function moveOnce(step: Step, direction: "up" | "down"): void {
  const slot = nextSlot(step, tree.value, direction);
  if (slot) moveStep(step, slot);
}

/** Puts `container` in the step's place, with the step in its first column. */
export function wrapStep({ id }: Step, container: Step): void {
  editTree((root) => {
    const { step, column, index } = find(id, root);
    column.steps[index] = withFreeName(container, root);
    container.columns[0]?.steps.push(step);
    return container;
  });
}

export function deleteStep({ id }: Step): void {
  editTree((root) => {
    const { column, index } = find(id, root);
    column.steps.splice(index, 1);
    return (
      column.steps[index] ?? column.steps.at(-1) ?? stepsIn(root).find((it) => it.columns.includes(column))
    );
  });
}

/** Give `field` for a change that is made by typing. */
export function changeStep({ id }: Step, change: (step: Step) => void, field?: string): void {
  const changeIn = (root: Column) => {
    const { step } = find(id, root);
    change(step);
    return step;
  };
  editTree(changeIn, field && `${id} ${field}`);
}

/** A field that is `undefined` is removed. */
export function changeFields(step: Step, fields: Fields): void {
  changeStep(step, (changed) => Object.assign(changed.fields, fields), Object.keys(fields).join());
}

export function setModelOfAgents(model: string[]): void {
  editTree((root) => {
    const steps = stepsIn(root);
    for (const { type, fields } of steps) if (type === "agent") fields.model = model;
    return steps.find(({ id }) => id === selectedId.value);
  });
}

/** `edit` changes a copy, and gives the step to select. */
function editTree(edit: (root: Column) => Step | undefined, field?: string): void {
  const root = readTree(definition.value);
  const selected = edit(root);
  const next: DraftDefinition = JSON.parse(JSON.stringify(writeTree(definition.value, root)));
  replaceDefinition(next, (selected && idOf(selected, root, "0")) ?? START, field);
}

/** The id that the step will have once the tree is read again. */
function idOf(wanted: Step, column: Column, columnId: string): string | undefined {
  for (const [index, step] of column.steps.entries()) {
    const id = `${columnId}.${index}`;
    if (step === wanted) return id;
    const within = step.columns.map((inner, number) => idOf(wanted, inner, `${id}/${number}`)).find(Boolean);
    if (within) return within;
  }
  return undefined;
}

function find(id: string, root: Column): { step: Step; column: Column; index: number } {
  for (const column of columnsIn(root)) {
    const index = column.steps.findIndex((step) => step.id === id);
    const step = column.steps[index];
    if (step) return { step, column, index };
  }
  throw new Error(`There is no step at ${id}`);
}

/** The outermost column stands in for one that another tab has just removed. */
function sameSlot({ id }: Slot, root: Column): Pick<Slot, "column"> {
  return slotsIn(root).find((slot) => slot.id === id) ?? { column: root };
}

function withFreeName(step: Step, root: Column): Step {
  const taken = stepsIn(root).map(nameInRun);
  step.fields.name = uniqueName(nameInRun(step), taken, " ");
  return step;
}

function currentVersion(): Version {
  return { definition: definition.value, selectedId: selectedId.value };
}

function show(version: Version): void {
  const saved = shown.value;
  if (!saved) return;
  [lastWritten, lastField] = [version.definition, undefined];
  batch(() => {
    changeWorkflow(saved.id, { definition: version.definition });
    selectedId.value = version.selectedId;
  });
}
