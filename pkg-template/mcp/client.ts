// What is used of the official MCP clients, and where their two generations differ.

import { AgentError } from "../errors.js";
import type { JsonSchema } from "../types/schemas.js";
import { toFailure } from "./failure.js";

/** A tool as listed by an MCP server. */
export interface McpTool {
  readonly name: string;
  readonly title?: string | undefined;
  readonly description?: string | undefined;
  readonly inputSchema: JsonSchema;
  /** What the server claims about the tool. Rely on it only if you trust the server. */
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
  listTools(params?: { cursor: string }, options?: { cacheMode: "refresh" }): Promise<Page>;
  callTool(params: Call, options: CallOptions): Promise<object>;
}

interface ListedTool extends McpTool {
  execution?: { taskSupport?: string | undefined } | undefined;
  _meta?: Record<string, unknown> | undefined;
}

interface Page {
  tools: ListedTool[];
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
const METHOD_NOT_FOUND = -32601;
/** The longest that a timer can wait. The clients' default of a minute would overrule the tool's time-out. */
const NO_TIMEOUT = 2 ** 31 - 1;

/** Every tool of the server that a model may call, each name once. */
export async function listTools(client: McpClient): Promise<McpTool[]> {
  const tools = new Map<string, McpTool>();
  const cursors = new Set<string>();
  let cursor: string | undefined;
  while (cursors.size < MAX_PAGES) {
    const page = await readPage(client, cursor);
    for (const tool of page.tools) {
      if (isForModels(tool)) tools.set(tool.name, tool);
    }
    cursor = page.nextCursor;
    // An empty cursor is one like any other, but some servers send it on their last page.
    if (cursor == null || (cursor === "" && cursors.has(cursor))) return [...tools.values()];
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

/** Not one that runs only as a task, or one that only an MCP app's own page may call. */
function isForModels({ execution, _meta }: ListedTool): boolean {
  const { visibility } = Object(_meta?.ui);
  const isVisible = !Array.isArray(visibility) || visibility.includes("model");
  return isVisible && execution?.taskSupport !== "required";
}

async function readPage(client: McpClient, cursor: string | undefined): Promise<Page> {
  const params = cursor === undefined ? undefined : { cursor };
  try {
    return await (isV2(client)
      ? client.listTools(params, { cacheMode: "refresh" })
      : client.listTools(params));
  } catch (thrown) {
    // Client 1 asks even a server that says it has no tools.
    if (!params && Object(thrown).code === METHOD_NOT_FOUND) return { tools: [] };
    throw await toFailure(client, "the MCP server's tools could not be listed", thrown);
  }
}

/** The client tells the server when `signal` aborts. */
export async function callTool(client: McpClient, call: Call, signal: AbortSignal): Promise<object> {
  const options = { signal, timeout: NO_TIMEOUT };
  try {
    return await (isV2(client) ? client.callTool(call, options) : client.callTool(call, undefined, options));
  } catch (thrown) {
    throw await toFailure(client, "the call to the MCP server failed", thrown);
  }
}

function isV2(client: McpClient): client is ClientV2 {
  return "getProtocolEra" in client;
}
