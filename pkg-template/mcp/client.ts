// What is used of the official MCP clients, and where their two generations differ.

import { AgentError } from "../errors.js";
import type { JsonSchema } from "../types/schemas.js";

/** A tool as its server lists it. */
export interface McpTool {
  readonly name: string;
  readonly title?: string | undefined;
  readonly description?: string | undefined;
  readonly inputSchema: JsonSchema;
  /** The server's own claims, which nothing checks. */
  readonly annotations?:
    | {
        readonly readOnlyHint?: boolean | undefined;
        readonly destructiveHint?: boolean | undefined;
        readonly idempotentHint?: boolean | undefined;
        readonly openWorldHint?: boolean | undefined;
      }
    | undefined;
}

/** A connected `Client` of `@modelcontextprotocol/client` or `@modelcontextprotocol/sdk`. */
export type McpClient = ClientV1 | ClientV2;

interface ClientV1 {
  listTools(params?: { cursor: string }): Promise<Page>;
  callTool(params: Call, resultSchema: undefined, options: CallOptions): Promise<object>;
}

interface ClientV2 {
  getProtocolEra(): unknown;
  listTools(params?: { cursor: string }): Promise<Page>;
  callTool(params: Call, options: CallOptions): Promise<object>;
}

interface Page {
  tools: McpTool[];
  nextCursor?: string | undefined;
}

interface Call {
  name: string;
  arguments: Record<string, unknown>;
}

interface CallOptions {
  signal: AbortSignal;
  timeout: number;
}

const MAX_PAGES = 1000;
/** The longest that a timer can wait. The clients' default of a minute would overrule the tool's time-out. */
const NO_TIMEOUT = 2 ** 31 - 1;

/** Every tool of the server, each name once. */
export async function listTools(client: McpClient): Promise<McpTool[]> {
  const tools = new Map<string, McpTool>();
  const cursors = new Set<string>();
  let cursor: string | undefined;
  while (cursors.size < MAX_PAGES) {
    const page = await readPage(client, cursor);
    for (const tool of page.tools) tools.set(tool.name, tool);
    cursor = page.nextCursor;
    if (!cursor) return [...tools.values()];
    if (cursors.has(cursor)) {
      throw new AgentError(
        "invalid_response",
        "the MCP server's list of tools never ends: a cursor came twice",
      );
    }
    cursors.add(cursor);
  }
  throw new AgentError("limit_exceeded", `the MCP server's list of tools has over ${MAX_PAGES} pages`);
}

async function readPage(client: McpClient, cursor: string | undefined): Promise<Page> {
  try {
    return await client.listTools(cursor === undefined ? undefined : { cursor });
  } catch (cause) {
    const reason = cause instanceof Error ? cause.message : String(cause);
    throw new AgentError("provider", `the MCP server's tools could not be listed: ${reason}`, { cause });
  }
}

/** The client tells the server when `signal` aborts. */
export function callTool(client: McpClient, call: Call, signal: AbortSignal): Promise<object> {
  const options = { signal, timeout: NO_TIMEOUT };
  return "getProtocolEra" in client
    ? client.callTool(call, options)
    : client.callTool(call, undefined, options);
}
