// An HTTP server on loopback whose handler takes a `Request` and gives a `Response`.

import { once } from "node:events";
import { createServer } from "node:http";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";

/** Serves until the test `t` ends, and gives the origin. A request's signal aborts if its client hangs up. */
export async function serve(t, handler) {
  const server = createServer((incoming, outgoing) => exchange(handler, incoming, outgoing));
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => {
    server.close();
    server.closeAllConnections();
  });
  return `http://127.0.0.1:${server.address().port}`;
}

async function exchange(handler, incoming, outgoing) {
  const hangUp = new AbortController();
  outgoing.on("close", () => {
    if (!outgoing.writableFinished) hangUp.abort();
  });
  const response = await handler(toRequest(incoming, hangUp.signal));
  outgoing.writeHead(response.status, Object.fromEntries(response.headers));
  outgoing.flushHeaders();
  // Clients that hang up and bodies that break are what many tests are about.
  await pipeline(response.body ? Readable.fromWeb(response.body) : [], outgoing).catch(() => {});
}

function toRequest(incoming, signal) {
  const { method, headers, url } = incoming;
  const body = method === "GET" || method === "HEAD" ? undefined : Readable.toWeb(incoming);
  const request = new Request(`http://${headers.host}${url}`, { method, headers, body, duplex: "half" });
  // A signal passed to the constructor is followed only until the request is garbage collected.
  return Object.defineProperty(request, "signal", { value: signal });
}
