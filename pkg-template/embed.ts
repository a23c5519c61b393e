import { fromBase64 } from "./base64.js";
import { core, enter } from "./bridge/core.js";
import { encode } from "./bridge/encode.js";
import { checkSignal, launch } from "./bridge/job.js";
import { encodeProgram, optionsSpec } from "./bridge/options.js";
import { type Definition, Table } from "./bridge/table.js";
import { AgentError } from "./errors.js";
import type { Scope } from "./types/messages.js";

export interface EmbedOptions {
  /** Labels the texts, in addition to the agent's `scope`. */
  scope?: Scope;
  signal?: AbortSignal;
}

/** What has arrived so far, all from one model. It is of use even if a later request fails. */
export interface Received {
  model?: string;
  vectors: (number[] | string)[];
}

export function embed(
  agent: Definition,
  texts: readonly string[],
  options: EmbedOptions = {},
  received: Received = { vectors: [] },
) {
  return new Promise<Float32Array[]>((resolve, reject) => {
    const { signal, ...settings } = { ...options };
    checkSignal(signal);
    const table = new Table();
    const optionsJson = encodeProgram({ agent }, optionsSpec(settings), table);
    const textsJson = encode(texts, "invalid_input");
    const instance = core();
    const { vectors } = received;
    launch({
      instance,
      run: enter(instance, ({ CoreRun }) => CoreRun.embed(table, optionsJson, textsJson)),
      environment: { table },
      signal,
      events: {
        push({ model, offset, vectors: batch }) {
          received.model = model as string;
          vectors.splice(offset as number, vectors.length, ...(batch as typeof vectors));
        },
      },
      onResult: (hasEnded) => resolve(hasEnded ? toFloats(received) : Promise.reject(signal?.reason)),
      onError: reject,
    });
  });
}

export async function toFloats({ model, vectors }: Received): Promise<Float32Array[]> {
  try {
    const floats = vectors.map((vector) =>
      typeof vector === "string" ? new Float32Array(fromBase64(vector).buffer) : Float32Array.from(vector),
    );
    // It is not enumerable, so the result still equals a plain array.
    return Object.defineProperty(floats, "model", { value: model });
  } catch (cause) {
    throw new AgentError("invalid_response", "a vector in the reply is not the base64 of floats", { cause });
  }
}
