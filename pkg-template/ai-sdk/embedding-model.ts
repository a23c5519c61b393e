import { AgentError } from "../errors.js";
import type { ModelAdapter } from "../types/models.js";
import { checkVersionAndOptions } from "./model/check.js";
import { toFailure } from "./model/failure.js";
import { Keys } from "./model/keys.js";

/** An embedding model of an AI SDK provider. */
interface EmbeddingModel {
  readonly specificationVersion: "v2" | "v3" | "v4";
  readonly provider: string;
  readonly modelId: string;
  readonly maxEmbeddingsPerCall: number | undefined | PromiseLike<number | undefined>;
  doEmbed(options: never): PromiseLike<{ embeddings: number[][] }>;
}

/** The most texts that the core gives an adapter at once. */
const DEFAULT_BATCH = 100;

/**
 * Lets an agent or a memory use an embedding model from an AI SDK provider package. `callOptions`, such as
 * `providerOptions`, are sent with each request.
 */
export function fromEmbeddingModel<Model extends EmbeddingModel>(
  model: Model,
  callOptions?: Omit<Parameters<Model["doEmbed"]>[0], "values" | "abortSignal">,
): ModelAdapter & { readonly id: string } {
  const options: { headers?: Record<string, string | undefined> } = callOptions ?? {};
  checkArguments(model, options);

  async function embed(texts: string[], { signal }: { signal: AbortSignal }): Promise<number[][]> {
    try {
      const batch = batchSize(await model.maxEmbeddingsPerCall);
      const vectors: number[][] = [];
      for (let start = 0; start < texts.length; start += batch) {
        const values = texts.slice(start, start + batch);
        vectors.push(
          ...(await model.doEmbed({ ...options, values, abortSignal: signal } as never)).embeddings,
        );
      }
      return vectors;
    } catch (thrown) {
      signal.throwIfAborted();
      throw toFailure(thrown, await new Keys(model).forFailure(thrown, options));
    }
  }

  return {
    id: `${model.provider}:${model.modelId}`,
    embed,
    // Where the limit is known at once, the core makes the batches, and so it repeats only the one that failed.
    $compat: { embeddingBatch: batchSize(model.maxEmbeddingsPerCall) },
  };
}

function batchSize(limit: unknown): number {
  return typeof limit === "number" && limit >= 1 ? Math.min(limit, DEFAULT_BATCH) : DEFAULT_BATCH;
}

function checkArguments(model: EmbeddingModel, options: unknown): void {
  if (typeof model?.doEmbed !== "function") {
    throw refusal(
      'model must be a provider\'s embedding model, such as openai.embedding("text-embedding-3-small") gives',
    );
  }
  checkVersionAndOptions(model.specificationVersion, options, refusal);
}

function refusal(problem: string): AgentError {
  return new AgentError("invalid_config", `fromEmbeddingModel: ${problem}`);
}
