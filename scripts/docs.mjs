// `npm run docs`: writes docs/api.md from the declarations in pkg/, which must be built first.

import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { runCommand } from "./command.mjs";
import { readEntries } from "./reference/declarations.mjs";
import { toMarkdown } from "./reference/markdown.mjs";
import { root } from "./toolchain/paths.mjs";

await runCommand(() => writeFile(join(root, "docs", "api.md"), toMarkdown(readEntries(root))));
