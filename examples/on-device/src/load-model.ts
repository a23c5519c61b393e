import { type LoadModelParams, LoggerWithoutDebug, Wllama } from "@wllama/wllama";
import wasmURL from "@wllama/wllama/esm/wasm/wllama.wasm?url";

const MODEL_URL = new URL("/model.gguf", location.href).href;

/** Downloads the model, unless the browser has kept it, and starts it in a worker. */
export async function loadModel(onProgress: (fraction: number) => void, params?: LoadModelParams) {
  // wllama never settles if its Wasm is missing, or is more than this browser can run.
  await WebAssembly.compileStreaming(fetch(wasmURL));

  const wllama = new Wllama({ default: wasmURL }, { logger: LoggerWithoutDebug });
  // In a browser that lacks a feature of Wasm, wllama would otherwise run code from a CDN.
  wllama.setCompat(null);
  await wllama.loadModelFromUrl(MODEL_URL, {
    n_ctx: 2048,
    n_parallel: 1,
    // An abort takes effect between two batches of the prompt.
    n_batch: 32,
    progressCallback: ({ loaded, total }) => onProgress(total > 0 ? loaded / total : 0),
    ...params,
  });

  // wllama does not report a file that llama.cpp could not load, and would keep it for good.
  if (!wllama.getModelMetadata().hparams.nVocab) {
    await wllama.exit();
    await wllama.cacheManager.delete(MODEL_URL);
    throw new Error(`llama.cpp could not load ${MODEL_URL}. The console says why.`);
  }
  return wllama;
}
