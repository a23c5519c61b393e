export { branch, loop, parallel, sequence } from "./combinators.js";
export type { Step, StepContext, Workflow, WorkflowOptions } from "./workflow.js";
