export type { McpClient, McpTool } from "./client.js";
export { type McpToolsOptions, mcpTools } from "./tools.js";
