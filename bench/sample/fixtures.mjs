// The texts of a workload. They have the escapes and the non-ASCII characters that a model's text has.

const LINE =
  'The quick brown fox said "hello" to the lazy dog — and then it ran back over the hill to its den.\n';
const WORDS = ["The", " quick", " brown", " fox", ",", ' "jumps"', " —", " over", " it", ".\n"];
const BYTES_PER_ROW = 40;

const MESSAGE_LENGTH = 1000;
export const TOOL_RESULT = flattened(prose(2000));

export function answerDeltas({ deltas }) {
  return Array.from({ length: deltas }, (_, index) => WORDS[index % WORDS.length]);
}

export function conversation(count, length = MESSAGE_LENGTH) {
  const message = (_, index) => ({
    role: index % 2 ? "assistant" : "user",
    content: `${index} ${prose(length)}`,
  });
  return flattened(Array.from({ length: count }, message));
}

export function toolArguments({ argumentBytes, argumentShape }) {
  // Escapes make up the rest of the bytes.
  if (argumentShape === "string") return { text: prose(Math.round(argumentBytes * 0.95)), rows: [] };
  const row = (_, index) => ({ id: 1000 + index, name: `catalogue item ${1000 + index}` });
  return { text: "", rows: Array.from({ length: argumentBytes / BYTES_PER_ROW }, row) };
}

function prose(length) {
  return LINE.repeat(Math.ceil(length / LINE.length)).slice(0, length);
}

/** V8 joins a concatenated string when it is first read, which must not be on a contender's time. */
function flattened(value) {
  return JSON.parse(JSON.stringify(value));
}
