// Maps MiniLM, a BERT model, to what llama.cpp expects.

import { F32 } from "./encodings.mjs";
import { boolean, float32, string, uint32 } from "./values.mjs";
import { vocabularyMetadata } from "./vocabulary.mjs";

const MEAN_POOLING = 1;

// The pooler is left out: a sentence's embedding is the mean over its tokens.
export const tensorNames = {
  model: {
    "embeddings.word_embeddings": "token_embd",
    "embeddings.position_embeddings": "position_embd",
    "embeddings.token_type_embeddings": "token_types",
    "embeddings.LayerNorm": "token_embd_norm",
  },
  layerPrefix: "encoder.layer",
  layer: {
    "attention.self.query": "attn_q",
    "attention.self.key": "attn_k",
    "attention.self.value": "attn_v",
    "attention.output.dense": "attn_output",
    "attention.output.LayerNorm": "attn_output_norm",
    "intermediate.dense": "ffn_up",
    "output.dense": "ffn_down",
    "output.LayerNorm": "layer_output_norm",
  },
};

export function metadata(config, tokenizer) {
  return {
    "bert.attention.causal": boolean(false),
    "bert.attention.layer_norm_epsilon": float32(config.layer_norm_eps),
    "bert.pooling_type": uint32(MEAN_POOLING),
    "tokenizer.ggml.model": string("bert"),
    "tokenizer.ggml.token_type_count": uint32(config.type_vocab_size),
    ...vocabularyMetadata(tokenizer, markWordStart),
  };
}

export function convertTensor(tensor) {
  return { ...tensor, encoding: F32 };
}

/** WordPiece marks the pieces that continue a word, and llama.cpp those that start one. */
export function markWordStart(piece) {
  return piece.startsWith("##") ? piece.slice(2) : `▁${piece}`;
}
