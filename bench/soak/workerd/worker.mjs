// The Worker under the soak. `/<kind>/<protocol>` is a chat endpoint, and `/memory` tells the Wasm's size.

import "./memories.mjs";
import { Agent, ModelRegistry, tool } from "agentfold";
import { conversationObject, routeToConversations } from "agentfold/cloudflare";
import { createHandler } from "agentfold/http";
import { memoryStore } from "agentfold/stores";
import { definitionsOf } from "../own-tools.mjs";
import { wasmUse } from "./memories.mjs";

function toolNamed(name, execute, options) {
  return tool({ name, description: name, parameters: { type: "object" }, execute, ...options });
}

const TOOLS = [
  toolNamed("look", () => ({ rows: Array(100).fill("A row of a table.") })),
  toolNamed("break", () => Promise.reject(new Error("It broke."))),
];
const pay = toolNamed("pay", () => "Sent.", { needsApproval: true });

let owners = 0;

/** Made anew for each request, as a Worker's is, with some tools of its own and a hook that reads the context. */
function makeAgent(env, sharedTools) {
  const owner = `agent${owners++}`;
  const ownTools = definitionsOf(owner).map((definition) =>
    tool({ ...definition, execute: () => "Unused." }),
  );
  const model = { protocol: "openai-compat", model: "mock", baseURL: env.BASE_URL };
  return new Agent({
    models: new ModelRegistry().register(model),
    model: "mock",
    system: owner,
    tools: [...sharedTools, ...ownTools],
    retry: { attempts: 2, initialMs: 0 },
    hooks: { beforeStep: ({ context }) => ({ stop: context.messages.length > 1_000 }) },
  });
}

const agent = (env) => makeAgent(env, [...TOOLS, pay]);
const store = memoryStore();
const common = { authorize: () => ({ owner: "alice" }), onError() {} };

export const Conversation = conversationObject({ agent, onError() {} });

function endpointsFor(protocol) {
  return {
    stateless: createHandler({ ...common, protocol, agent: (env) => makeAgent(env, TOOLS) }),
    stored: createHandler({ ...common, protocol, agent, store }),
    object: routeToConversations({ ...common, protocol, namespace: (env) => env.CONVERSATIONS }),
  };
}

const ENDPOINTS = { "ai-sdk": endpointsFor("ai-sdk"), "ag-ui": endpointsFor("ag-ui") };

/** The store's logs are data, not a leak, so they are deleted first. */
async function reportMemory() {
  for (const id of await store.list()) await store.delete(id);
  return Response.json(wasmUse());
}

export default {
  fetch(request, env, ctx) {
    const [, kind, protocol] = new URL(request.url).pathname.split("/");
    return kind === "memory" ? reportMemory() : ENDPOINTS[protocol][kind](request, env, ctx);
  },
};
