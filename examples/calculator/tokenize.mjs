const TOKEN = /(?<number>(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)|\*\*|\p{L}+|\S/giu;
const SYMBOLS = ["+", "-", "*", "/", "%", "^", "(", ")"];
const SYNONYMS = new Map([
  ["×", "*"],
  ["÷", "/"],
  ["−", "-"],
  ["**", "^"],
]);

/** Splits an expression into `{ kind, text, position }`. `kind` is "number" or a symbol. */
export function tokenize(expression) {
  return Array.from(expression.matchAll(TOKEN), (match) => {
    const [text] = match;
    const position = match.index + 1;
    if (match.groups.number) return { kind: "number", text, position };

    const kind = SYNONYMS.get(text) ?? text;
    if (SYMBOLS.includes(kind)) return { kind, text, position };
    throw new Error(
      `Unexpected "${text}" at position ${position}. Use only numbers and ${SYMBOLS.join(" ")}`,
    );
  });
}
