import { defineConfig, type Plugin } from "vite";

/** Answers for the remote model, so that the example needs no key. */
const standIn: Plugin = {
  name: "stand-in-model",
  configureServer({ middlewares }) {
    const message = { role: "assistant", content: "I stand in for a remote model. Your message reached me." };
    middlewares.use("/llm/v1/chat/completions", (_request, response) => {
      response.setHeader("content-type", "application/json");
      response.end(JSON.stringify({ choices: [{ message, finish_reason: "stop" }] }));
    });
  },
};

export default defineConfig({
  // A missing model file is then a 404, and not a copy of the page.
  appType: "mpa",
  plugins: [standIn],
  server: {
    // Without these, wllama has only one thread.
    headers: { "cross-origin-opener-policy": "same-origin", "cross-origin-embedder-policy": "require-corp" },
  },
});
