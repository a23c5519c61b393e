// The stored forms of a vector and of its space.

import type { VectorSpace } from "../backend.js";

/** About what a 32-bit float holds. More digits would only lengthen the statement. */
const STEPS = 1e7;

/** Only the direction is kept. pgvector sums squares in 32 bits, where large or tiny values would give no cosine. */
export function encodeVector(vector: Float32Array): string {
  const largest = vector.reduce((largest, value) => Math.max(largest, Math.abs(value)), Number.MIN_VALUE);
  const scaled = Array.from(vector, (value) => Math.round((value / largest) * STEPS) / STEPS);
  return JSON.stringify(scaled);
}

export function encodeSpace({ model, dimensions }: VectorSpace): string {
  return JSON.stringify([model, dimensions]);
}

export function decodeSpace(space: string): VectorSpace {
  const [model, dimensions] = JSON.parse(space) as [string, number];
  return { model, dimensions };
}
