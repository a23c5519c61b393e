import assert from "node:assert/strict";
import { open, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { test } from "node:test";
import * as bert from "../../scripts/local-model/gguf/bert.mjs";
import { F32, float16Bits, Q8_0 } from "../../scripts/local-model/gguf/encodings.mjs";
import * as llama from "../../scripts/local-model/gguf/llama.mjs";
import { listTensors } from "../../scripts/local-model/gguf/safetensors.mjs";
import { ggufName } from "../../scripts/local-model/gguf/tensor-names.mjs";
import { array, int32, string, uint32, uint64 } from "../../scripts/local-model/gguf/values.mjs";
import { vocabularyMetadata } from "../../scripts/local-model/gguf/vocabulary.mjs";
import { encodeGguf } from "../../scripts/local-model/gguf/writer.mjs";
import { temporaryDirectory } from "./temporary-directory.mjs";

const hex = (...parts) => Buffer.from(parts.join("").replaceAll(" ", ""), "hex");

test("every finite, non-negative float16 keeps its bits", () => {
  for (let bits = 0; bits < 0x7c00; bits++) {
    const exponent = bits >> 10;
    const fraction = (bits & 0x3ff) / 1024;
    const value = exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15);
    assert.equal(float16Bits(value), bits);
  }
});

test("other values round to the nearest float16, or are refused", () => {
  assert.equal(float16Bits(0.1), 0x2e66);
  assert.equal(float16Bits(1.9999), 0x4000);
  assert.throws(() => float16Bits(1e6), /not a usable/);
  assert.throws(() => float16Bits(Number.NaN), /not a usable/);
});

test("Q8_0 scales each block so that its largest magnitude is 127", () => {
  const values = new Float32Array(96);
  values.set([-254, 100, 3.2], 0);
  values.set([63.5, -1], 64);
  const block = (start) => Buffer.concat([hex(start)], 34);
  assert.deepEqual(Q8_0.encode(values), Buffer.concat(["0040 81 32 02", "", "0038 7f fe"].map(block)));
});

test("Q8_0 refuses a partial block", () => {
  assert.throws(() => Q8_0.encode(new Float32Array(33)), /multiple of 32/);
});

test("the halves of each attention head are interleaved, row by row", () => {
  const rows = (...numbers) => Float32Array.from(numbers.flatMap((row) => [row, row + 0.5]));
  const interleaved = llama.interleaveHeadHalves(rows(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11), 2, 6);
  assert.deepEqual(interleaved, rows(0, 3, 1, 4, 2, 5, 6, 9, 7, 10, 8, 11));
});

test("tensors get llama.cpp's names, and unused ones get none", () => {
  assert.equal(ggufName("model.norm.weight", llama.tensorNames), "output_norm.weight");
  assert.equal(ggufName("model.layers.31.mlp.up_proj.weight", llama.tensorNames), "blk.31.ffn_up.weight");
  assert.equal(ggufName("encoder.layer.0.output.dense.bias", bert.tensorNames), "blk.0.ffn_down.bias");
  assert.equal(ggufName("pooler.dense.weight", bert.tensorNames), undefined);
  assert.equal(ggufName("embeddings.position_ids", bert.tensorNames), undefined);
});

test("tokens are listed by id, and only ordinary ones are respelled", () => {
  const tokenizer = {
    model: { vocab: { "##ing": 2, "[CLS]": 0, fold: 1 } },
    added_tokens: [{ id: 0, content: "[CLS]", special: true }],
  };
  assert.deepEqual(vocabularyMetadata(tokenizer, bert.markWordStart), {
    "tokenizer.ggml.tokens": array(["[CLS]", "▁fold", "ing"].map(string)),
    "tokenizer.ggml.token_type": array([3, 1, 1].map(int32)),
  });
});

test("an array states its items' type and count, and a string its length in bytes", () => {
  assert.deepEqual(array([string("é")]).bytes, hex("08000000 0100000000000000", "0200000000000000 c3a9"));
});

test("a file holds its header and each tensor at a multiple of 32 bytes", async () => {
  const tensors = [
    { name: "a", shape: [1, 2], encoding: F32, read: async () => Float32Array.of(1, 2) },
    { name: "b", shape: [1], encoding: F32, read: async () => Float32Array.of(-2) },
  ];
  const header = hex(
    "47475546 03000000 0200000000000000 0100000000000000",
    "0100000000000000 6b 04000000 07000000",
    "0100000000000000 61 02000000 0200000000000000 0100000000000000 00000000 0000000000000000",
    "0100000000000000 62 01000000 0100000000000000 00000000 2000000000000000",
  );
  const expected = Buffer.alloc(192);
  expected.set(header, 0);
  expected.set(hex("0000803f 00000040"), 128);
  expected.set(hex("000000c0"), 160);

  assert.deepEqual(await buffer(encodeGguf({ k: uint32(7) }, tensors)), expected);
});

test("safetensors are read as float32, and a file that is cut short is refused", async (t) => {
  const header = JSON.stringify({
    __metadata__: { format: "pt" },
    half: { dtype: "BF16", shape: [2], data_offsets: [0, 4] },
    full: { dtype: "F32", shape: [1], data_offsets: [4, 8] },
    missing: { dtype: "F32", shape: [1], data_offsets: [8, 12] },
  });
  const path = join(temporaryDirectory(), "model.safetensors");
  await writeFile(path, [uint64(header.length).bytes, header, hex("803f 20c0", "0000003f")]);
  const file = await open(path);
  t.after(() => file.close());

  const [half, full, missing] = await listTensors(file);
  assert.deepEqual(await half.read(), Float32Array.of(1, -2.5));
  assert.deepEqual(await full.read(), Float32Array.of(0.5));
  await assert.rejects(missing.read(), /cut short/);
});
