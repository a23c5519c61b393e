// Moves the keyboard's focus between the canvas and the inspector.

import { signal } from "@preact/signals";
import { selectedId } from "../../state/workflows/editing";

/** The canvas focuses this box once it has drawn it. */
export const wantedFocus = signal<{ id: string } | undefined>(undefined);

export function focusSelected(): void {
  wantedFocus.value = { id: selectedId.value };
}

export function focusInspector(): void {
  document.querySelector<HTMLElement>(".workflow-inspector h2")?.focus();
}

export function elementOf(boxId: string): HTMLElement | null {
  return document.querySelector(`[data-box="${boxId}"]`);
}
