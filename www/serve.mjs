// Serves the playground on loopback: `npm run build && node www/serve.mjs [--port 8080] [--build pkg]`.

import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const CONTENT_TYPES = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
};

const beside = (path) => fileURLToPath(new URL(path, import.meta.url));

const { values: options } = parseArgs({
  options: {
    port: { type: "string", default: "8080" },
    build: { type: "string", default: beside("../pkg") },
  },
});

const FOLDERS = [
  ["/pkg/", options.build],
  ["/calculator/", beside("../examples/calculator")],
  ["/", beside(".")],
];

/** Parsing resolves every `..`, and the path is not decoded afterwards, so it cannot leave its folder. */
function fileFor(url) {
  const { pathname } = new URL(url, "http://localhost");
  const [prefix, folder] = FOLDERS.find(([candidate]) => pathname.startsWith(candidate));
  return join(folder, pathname.slice(prefix.length) || "index.html");
}

const server = createServer(async (request, response) => {
  try {
    const file = fileFor(request.url);
    const content = await readFile(file);
    response.writeHead(200, { "content-type": CONTENT_TYPES[extname(file)] ?? "application/octet-stream" });
    response.end(content);
  } catch {
    response.writeHead(404).end("Not found");
  }
});

server.listen(Number(options.port), "127.0.0.1", () => {
  console.log(`The playground is at http://127.0.0.1:${server.address().port}/`);
});
