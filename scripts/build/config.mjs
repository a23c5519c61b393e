import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { root } from "../toolchain/index.mjs";

/** Reads wasm-pack.toml. The parser is imported late, since a fresh clone must install it first. */
export async function readConfig() {
  const { parse } = await import("smol-toml");
  return parse(await readFile(join(root, "wasm-pack.toml"), "utf8"));
}
