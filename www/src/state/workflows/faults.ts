// What is wrong with the workflow that is shown, and at which step.

import { computed } from "@preact/signals";
import { buildWorkflow } from "../../agent/workflows/build";
import { settings } from "../settings";
import { definition, START, tree } from "./editing";
import { type Column, ROOT_PATH, stepsIn } from "./tree";

interface Fault {
  /** Of a step, or of the start for a fault of the whole. */
  id: string;
  message: string;
}

const NO_STEPS = /\.steps needs at least one step$/;

/** The first that the library finds. */
export const fault = computed<Fault | undefined>(() => {
  try {
    buildWorkflow(definition.value, settings.value);
    return undefined;
  } catch (error) {
    return placeFault((error as Error).message, tree.value);
  }
});

/** The library's messages about a definition start with a path. */
export function placeFault(message: string, root: Column): Fault {
  const isAbout = (path: string) => message.startsWith(`${path}.`) || message.startsWith(`${path} `);
  const step = stepsIn(root).findLast(({ path }) => isAbout(path));
  const id = step?.id ?? START;
  if (NO_STEPS.test(message))
    return { id, message: step ? "Add a step to the empty place in it." : "Add a step." };
  const path = step?.path ?? ROOT_PATH;
  return { id, message: isAbout(path) ? message.slice(path.length + 1) : message };
}
