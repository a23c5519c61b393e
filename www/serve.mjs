// Builds the site into dist/, and serves it on localhost.

import { build, preview } from "vite";

/** Where the page's "Local model" preset points. The model's own port differs at each start. */
const LOCAL_PATH = "/local/v1";

const noLocalModel = {
  name: "no-local-model",
  configurePreviewServer(server) {
    server.middlewares.use(LOCAL_PATH, (_, response) => {
      const message = "The local model is not running. Start it with: npm run playground -- --local";
      response.writeHead(404, { "content-type": "application/json" });
      response.end(JSON.stringify({ error: { message } }));
    });
  },
};

/** Gives the URL. `localModel` is the base URL of the local model, if it runs. */
export async function serve({ port, localModel }) {
  const shared = { root: import.meta.dirname, logLevel: "warn" };
  await build(shared);
  const toLocalModel = { target: localModel, rewrite: (path) => path.slice(LOCAL_PATH.length) };
  const server = await preview({
    ...shared,
    plugins: localModel ? [] : [noLocalModel],
    preview: { port, proxy: localModel ? { [LOCAL_PATH]: toLocalModel } : {} },
  });
  return server.resolvedUrls.local[0];
}
