// `Uint8Array.fromBase64` and `toBase64` are too new for Node 20.

/** A multiple of three, so that each piece's base64 needs no padding. */
const PIECE = 3 << 12;

export function toBase64(bytes: Uint8Array): string {
  let text = "";
  for (let at = 0; at < bytes.length; at += PIECE) {
    text += btoa(Reflect.apply(String.fromCharCode, null, bytes.subarray(at, at + PIECE)));
  }
  return text;
}

/** `allocate` gives the array to fill. */
export function fromBase64(text: string, allocate = (length: number) => new Uint8Array(length)) {
  const letters = atob(text);
  const bytes = allocate(letters.length);
  for (let index = 0; index < letters.length; index++) bytes[index] = letters.charCodeAt(index);
  return bytes;
}
