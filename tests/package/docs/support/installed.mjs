// The package as a user has it.

import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { readReference } from "../../../../scripts/reference/declarations.mjs";

export const INSTALLED = new URL("../../node_modules/agentfold/", import.meta.url);

export function readInstalled(path) {
  return readFile(new URL(path, INSTALLED));
}

export function installedReference() {
  return readReference(fileURLToPath(INSTALLED));
}
