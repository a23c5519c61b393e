// The official MCP clients and servers, in each pairing that can talk, connected over HTTP on loopback.

import {
  Client as ClientV2,
  StreamableHTTPClientTransport as TransportV2,
} from "@modelcontextprotocol/client";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as TransportV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { Server as ServerV1 } from "@modelcontextprotocol/sdk/server/index.js";
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { createMcpHandler, Server as ServerV2 } from "@modelcontextprotocol/server";
import { serve } from "./server.mjs";

const INFO = { name: "test", version: "1.0.0" };
const OPTIONS = { capabilities: { tools: {} } };

// A server takes `list(cursor)` and `call(params, signal)`, and gives a handler for requests.

async function serverV1({ list, call }) {
  const server = new ServerV1(INFO, OPTIONS);
  server.setRequestHandler(ListToolsRequestSchema, ({ params }) => list(params?.cursor));
  server.setRequestHandler(CallToolRequestSchema, ({ params }, { signal }) => call(params, signal));
  const transport = new WebStandardStreamableHTTPServerTransport({ sessionIdGenerator: () => "session" });
  await server.connect(transport);
  return (request) => transport.handleRequest(request);
}

function serverV2({ list, call }) {
  const handler = createMcpHandler(() => {
    const server = new ServerV2(INFO, OPTIONS);
    server.setRequestHandler("tools/list", ({ params }) => list(params?.cursor));
    server.setRequestHandler("tools/call", ({ params }, { mcpReq }) => call(params, mcpReq.signal));
    return server;
  });
  return (request) => handler.fetch(request);
}

function clientV1(url, options) {
  return [new ClientV1(INFO), new TransportV1(url, options)];
}

function clientV2(url, options) {
  return [new ClientV2(INFO, { versionNegotiation: { mode: "auto" } }), new TransportV2(url, options)];
}

/**
 * Gives a function that connects a client to a server with `handlers`, until the test `t` ends. Its last argument
 * holds the transport's options, and a `query` for the URL.
 */
function pairing(makeClient, makeServer) {
  return async (t, handlers, { query = "", ...options } = {}) => {
    const origin = await serve(t, await makeServer(handlers));
    const [client, transport] = makeClient(new URL(origin + query), options);
    await client.connect(transport);
    t.after(() => client.close());
    return client;
  };
}

/** Serves `handlers` until the test `t` ends, for a client that the test makes itself. Gives the URL. */
export function startServer(t, handlers) {
  return serve(t, serverV2(handlers));
}

export const PAIRINGS = {
  "client 1 with server 1": pairing(clientV1, serverV1),
  "client 1 with server 2": pairing(clientV1, serverV2),
  "client 2 with server 1": pairing(clientV2, serverV1),
  "client 2 with server 2": pairing(clientV2, serverV2),
};

/** Handlers for `tools`, each a listing with a `run(args, signal)`. They are listed two to a page. */
export function offering(tools) {
  const listed = tools.map(({ run, ...listing }) => ({ inputSchema: { type: "object" }, ...listing }));
  return {
    list(cursor = "0") {
      const end = Number(cursor) + 2;
      const page = { tools: listed.slice(Number(cursor), end) };
      return end < listed.length ? { ...page, nextCursor: String(end) } : page;
    },
    call: (params, signal) => tools.find(({ name }) => name === params.name).run(params.arguments, signal),
  };
}

export function textResult(text) {
  return { content: [{ type: "text", text }] };
}
