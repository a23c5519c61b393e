// A store holds only text. `Uint8Array.fromBase64` is too new for Node 20.

/** A call takes only so many arguments. */
const CHUNK_BYTES = 8192;

/** It is reused, since a new array for each vector would cost more than filling it. */
let scratch = new Uint8Array(0);

export function toBase64(bytes: Uint8Array): string {
  let letters = "";
  for (let start = 0; start < bytes.length; start += CHUNK_BYTES) {
    letters += Reflect.apply(String.fromCharCode, undefined, bytes.subarray(start, start + CHUNK_BYTES));
  }
  return btoa(letters);
}

/** The bytes last until the next call. */
export function fromBase64(text: string): Uint8Array {
  const letters = atob(text);
  if (scratch.length < letters.length) scratch = new Uint8Array(letters.length);
  const bytes = scratch.subarray(0, letters.length);
  for (let index = 0; index < letters.length; index++) bytes[index] = letters.charCodeAt(index);
  return bytes;
}
