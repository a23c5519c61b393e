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

export function embed(agent: Definition, texts: readonly string[], options: EmbedOptions = {}) {
  return new Promise<Float32Array[]>((resolve, reject) => {
    const { signal, ...settings } = options;
    checkSignal(signal);
    const table = new Table();
    const optionsJson = encodeProgram({ agent }, optionsSpec(settings), table);
    const textsJson = encode(texts, "invalid_input");
    const instance = core();
    const vectors: (number[] | string)[] = [];
    launch({
      instance,
      run: enter(instance, ({ CoreRun }) => CoreRun.embed(table, optionsJson, textsJson)),
      environment: { table },
      signal,
      events: {
        push({ offset, vectors: batch }) {
          vectors.splice(offset as number, vectors.length, ...(batch as typeof vectors));
        },
      },
      onResult: (hasEnded) => resolve(hasEnded ? toFloats(vectors) : Promise.reject(signal?.reason)),
      onError: reject,
    });
  });
}

async function toFloats(vectors: (number[] | string)[]): Promise<Float32Array[]> {
  try {
    return vectors.map((vector) =>
      typeof vector === "string" ? fromBase64(vector) : Float32Array.from(vector),
    );
  } catch (cause) {
    throw new AgentError("invalid_response", "a vector in the reply is not the base64 of floats", { cause });
  }
}

function fromBase64(text: string): Float32Array {
  return new Float32Array(Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)).buffer);
}
