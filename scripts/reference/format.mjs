import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { root } from "../toolchain/paths.mjs";

const BIOME = join(root, "node_modules", ".bin", "biome");
const SEPARATOR = "// next declaration";

/** Lays out each of `declarations` as the sources are. tsc breaks every object type, and no long line. */
export function formatDeclarations(declarations) {
  const input = declarations.join(`\n${SEPARATOR}\n`);
  const formatted = format(input, "reference.d.ts", ["--expand=never"]);
  return formatted.split(SEPARATOR).map((code) => code.trim().replace(/^declare /gm, ""));
}

/** So that `biome check` finds nothing to change in the page. */
export function formatMarkdown(text) {
  return format(text, "reference.md");
}

function format(input, fileName, options = []) {
  const args = ["format", `--stdin-file-path=${fileName}`, ...options];
  return execFileSync(BIOME, args, { cwd: root, input, encoding: "utf8" });
}
