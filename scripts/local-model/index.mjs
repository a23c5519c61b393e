// Small real models on this machine, with no key. Starting one gives `{ baseURL, model, stop() }`.

import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { provide } from "../toolchain/requirement.mjs";
import { say } from "../toolchain/status.mjs";
import { llamaServer } from "./llama-cpp.mjs";
import { modelFile } from "./model-file.mjs";
import { CHAT_MODEL, EMBEDDING_MODEL } from "./models.mjs";
import { startServer } from "./server.mjs";

const CHAT_TEMPLATE = fileURLToPath(new URL("chat-template.jinja", import.meta.url));

// llama.cpp's threads spin while they wait for each other, so taking every core makes it slower.
const THREADS = Math.min(4, Math.ceil(availableParallelism() / 2));

/** What `startLocalModel` needs, for a caller that would provide it sooner. */
export function localModelRequirements() {
  return [llamaServer(), modelFile(CHAT_MODEL)];
}

/** Serves the demo model at /chat/completions, /responses and /messages. Its default temperature is 0. */
export function startLocalModel({ chatTemplate = CHAT_TEMPLATE } = {}) {
  return serve(CHAT_MODEL, [
    "--jinja",
    ["--chat-template-file", chatTemplate],
    ["--ctx-size", 4096],
    ["--temp", 0],
    // A model this small can repeat itself until the context is full.
    ["--n-predict", 256],
  ]);
}

/** Serves the embedding model at /embeddings. */
export function startLocalEmbeddings() {
  return serve(EMBEDDING_MODEL, ["--embeddings", ["--ctx-size", 512]]);
}

async function serve(model, options) {
  const server = llamaServer();
  const weights = modelFile(model);
  await Promise.all([provide(server), provide(weights)]);

  const args = [
    ["--model", weights.path],
    ["--alias", model.name],
    ["--threads", THREADS],
    ["--parallel", 1],
    ...options,
  ];
  say(`Starting ${model.name} with ${server.path}`);
  const { baseURL, stop } = await startServer(server.path, args.flat().map(String));
  return { baseURL, model: model.name, stop };
}
