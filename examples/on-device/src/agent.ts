import type { Wllama } from "@wllama/wllama";
import { Agent, type ModelConfig } from "agentfold";
import { wllamaAdapter } from "./wllama-adapter";

/** Gives an agent for each order of the two models. `onSend` receives each body that goes to the remote model. */
export function createAgents(loading: Promise<Wllama>, onSend: (body: string) => void) {
  const onDevice = { ...wllamaAdapter(loading), id: "on-device", allowScopes: ["pii"] };

  // Put a real model here. It has no `allowScopes`, so it receives nothing that is labelled.
  const remote: ModelConfig = {
    id: "remote",
    protocol: "openai-compat",
    model: "stand-in",
    baseURL: import.meta.env.VITE_REMOTE_URL || "/llm/v1",
    async fetch(url, init) {
      onSend(await new Response(init?.body).text());
      return fetch(url, init);
    },
  };

  const settings = {
    system: "You answer briefly.",
    temperature: 0,
    // A model this small can repeat itself until its context window is full.
    maxTokens: 200,
  };
  return {
    remoteFirst: new Agent({ ...settings, model: [remote, onDevice] }),
    onDeviceFirst: new Agent({ ...settings, model: [onDevice, remote] }),
  };
}
