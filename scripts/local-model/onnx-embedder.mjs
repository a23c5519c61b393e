import { join } from "node:path";
import { ensureCached } from "../toolchain/cache.mjs";
import { downloadFromHub } from "./hub.mjs";
import { ONNX_EMBEDDING_MODEL } from "./models.mjs";

/**
 * Gives a directory that transformers.js takes as `env.localModelPath`. It holds `Xenova/all-MiniLM-L6-v2`, for
 * `dtype: "q8"`. The first call downloads 24 MB.
 */
export function ensureOnnxEmbedder() {
  const { name, repository, revision } = ONNX_EMBEDDING_MODEL;
  const install = (directory) => downloadFromHub(ONNX_EMBEDDING_MODEL, join(directory, repository));
  return ensureCached(`${name}-${revision.slice(0, 7)}`, install);
}
