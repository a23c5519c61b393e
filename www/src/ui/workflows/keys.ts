// The editor's keys.

import { deleteStep, moveOnce, redo, selectedId, stepAt, tree, undo } from "../../state/workflows/editing";
import { isRunning, stopRun } from "../../state/workflows/run";
import type { Step } from "../../state/workflows/tree";
import { isEscapeFree } from "../chat/escape";
import { focusSelected, wantedFocus } from "./focus";
import { layOut } from "./layout";

const DIRECTIONS: Record<string, "up" | "down"> = {
  ArrowUp: "up",
  ArrowLeft: "up",
  ArrowDown: "down",
  ArrowRight: "down",
};

export function onCanvasKey(event: KeyboardEvent): void {
  // A key may come before the canvas has moved the focus for the one before.
  const id = wantedFocus.value?.id ?? (event.target as HTMLElement).dataset.box;
  if (id === undefined) return;
  const step = stepAt(id);
  const direction = DIRECTIONS[event.key];
  if (direction && event.altKey) {
    if (step) moveAndFocus(step, direction);
  } else if (direction) {
    focusNeighbour(id, direction);
  } else if (step && (event.key === "Delete" || event.key === "Backspace")) {
    deleteStep(step);
    focusSelected();
  } else {
    return;
  }
  event.preventDefault();
}

/** For keys that work anywhere in the view. A field keeps its own undo. */
export function onEditorKey(event: KeyboardEvent): void {
  if (event.isComposing || document.querySelector("dialog[open]")) return;
  const target = event.target as HTMLElement;
  const letter =
    (event.ctrlKey || event.metaKey) &&
    !target.matches("textarea, input:not([type=checkbox])") &&
    event.key.toLowerCase();
  if (event.key === "Escape" && !isRunning.value && target.closest(".workflow-inspector")) {
    focusSelected();
  } else if (letter === "z" || letter === "y") {
    if (letter === "y" || event.shiftKey) redo();
    else undo();
    focusSelected();
  } else {
    return;
  }
  event.preventDefault();
}

/** It works from any view, as it does for the chat. */
export function stopWorkflowOnEscape(event: KeyboardEvent): void {
  if (isEscapeFree(event)) stopRun();
}

function moveAndFocus(step: Step, direction: "up" | "down"): void {
  moveOnce(step, direction);
  focusSelected();
}

function focusNeighbour(id: string, direction: "up" | "down"): void {
  const boxes = layOut(tree.value, new Set()).boxes.filter(({ kind }) => kind !== "label");
  const next = boxes[boxes.findIndex((box) => box.id === id) + (direction === "up" ? -1 : 1)];
  if (!next) return;
  if (next.kind !== "slot") selectedId.value = next.id;
  wantedFocus.value = { id: next.id };
}
