// Both settings are for transformers.js. agentfold needs none.

import { defaultClientConditions, defineConfig } from "vite";

export default defineConfig({
  // The dev server would find it only when the worker starts, and would then reload the page.
  optimizeDeps: { exclude: ["@huggingface/transformers"] },
  // The worker names its own Wasm file. This keeps a second one, of 27 MB, out of the build.
  resolve: { conditions: ["onnxruntime-web-use-extern-wasm", ...defaultClientConditions] },
});
