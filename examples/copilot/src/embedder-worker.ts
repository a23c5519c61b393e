// Runs transformers.js. It posts the download's progress, and answers each list of texts on the port sent with it.

// ONNX Runtime comes with transformers.js, which would otherwise fetch these two files from a CDN.
import mjs from "onnxruntime-web/ort-wasm-simd-threaded.mjs?url";
import wasm from "onnxruntime-web/ort-wasm-simd-threaded.wasm?url";

export type Answer = { vectors: number[][] } | { error: string };

async function loadModel() {
  const { env, pipeline } = await import("@huggingface/transformers");
  if (env.backends.onnx.wasm) env.backends.onnx.wasm.wasmPaths = { mjs, wasm };
  return pipeline("feature-extraction", "Xenova/all-MiniLM-L6-v2", {
    dtype: "q8",
    progress_callback(event) {
      if (event.status === "progress_total") postMessage(event.progress);
    },
  });
}

const loading = loadModel();

async function embed(texts: string[]): Promise<Answer> {
  try {
    const extract = await loading;
    const output = await extract(texts, { pooling: "mean", normalize: true });
    return { vectors: output.tolist() };
  } catch (error) {
    return { error: error instanceof Error ? error.message : String(error) };
  }
}

addEventListener("message", async ({ data, ports }: MessageEvent<string[]>) => {
  ports[0]?.postMessage(await embed(data));
});
