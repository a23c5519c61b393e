// What the reader of one type of step is given, and what it gives.

import type { Check, CheckedFields } from "../../checks.js";
import type { Parts } from "./parts.js";
import { readTemplate } from "./template.js";

export interface Reading {
  path: string;
  name: string;
  parts: Parts;
  /** Checks the fields that only this type has. Any further field is refused. */
  fields<Checks extends Record<string, Check<unknown>>>(checks: Checks): CheckedFields<Checks>;
  /** Reads a step within this one, and describes it to the core. */
  step: Check<object>;
}

export type StepReader = (reading: Reading) => {
  /** The step as the core reads it. */
  spec: unknown;
  /** Makes what `spec` receives from the step's input. */
  convertInput?: ((input: unknown) => unknown) | undefined;
};

export const inputTemplate: Check<(input: unknown) => unknown> = (value, path) => {
  const template = readTemplate(value, path, ["input"]);
  return (input) => template({ input });
};
