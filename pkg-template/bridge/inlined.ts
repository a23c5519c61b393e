/** Compiles a binary that is written as text. scripts/build/inline.mjs explains that form. */
export function compileInlined(alphabet: string, ranking: number[], size: number, text: string) {
  const values = new Uint8Array(128);
  for (let index = 0; index < alphabet.length; index++) values[alphabet.charCodeAt(index)] = index;
  const singles = alphabet.length - 2;
  const letters = new TextEncoder().encode(text);
  const bytes = new Uint8Array(size);
  for (let index = 0, at = 0; index < size; index++) {
    let rank = values[letters[at++] as number] as number;
    if (rank >= singles) rank += 2 * (values[letters[at++] as number] as number);
    bytes[index] = ranking[rank] as number;
  }
  return new WebAssembly.Module(bytes);
}
