// Writes the binary as text that gzips as well as its bytes do, where hex adds an eighth and base64 a third.
// The most frequent bytes get one character each, and the others two. pkg-template/bridge/inlined.ts reads it.

/** Printable ASCII that no tool escapes in a string. */
const ALPHABET = Array.from({ length: 95 }, (_, index) => String.fromCharCode(32 + index))
  .filter((letter) => !"\"'`$\\<".includes(letter))
  .join("");
/** The last two letters each begin a pair. */
const SINGLES = ALPHABET.length - 2;

export function toInlineModule(bytes) {
  const counts = Array(256).fill(0);
  for (const byte of bytes) counts[byte]++;
  const ranking = [...counts.keys()].sort((a, b) => counts[b] - counts[a]);
  const codes = [];
  for (const [rank, byte] of ranking.entries()) codes[byte] = codeOf(rank);

  return `export const alphabet = "${ALPHABET}";
export const ranking = [${ranking}];
export const size = ${bytes.length};
export const text = "${Array.from(bytes, (byte) => codes[byte]).join("")}";
`;
}

function codeOf(rank) {
  const beyond = rank - SINGLES;
  return beyond < 0 ? ALPHABET[rank] : ALPHABET[SINGLES + (beyond % 2)] + ALPHABET[beyond >> 1];
}
