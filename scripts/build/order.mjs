// Gzip finds a repeat only within 32 KB, so the binary compresses better with functions that are alike side by side.

import binaryen from "binaryen";
import { functionsOf } from "./names.mjs";

/** The functions with an index below this are called with one byte. wasm-opt has put the most called there. */
const SHORT_INDICES = 128;
const PHRASE_BYTES = 6;
/** A phrase this many bytes back counts for about a third. */
const FADE_BYTES = 24_000;
const HEADER_BYTES = 8;
const CODE_SECTION = 10;

export function orderBySimilarity(bytes) {
  const module = binaryen.readBinary(bytes);
  const all = functionsOf(module);
  const bodies = bodiesOf(bytes);
  const imports = all.length - bodies.length;
  const functions = bodies.map((code, index) => ({ code, info: all[imports + index] }));
  const groups = [functions.slice(0, SHORT_INDICES - imports), functions.slice(SHORT_INDICES - imports)];

  for (const { name, params, results, vars, body } of groups.flatMap(chain)) {
    module.removeFunction(name);
    module.addFunction(name, params, results, vars, body);
  }
  binaryen.setDebugInfo(false);
  return module.emitBinary();
}

/** Takes next the function that shares most with those just before it. A rare phrase counts for more. */
function chain(functions) {
  const candidates = functions.map((it) => ({ ...it, phrases: phrasesOf(it.code), score: 0 }));
  const owners = new Map();
  for (const candidate of candidates) {
    for (const phrase of candidate.phrases) {
      if (!owners.has(phrase)) owners.set(phrase, []);
      owners.get(phrase).push(candidate);
    }
  }

  const ordered = [];
  const likeness = ({ score, phrases }) => score / (phrases.size + 20);
  while (candidates.length > 0) {
    candidates.sort((a, b) => likeness(b) - likeness(a));
    const { info, code, phrases } = candidates.shift();
    ordered.push(info);
    for (const candidate of candidates) candidate.score *= Math.exp(-code.length / FADE_BYTES);
    for (const sharing of Array.from(phrases, (phrase) => owners.get(phrase))) {
      for (const candidate of sharing) candidate.score += 1 / sharing.length;
    }
  }
  return ordered;
}

function phrasesOf(code) {
  return new Set(Array.from(code, (_, at) => code.toString("latin1", at, at + PHRASE_BYTES)));
}

/** The bytes of each function that the binary defines, which binaryen does not give. */
function bodiesOf(bytes) {
  let at = HEADER_BYTES;
  function readNumber() {
    const byte = bytes[at++];
    return byte < 128 ? byte : byte - 128 + 128 * readNumber();
  }
  function readSized() {
    const size = readNumber();
    at += size;
    return bytes.subarray(at - size, at);
  }
  while (readNumber() !== CODE_SECTION) readSized();
  // The section's own size.
  readNumber();
  return Array.from({ length: readNumber() }, readSized);
}
