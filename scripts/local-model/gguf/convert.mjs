import { open, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as bert from "./bert.mjs";
import * as llama from "./llama.mjs";
import { listTensors } from "./safetensors.mjs";
import { ggufName } from "./tensor-names.mjs";
import { string, uint32 } from "./values.mjs";
import { encodeGguf } from "./writer.mjs";

const ARCHITECTURES = { bert, llama };

/** Converts the config.json, tokenizer.json and model.safetensors in `directory` to one GGUF file. */
export async function convertToGguf(directory, destination, onProgress) {
  const config = await readJson(join(directory, "config.json"));
  const architecture = ARCHITECTURES[config.model_type];
  if (!architecture) throw new Error(`Cannot convert a model of type ${config.model_type}.`);

  const tokenizer = await readJson(join(directory, "tokenizer.json"));
  const metadata = { ...commonMetadata(config), ...architecture.metadata(config, tokenizer) };

  const weights = await open(join(directory, "model.safetensors"));
  try {
    const tensors = (await listTensors(weights))
      .map((tensor) => ({ ...tensor, name: ggufName(tensor.name, architecture.tensorNames) }))
      .filter((tensor) => tensor.name !== undefined)
      .map((tensor) => architecture.convertTensor(tensor, config));
    await writeFile(destination, encodeGguf(metadata, tensors, onProgress));
  } finally {
    await weights.close();
  }
}

function commonMetadata(config) {
  const architecture = config.model_type;
  return {
    "general.architecture": string(architecture),
    [`${architecture}.block_count`]: uint32(config.num_hidden_layers),
    [`${architecture}.context_length`]: uint32(config.max_position_embeddings),
    [`${architecture}.embedding_length`]: uint32(config.hidden_size),
    [`${architecture}.feed_forward_length`]: uint32(config.intermediate_size),
    [`${architecture}.attention.head_count`]: uint32(config.num_attention_heads),
  };
}

async function readJson(path) {
  return JSON.parse(await readFile(path, "utf8"));
}
