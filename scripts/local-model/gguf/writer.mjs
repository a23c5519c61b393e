// Lays out a GGUF file: counts, metadata, a table of the tensors, then their data.

import { concatenate, string, uint32, uint64 } from "./values.mjs";

const MAGIC = Buffer.from("GGUF");
const VERSION = 3;
const ALIGNMENT = 32;

/**
 * Yields the bytes of a file. `metadata` maps keys to typed values, and each tensor is
 * `{ name, shape, encoding, read() }`. Tensors are read in turn, so only one is in memory at a time.
 */
export async function* encodeGguf(metadata, tensors, onProgress) {
  const entries = Object.entries(metadata);
  const header = concatenate([
    uint32(VERSION),
    uint64(tensors.length),
    uint64(entries.length),
    ...entries.flatMap(([key, value]) => [string(key), uint32(value.type), value]),
    ...tensorTable(tensors),
  ]);
  yield padded(Buffer.concat([MAGIC, header]));

  for (const [index, tensor] of tensors.entries()) {
    yield padded(tensor.encoding.encode(await tensor.read()));
    onProgress?.((index + 1) / tensors.length);
  }
}

function* tensorTable(tensors) {
  let offset = 0;
  for (const { name, shape, encoding } of tensors) {
    // GGUF lists the innermost dimension first.
    const dimensions = shape.toReversed().map(uint64);
    yield* [string(name), uint32(shape.length), ...dimensions, uint32(encoding.id), uint64(offset)];

    const count = shape.reduce((product, size) => product * size, 1);
    offset += aligned(encoding.byteLength(count));
  }
}

function aligned(length) {
  return Math.ceil(length / ALIGNMENT) * ALIGNMENT;
}

function padded(bytes) {
  return Buffer.concat([bytes], aligned(bytes.length));
}
