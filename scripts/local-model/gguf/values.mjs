// The typed values of a GGUF header. Each function gives `{ type, bytes }`: GGUF's number for the
// type, and the value in little-endian order.

const TYPE = { uint32: 4, int32: 5, float32: 6, boolean: 7, string: 8, array: 9, uint64: 10 };

export function uint32(value) {
  return fixedSize(TYPE.uint32, 4, (bytes) => bytes.writeUInt32LE(value));
}

export function int32(value) {
  return fixedSize(TYPE.int32, 4, (bytes) => bytes.writeInt32LE(value));
}

export function uint64(value) {
  return fixedSize(TYPE.uint64, 8, (bytes) => bytes.writeBigUInt64LE(BigInt(value)));
}

export function float32(value) {
  return fixedSize(TYPE.float32, 4, (bytes) => bytes.writeFloatLE(value));
}

export function boolean(value) {
  return fixedSize(TYPE.boolean, 1, (bytes) => bytes.writeUInt8(Number(value)));
}

export function string(value) {
  const text = Buffer.from(value);
  return { type: TYPE.string, bytes: Buffer.concat([uint64(text.length).bytes, text]) };
}

/** `items` are one or more values of the same type. */
export function array(items) {
  return { type: TYPE.array, bytes: concatenate([uint32(items[0].type), uint64(items.length), ...items]) };
}

/** The bytes of `values`, one after another. */
export function concatenate(values) {
  return Buffer.concat(values.map((value) => value.bytes));
}

function fixedSize(type, size, write) {
  const bytes = Buffer.alloc(size);
  write(bytes);
  return { type, bytes };
}
