export { type CodeToolOptions, codeTool } from "./code-tool.js";
export type { CodeLimits } from "./limits.js";
