import { isRunning } from "../../state/chat";
import { stop } from "./composer";

/** Escape stops the run from anywhere, unless the key is meant for something else. */
export function stopOnEscape(event: KeyboardEvent): void {
  if (event.key !== "Escape" || !isRunning.value) return;
  // It also cancels a word that an input method is composing, and it repeats if it is held to close a dialog.
  const isTaken = event.defaultPrevented || event.isComposing || event.repeat;
  if (!isTaken && !document.querySelector("dialog[open]")) stop();
}
