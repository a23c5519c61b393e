// Reads the safetensors format: a 64-bit length, a JSON header of that length, then the tensors' bytes.

const LENGTH_BYTES = 8;
const DECODERS = { F32: decodeFloat32, BF16: decodeBrainFloat16 };

/** Lists the tensors in an open file as `{ name, shape, read() }`. `read` gives a Float32Array. */
export async function listTensors(file) {
  const headerLength = Number((await readBytes(file, 0, LENGTH_BYTES)).readBigUInt64LE());
  const header = JSON.parse((await readBytes(file, LENGTH_BYTES, headerLength)).toString());
  const dataStart = LENGTH_BYTES + headerLength;

  return Object.entries(header)
    .filter(([name]) => name !== "__metadata__")
    .map(([name, { dtype, shape, data_offsets: offsets }]) => ({
      name,
      shape,
      async read() {
        const decode = DECODERS[dtype];
        if (!decode) throw new Error(`The tensor ${name} has the unsupported type ${dtype}.`);
        const [start, end] = offsets;
        return decode(await readBytes(file, dataStart + start, end - start));
      },
    }));
}

async function readBytes(file, position, length) {
  // Buffer.alloc never shares its ArrayBuffer, so the decoders can view the whole of it.
  const { buffer, bytesRead } = await file.read(Buffer.alloc(length), 0, length, position);
  if (bytesRead < length) throw new Error("The safetensors file is cut short.");
  return buffer;
}

function decodeFloat32(bytes) {
  return new Float32Array(bytes.buffer);
}

/** A bfloat16 is the upper half of a float32. */
function decodeBrainFloat16(bytes) {
  const bits = new Uint32Array(new Uint16Array(bytes.buffer));
  for (let index = 0; index < bits.length; index++) bits[index] <<= 16;
  return new Float32Array(bits.buffer);
}
