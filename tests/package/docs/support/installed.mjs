// The package as a user has it.

import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { readEntries } from "../../../../scripts/reference/declarations.mjs";

export const INSTALLED = new URL("../../node_modules/agentfold/", import.meta.url);

export function isShipped(path) {
  return existsSync(new URL(path, INSTALLED));
}

export function readInstalled(path) {
  return readFile(new URL(path, INSTALLED));
}

export function installedEntries() {
  return readEntries(fileURLToPath(INSTALLED));
}
