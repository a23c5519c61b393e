// The ways in which a GGUF file can store a tensor. `id` is ggml's number for the type.

export const F32 = {
  id: 0,
  byteLength: (count) => count * Float32Array.BYTES_PER_ELEMENT,
  encode: (values) => Buffer.from(values.buffer, values.byteOffset, values.byteLength),
};

const BLOCK_VALUES = 32;
const SCALE_BYTES = 2;
const BLOCK_BYTES = SCALE_BYTES + BLOCK_VALUES;
const INT8_MAX = 127;

/** Blocks of 32 values, each stored as a float16 scale and 32 signed bytes that multiply it. */
export const Q8_0 = {
  id: 8,
  byteLength: (count) => (count / BLOCK_VALUES) * BLOCK_BYTES,
  encode(values) {
    if (values.length % BLOCK_VALUES !== 0) {
      throw new Error(`Q8_0 needs a multiple of ${BLOCK_VALUES} values, not ${values.length}.`);
    }
    const output = Buffer.alloc(Q8_0.byteLength(values.length));
    for (let start = 0; start < values.length; start += BLOCK_VALUES) {
      writeBlock(values.subarray(start, start + BLOCK_VALUES), output, Q8_0.byteLength(start));
    }
    return output;
  },
};

function writeBlock(values, output, offset) {
  let largest = 0;
  for (let index = 0; index < BLOCK_VALUES; index++) largest = Math.max(largest, Math.abs(values[index]));
  if (largest === 0) return;

  const scale = largest / INT8_MAX;
  output.writeUInt16LE(float16Bits(scale), offset);
  for (let index = 0; index < BLOCK_VALUES; index++) {
    output[offset + SCALE_BYTES + index] = Math.round(values[index] / scale);
  }
}

const FLOAT16_MIN_EXPONENT = -14;
const FLOAT16_FRACTION_BITS = 10;
const FLOAT16_MAX = 65504;

/** The bits of the float16 nearest to `value`, which must not be negative. */
export function float16Bits(value) {
  if (!(value >= 0 && value <= FLOAT16_MAX)) throw new Error(`${value} is not a usable float16 scale.`);

  const exponent = Math.max(Math.floor(Math.log2(value)), FLOAT16_MIN_EXPONENT);
  const significand = Math.round(value / 2 ** (exponent - FLOAT16_FRACTION_BITS));
  // The significand's leading 1 carries into the exponent field. A subnormal has none, and keeps field 0.
  return ((exponent - FLOAT16_MIN_EXPONENT) << FLOAT16_FRACTION_BITS) + significand;
}
