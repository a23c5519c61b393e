export { branch, loop, parallel, sequence } from "./combinators.js";
export type { TypedWorkflow } from "./typed-workflow.js";
export type { Step, StepContext, Workflow, WorkflowOptions } from "./workflow.js";
