// A memory's embedding models. The core sends each request, so its check of labels, its limits and its retries apply.

import { Agent } from "../agent.js";
import { define } from "../bridge/encode.js";
import { optionsSpec } from "../bridge/options.js";
import { embed, type Received, toFloats } from "../embed.js";
import { AgentError } from "../errors.js";
import { ModelRegistry } from "../models.js";
import type { ModelChoice, ModelInfo, ModelRef, ModelTraits } from "../types/models.js";
import type { NewEmbedding, VectorSpace } from "./backend.js";
import { refusingAs, vector } from "./checks.js";

/** What the core calls an adapter that has no id. */
const UNNAMED_ADAPTER = "adapter";

export interface EmbeddingModel {
  ref: ModelRef;
  id: string;
  /** What its vectors are stored under: its id, and the provider's name for it if that is another. */
  name: string;
  allowScopes: string[];
}

interface Embedded {
  /** For the first texts. They are for all of them unless there is a `failure`. */
  embeddings: NewEmbedding[];
  failure?: { reason: unknown };
}

let hasWarnedOfUnnamed = false;

export class Embedder {
  readonly #refs: ModelRef[];
  readonly #registry: ModelRegistry | undefined;
  /** By name, the length of the vectors that a model made last. An option such as `dimensions` can change it. */
  readonly #dimensions = new Map<string, number>();

  constructor(choice: ModelChoice | undefined, registry: ModelRegistry | undefined) {
    this.#refs = choice === undefined ? [] : [choice].flat();
    this.#registry = registry;
    if (choice === undefined) return;
    checkChoice(choice, registry);
    checkNames(this.models());
  }

  /** In the order of the chain. A registry is read anew, as it is for each run. */
  models(): EmbeddingModel[] {
    return this.#refs.map((ref) => {
      const { id, model, allowScopes } = this.#describe(ref);
      return { ref, id, name: model === undefined || model === id ? id : `${id} (${model})`, allowScopes };
    });
  }

  /** The model that the caller's own vectors are taken to be from. It is empty if there is none. */
  ownModel(): string {
    return this.models()[0]?.name ?? "";
  }

  /** Whether `model` still makes vectors that can be compared with those of `space`, as far as is known. */
  makes(model: EmbeddingModel, space: VectorSpace): boolean {
    const dimensions = this.#dimensions.get(model.name) ?? space.dimensions;
    return model.name === space.model && dimensions === space.dimensions;
  }

  /** It gives a failure together with the vectors that came before it, since those were paid for. */
  async embed(
    models: EmbeddingModel[],
    texts: string[],
    options: { scope: string[]; signal: AbortSignal | undefined },
  ): Promise<Embedded> {
    const agent = define(optionsSpec({ model: models.map(({ ref }) => ref), models: this.#registry }));
    const received: Received = { vectors: [] };
    let failure: Embedded["failure"];
    const vectors = await embed(agent, texts, options, received).catch((reason: unknown) => {
      failure = { reason };
      return toFloats(received);
    });
    const model = models.find(({ id }) => id === received.model)?.name;
    if (model === undefined) return { embeddings: [], failure };

    const dimensions = checkVectors(vectors, model);
    this.#dimensions.set(model, dimensions);
    return { embeddings: vectors.map((vector) => ({ model, dimensions, vector })), failure };
  }

  #describe(ref: ModelRef): ModelInfo {
    if (typeof ref === "string") return (this.#registry ?? new ModelRegistry()).get(ref);
    const registry = new ModelRegistry();
    if ("protocol" in ref) {
      registry.register(ref);
    } else {
      const { id = UNNAMED_ADAPTER, allowScopes } = ref as ModelTraits;
      registry.registerAdapter(id, ref, { allowScopes });
    }
    return registry.list()[0] as ModelInfo;
  }
}

/** Those of `models` that may get text with these labels. The core checks that again for each request. */
export function clearedFor(models: EmbeddingModel[], scopes: string[]): EmbeddingModel[] {
  return models.filter(({ allowScopes }) => scopes.every((scope) => allowScopes.includes(scope)));
}

/** An agent does the checking, and knows the option as `model`. */
function checkChoice(model: ModelChoice, models: ModelRegistry | undefined): void {
  try {
    new Agent({ model, models });
  } catch (error) {
    if (!(error instanceof AgentError)) throw error;
    throw new AgentError(error.code, error.message.replace(/^model\b/, "embed"), { cause: error.cause });
  }
}

function checkNames(models: EmbeddingModel[]): void {
  const unnamed = models.filter(({ name }) => name === UNNAMED_ADAPTER);
  const hasSharedId = models.some((one) => models.some(({ id, name }) => id === one.id && name !== one.name));
  if (hasSharedId || unnamed.length > 1) {
    const message = "embed: give each model its own id, so that their vectors can be told apart";
    throw new AgentError("invalid_config", message);
  }
  if (unnamed.length > 0 && !hasWarnedOfUnnamed) {
    hasWarnedOfUnnamed = true;
    console.warn(
      "agentfold: give the embedding adapter an id that names its model. Without one, a memory notices a change of model only if the vectors change in length.",
    );
  }
}

/** Gives their length. */
function checkVectors(vectors: Float32Array[], model: string): number {
  const lengths = refusingAs("invalid_response", () =>
    vectors.map((values) => vector(values, `a vector from ${model}`).length),
  );
  if (new Set(lengths).size > 1) {
    throw new AgentError("invalid_response", `the vectors from ${model} differ in length`);
  }
  return lengths[0] as number;
}
