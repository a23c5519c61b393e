// Maps SmolLM2, a Llama model, to what llama.cpp expects.

import { F32, Q8_0 } from "./encodings.mjs";
import { array, boolean, float32, string, uint32 } from "./values.mjs";
import { vocabularyMetadata } from "./vocabulary.mjs";

const FILE_TYPE_MOSTLY_Q8_0 = 7;

export const tensorNames = {
  model: {
    "model.embed_tokens": "token_embd",
    "model.norm": "output_norm",
  },
  layerPrefix: "model.layers",
  layer: {
    input_layernorm: "attn_norm",
    "self_attn.q_proj": "attn_q",
    "self_attn.k_proj": "attn_k",
    "self_attn.v_proj": "attn_v",
    "self_attn.o_proj": "attn_output",
    post_attention_layernorm: "ffn_norm",
    "mlp.gate_proj": "ffn_gate",
    "mlp.up_proj": "ffn_up",
    "mlp.down_proj": "ffn_down",
  },
};

export function metadata(config, tokenizer) {
  return {
    "general.file_type": uint32(FILE_TYPE_MOSTLY_Q8_0),
    "llama.attention.head_count_kv": uint32(config.num_key_value_heads),
    "llama.attention.layer_norm_rms_epsilon": float32(config.rms_norm_eps),
    "llama.rope.freq_base": float32(config.rope_theta),
    "tokenizer.ggml.model": string("gpt2"),
    "tokenizer.ggml.pre": string("smollm"),
    "tokenizer.ggml.merges": array(tokenizer.model.merges.map(string)),
    "tokenizer.ggml.bos_token_id": uint32(config.bos_token_id),
    "tokenizer.ggml.eos_token_id": uint32(config.eos_token_id),
    "tokenizer.ggml.add_bos_token": boolean(false),
    ...vocabularyMetadata(tokenizer),
  };
}

export function convertTensor(tensor, config) {
  // Matrices are nearly all of the size. The vectors are norms, which llama.cpp wants in full precision.
  const encoding = tensor.shape.length === 2 ? Q8_0 : F32;
  if (!/\.attn_[qk]\./.test(tensor.name)) return { ...tensor, encoding };

  const rowLength = tensor.shape[1];
  const rowsPerHead = config.hidden_size / config.num_attention_heads;
  const read = async () => interleaveHeadHalves(await tensor.read(), rowLength, rowsPerHead);
  return { ...tensor, encoding, read };
}

/**
 * Rotary position embedding turns a head's rows in pairs. The checkpoint pairs each row of the first
 * half with its like in the second, and llama.cpp pairs neighbours: rows 0 1 2 3 become 0 2 1 3.
 */
export function interleaveHeadHalves(matrix, rowLength, rowsPerHead) {
  const result = new Float32Array(matrix.length);
  const half = rowsPerHead / 2;
  const copyRow = (from, to) => {
    result.set(matrix.subarray(from * rowLength, (from + 1) * rowLength), to * rowLength);
  };

  for (let head = 0; head < matrix.length / rowLength; head += rowsPerHead) {
    for (let pair = 0; pair < half; pair++) {
      copyRow(head + pair, head + 2 * pair);
      copyRow(head + half + pair, head + 2 * pair + 1);
    }
  }
  return result;
}
