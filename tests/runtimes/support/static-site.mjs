import { readFile } from "node:fs/promises";
import { extname, join } from "node:path";
import { serve } from "../../package/support/server.mjs";

const CONTENT_TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };

/** Serves the files in `directory` until the test `t` ends, each with `headers`. Gives the origin. */
export function serveDirectory(t, directory, headers) {
  return serve(t, async (request) => {
    const path = join(directory, new URL(request.url).pathname);
    const body = await readFile(path).catch(() => undefined);
    if (!body) return new Response("Not found", { status: 404 });
    return new Response(body, { headers: { "content-type": CONTENT_TYPES[extname(path)], ...headers } });
  });
}
