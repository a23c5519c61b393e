import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { ensureCached } from "../toolchain/cache.mjs";
import { download } from "../toolchain/download.mjs";
import { progressReporter } from "../toolchain/status.mjs";
import { convertToGguf } from "./gguf/convert.mjs";

const FILE_NAME = "model.gguf";

/** The path of a model in llama.cpp's format. The first call downloads and converts its publisher's files. */
export async function ensureModelFile(model) {
  const entry = `${model.name}-${model.revision.slice(0, 7)}`;
  const directory = await ensureCached(entry, `the model ${model.repository}`, async (destination) => {
    const originals = join(destination, "originals");
    await downloadOriginals(model, originals);
    await convertToGguf(originals, join(destination, FILE_NAME), progressReporter("Converting to GGUF"));
    await rm(originals, { recursive: true });
  });
  return join(directory, FILE_NAME);
}

async function downloadOriginals({ repository, revision, files }, directory) {
  const hub = (process.env.HF_ENDPOINT || "https://huggingface.co").replace(/\/+$/, "");
  await mkdir(directory, { recursive: true });
  for (const [file, sha256] of Object.entries(files)) {
    await download(`${hub}/${repository}/resolve/${revision}/${file}`, join(directory, file), { sha256 });
  }
}
