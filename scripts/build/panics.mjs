// Nothing prints a panic's message in Wasm: it is a trap either way. Trapping at once leaves out all the code that
// would format the message, and the set-up of its arguments at each place that can panic.

import binaryen from "binaryen";

/** These quote a character in a panic's message. */
const QUOTING = /^<char as core\S*::fmt::Debug>::fmt|::grapheme_extend::/;

/** Functions of Rust's standard library that never return, and those that only their messages use. */
const PANICKING = new RegExp(
  [
    "::panicking::",
    "::(unwrap|expect|assert)_failed",
    "::panic_(already_(mutably_)?borrowed|access_error)",
    "::slice_(error|index)_fail",
    "::len_mismatch_fail",
    "::raw_vec::(capacity_overflow|handle_error)",
    "::alloc::handle_alloc_error",
    QUOTING.source,
  ].join("|"),
);

/** `bytes` must have its functions' names. */
export function trapOnPanic(bytes) {
  const module = binaryen.readBinary(bytes);
  const functions = Array.from({ length: module.getNumFunctions() }, (_, index) =>
    module.getFunctionByIndex(index),
  );
  const panicking = functions.filter((it) => PANICKING.test(binaryen.getFunctionInfo(it).name));
  if (panicking.length === 0) throw new Error("no function panics: update scripts/build/panics.mjs");
  const quoting = panicking.map(binaryen.getFunctionInfo).filter(({ name }) => QUOTING.test(name));
  const tables = quoting.flatMap(({ body }) => numbersIn(binaryen.emitText(body)));
  for (const it of panicking) binaryen.Function.setBody(it, module.unreachable());
  binaryen.setDebugInfo(true);
  const trapping = Buffer.from(module.emitBinary());
  const { offset, data } = module.getDataSegmentInfo(module.getDataSegment(".rodata"));
  const start = trapping.indexOf(Buffer.from(data));
  if (start < 0) throw new Error("the constants were not found: update scripts/build/panics.mjs");
  const constants = trapping.subarray(start, start + data.byteLength);
  blankLocations(constants, offset);
  blankTables(constants, offset, tables, numbersIn(module.emitText()));
  return trapping;
}

function numbersIn(code) {
  return Array.from(code.matchAll(/(?:i32\.const |offset=)(\d+)/g), ([, digits]) => Number(digits));
}

/**
 * Which characters are printable takes 2.5 KB of tables. Each is blanked up to the next address that the remaining
 * code or any constant may refer to.
 */
function blankTables(constants, base, tables, numbersInCode) {
  const words = Array.from({ length: constants.length >> 2 }, (_, index) =>
    constants.readUInt32LE(4 * index),
  );
  const used = new Set([...numbersInCode, ...words]);
  for (const table of tables.filter((address) => address >= base)) {
    for (let at = table - base; at < constants.length && !used.has(base + at); at++) constants[at] = 0;
  }
}

/**
 * Each place that can panic has a constant of four words: its file's address and length, its line and its column.
 * Nothing reads them now, and the paths tell of the machine that built the binary.
 */
function blankLocations(constants, base) {
  const ranges = [];
  for (let at = 0; at + 16 <= constants.length; at += 4) {
    const path = constants.readUInt32LE(at) - base;
    const end = path + constants.readUInt32LE(at + 4);
    const isPath = path >= 0 && end - path > 3 && constants.toString("latin1", end - 3, end + 1) === ".rs\0";
    if (isPath) ranges.push([at, at + 16], [path, end]);
  }
  for (const [from, to] of ranges) constants.fill(0, from, to);
}
