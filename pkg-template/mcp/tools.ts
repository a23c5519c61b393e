import { isObject } from "../bridge/encode.js";
import { loadCore } from "../bridge/load-core.js";
import { checkedTool } from "../bridge/tools.js";
import { AgentError } from "../errors.js";
import type { Scope } from "../types/messages.js";
import type { JsonSchema, StandardSchema } from "../types/schemas.js";
import type { Tool } from "../types/tools.js";
import { callTool, listTools, type McpClient, type McpTool } from "./client.js";
import { legalNamer } from "./names.js";
import { readResult } from "./result.js";

type ServerTool = Tool<Record<string, unknown>>;

/** The options of `mcpTools`. */
export interface McpToolsOptions {
  /** Added before each tool's name, as in `"github_"`, to keep the tools of several servers apart. */
  prefix?: string;
  /**
   * Which tools need approval. A function is called once for each tool. It returns a boolean, or another
   * function that decides for each call.
   */
  needsApproval?: boolean | ((tool: McpTool) => ServerTool["needsApproval"]);
  /** Labels the tools' results and errors. A function is called once for each tool. */
  scope?: Scope | ((tool: McpTool) => Scope | undefined);
  /** The scopes that the tools may be called with. A function is called once for each tool. */
  allowScopes?: Tool["allowScopes"] | ((tool: McpTool) => Tool["allowScopes"]);
  /** What happens to a call that `allowScopes` does not allow. Default: `"deny"`. */
  ifNotCleared?: Tool["ifNotCleared"];
}

const OPTION_TYPES = new Map([
  ["prefix", ["string"]],
  ["needsApproval", ["boolean", "function"]],
  ["scope", ["string", "list", "function"]],
  ["allowScopes", ["list", "function"]],
  ["ifNotCleared", ["string"]],
]);

/**
 * Returns the tools that an MCP server offers now. You connect the client before this call, and close it when
 * you are done.
 */
export async function mcpTools(client: McpClient, options: McpToolsOptions = {}): Promise<ServerTool[]> {
  checkArguments(client, options);
  const { prefix = "", needsApproval, scope } = options;
  const listed = await listTools(client);
  const legalName = legalNamer(listed.map(({ name }) => prefix + name));
  return listed.map((tool) =>
    define(toParameters(tool.inputSchema), {
      name: legalName(prefix + tool.name),
      description: tool.description ?? tool.title ?? "",
      needsApproval: (typeof needsApproval === "function" ? needsApproval(tool) : needsApproval) ?? false,
      scope: typeof scope === "function" ? scope(tool) : scope,
      ...clearanceOf(tool, options),
      async execute(args, { signal }) {
        const result = await callTool(client, { name: tool.name, arguments: args }, signal);
        await loadCore();
        return readResult(result, client);
      },
    }),
  );
}

/** A tool for which the function gives no list is not restricted, whatever `ifNotCleared` says. */
function clearanceOf(tool: McpTool, { allowScopes, ifNotCleared }: McpToolsOptions) {
  if (typeof allowScopes !== "function") return { allowScopes, ifNotCleared };
  const scopes = allowScopes(tool);
  return scopes === undefined ? {} : { allowScopes: scopes, ifNotCleared };
}

function checkArguments(client: McpClient, options: McpToolsOptions): void {
  const refusal = (problem: string) => new AgentError("invalid_config", `mcpTools: ${problem}`);
  if (typeof client?.listTools !== "function" || typeof client.callTool !== "function") {
    throw refusal("client must be a connected Client of the official MCP SDK");
  }
  if (!isObject(options)) throw refusal("options must be an object");
  for (const [name, value] of Object.entries(options)) {
    const types = OPTION_TYPES.get(name);
    if (!types) throw refusal(`${name} is no option; there are: ${[...OPTION_TYPES.keys()].join(", ")}`);
    if (value !== undefined && !types.includes(Array.isArray(value) ? "list" : typeof value)) {
      throw refusal(`${name} must be a ${types.join(" or a ")}`);
    }
  }
}

/** Servers leave out what goes without saying, and name drafts that some providers refuse. */
function toParameters({ $schema, ...schema }: JsonSchema): JsonSchema {
  return { ...schema, type: "object", properties: schema.properties ?? {} };
}

/** If the core cannot validate by `parameters`, the model still sees them, and the server does the validating. */
function define(parameters: JsonSchema, definition: Omit<ServerTool, "parameters">): ServerTool {
  const defined = { ...definition, parameters, $fallbackParameters: acceptingAll(parameters) };
  return checkedTool(defined);
}

function acceptingAll(schema: JsonSchema): StandardSchema {
  return { "~standard": { validate: (value) => ({ value }), jsonSchema: { input: () => schema } } };
}
