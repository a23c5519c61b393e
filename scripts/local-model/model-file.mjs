import { rm } from "node:fs/promises";
import { join } from "node:path";
import { cachePath, ensureCached, isCached } from "../toolchain/cache.mjs";
import { cacheDirectory } from "../toolchain/paths.mjs";
import { progressReporter } from "../toolchain/status.mjs";
import { convertToGguf } from "./gguf/convert.mjs";
import { downloadFromHub } from "./hub.mjs";

const FILE_NAME = "model.gguf";
const MEGABYTES_PER_SECOND = 25;

/** The requirement of a model in llama.cpp's format, with the `path` that it has once it is met. */
export function modelFile(model) {
  const entry = `${model.name}-${model.revision.slice(0, 7)}`;
  const fromHub = {
    origin: `from Hugging Face (${model.megabytes} MB)`,
    destination: cacheDirectory,
    seconds: model.megabytes / MEGABYTES_PER_SECOND,
    install: () => ensureCached(entry, (directory) => downloadAndConvert(model, directory)),
  };
  return {
    name: `the model ${model.name}`,
    isMet: isCached(entry),
    path: join(cachePath(entry), FILE_NAME),
    sources: [fromHub],
  };
}

async function downloadAndConvert(model, directory) {
  const originals = join(directory, "originals");
  await downloadFromHub(model, originals);
  await convertToGguf(originals, join(directory, FILE_NAME), progressReporter("Converting to GGUF"));
  await rm(originals, { recursive: true });
}
