import { mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { download } from "../toolchain/download.mjs";

/** Saves a model's pinned files in `directory`, under the paths that they have on Hugging Face. */
export async function downloadFromHub({ repository, revision, files }, directory) {
  const hub = (process.env.HF_ENDPOINT || "https://huggingface.co").replace(/\/+$/, "");
  for (const [file, sha256] of Object.entries(files)) {
    const destination = join(directory, file);
    await mkdir(dirname(destination), { recursive: true });
    await download(`${hub}/${repository}/resolve/${revision}/${file}`, destination, { sha256 });
  }
}
