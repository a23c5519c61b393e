export { branch, loop, map, parallel, sequence } from "./combinators.js";
export { fromDefinition } from "./definition/from-definition.js";
export type { DefinitionParts } from "./definition/parts.js";
export { workflowSchema } from "./definition/schema.js";
export type { Condition, StepDefinition, WorkflowDefinition } from "./definition/types.js";
export type { ItemResult, MapOptions } from "./map.js";
export type { TypedWorkflow } from "./typed-workflow.js";
export type { Step, StepContext, StepOrTool, Workflow, WorkflowOptions } from "./workflow.js";
