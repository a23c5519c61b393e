// An embedding model that runs in a Web Worker, so that the page stays responsive.

import type { ModelAdapter, ModelTraits } from "agentfold";
import type { Answer } from "./embedder-worker";

/** Resolves once the model works. Nothing is downloaded before this call. `signal` ends the worker. */
export async function loadEmbedder(
  signal: AbortSignal,
  onProgress: (percent: number) => void,
): Promise<ModelAdapter & ModelTraits> {
  const worker = new Worker(new URL("./embedder-worker.ts", import.meta.url), { type: "module" });
  worker.onmessage = ({ data }: MessageEvent<number>) => onProgress(data);
  const ended = new Promise<never>((_, reject) => {
    worker.onerror = ({ message }) => reject(new Error(message || "the worker did not start"));
    signal.addEventListener("abort", () => {
      worker.terminate();
      reject(signal.reason);
    });
  });

  async function embed(texts: string[]): Promise<number[][]> {
    // Each request has its own channel, so no two answers get mixed up.
    const { port1, port2 } = new MessageChannel();
    const answered = new Promise<Answer>((resolve) => {
      port1.onmessage = ({ data }) => resolve(data);
    });
    worker.postMessage(texts, [port2]);
    const answer = await Promise.race([answered, ended]).finally(() => port1.close());
    if ("error" in answer) throw new Error(answer.error);
    return answer.vectors;
  }

  await embed(["Ready?"]);
  // Vectors are stored under this id. Change it with the model, and everything is embedded again.
  return { id: "all-MiniLM-L6-v2-q8", embed };
}
