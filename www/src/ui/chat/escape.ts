import { isRunning } from "../../state/chat";
import { stop } from "./composer";

export function stopOnEscape(event: KeyboardEvent): void {
  if (isRunning.value && isEscapeFree(event)) stop();
}

/** Escape stops a run from anywhere, unless the key is meant for something else. */
export function isEscapeFree(event: KeyboardEvent): boolean {
  // It also cancels a word that an input method is composing, and it repeats if it is held to close a dialog.
  const isTaken = event.defaultPrevented || event.isComposing || event.repeat;
  return event.key === "Escape" && !isTaken && !document.querySelector("dialog[open]");
}
