// A workflow as JSON. Stored definitions are kept for good: add fields, and change none.

import type { JsonSchema } from "../../types/schemas.js";

/** A workflow as JSON, for `fromDefinition`. */
export interface WorkflowDefinition {
  version: 1;
  name?: string;
  description?: string;
  step: StepDefinition;
}

/** One step of a definition. */
export type StepDefinition = {
  /** Its name in events and errors. No two steps may have the same. Default: its path, such as `step.steps[1]`. */
  name?: string;
  /** Passes the step's input on, with the step's output added as this field. The input must be an object. */
  saveAs?: string;
} & (
  | {
      type: "agent";
      /** The id of one of `models`, or several ids to try in order. */
      model: string | string[];
      system?: string;
      /** A template. Default: the step's input. */
      prompt?: string;
      /** Names among `tools`. */
      tools?: string[];
      output?: JsonSchema;
      maxSteps?: number;
      maxTokens?: number;
      temperature?: number;
    }
  | {
      type: "tool";
      /** A name among `tools`. */
      tool: string;
      /** A template. Default: the step's input. */
      args?: string | Record<string, unknown>;
    }
  | {
      type: "use";
      /** A key of `steps`. */
      use: string;
      /** A template. Default: the step's input. */
      input?: unknown;
    }
  | {
      type: "value";
      /** A template. */
      value: unknown;
    }
  | { type: "sequence"; steps: StepDefinition[] }
  | { type: "parallel"; steps: Record<string, StepDefinition> }
  | {
      type: "branch";
      /** The first case whose condition holds is run. */
      cases: { when: Condition; step: StepDefinition }[];
      /** Default: the input is passed on. */
      otherwise?: StepDefinition;
    }
  | {
      type: "loop";
      step: StepDefinition;
      /** It reads the round's output as `{{output}}`. */
      until: Condition;
      maxRounds: number;
    }
  | {
      type: "map";
      step: StepDefinition;
      /** A template that gives the list. Default: the step's input. */
      items?: string | unknown[];
      /** Items for which it does not hold are left out. It can read `{{item}}` and `{{index}}`. */
      where?: Condition;
      /** A template for what `step` receives, which can read `{{item}}` and `{{index}}`. Default: the item. */
      itemInput?: unknown;
      concurrency?: number;
      onError?: "fail" | "collect";
    }
);

/** A test of values. `left` and `right` are templates. */
export type Condition =
  | {
      left: unknown;
      op: "equals" | "notEquals" | "greaterThan" | "atLeast" | "lessThan" | "atMost" | "contains";
      right: unknown;
    }
  | { left: unknown; op: "isEmpty" | "isNotEmpty" }
  | { all: Condition[] }
  | { any: Condition[] }
  | { not: Condition };
