// A scripted Chat Completions server on the loopback address, so that the example needs no key.

import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const CORS = {
  "access-control-allow-origin": "*",
  "access-control-allow-headers": "authorization, content-type",
};
const PAUSE_MS = 20;

/** `files` maps a path to `{ type, body }`. Gives the server's `url`, and `close`. */
export async function startProvider(files = {}) {
  const server = createServer((request, response) => {
    respond(request, response, files).catch(() => response.destroy());
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  function close() {
    server.closeAllConnections();
    server.close();
  }
  return { url: `http://127.0.0.1:${server.address().port}`, close };
}

async function respond(request, response, files) {
  if (request.method === "OPTIONS") return response.writeHead(204, CORS).end();
  if (Object.hasOwn(files, request.url)) {
    const { type, body } = files[request.url];
    return response.writeHead(200, { "content-type": type }).end(body);
  }
  if (request.url !== "/v1/chat/completions") {
    return response
      .writeHead(404, CORS)
      .end(JSON.stringify({ error: { message: "There is no such route." } }));
  }
  const { messages } = await json(request);
  response.writeHead(200, { ...CORS, "content-type": "text/event-stream" });
  for (const delta of deltasAfter(messages.at(-1))) {
    response.write(`data: ${JSON.stringify({ choices: [{ delta }] })}\n\n`);
    await sleep(PAUSE_MS);
  }
  response.end("data: [DONE]\n\n");
}

/** It asks for the weather, and then says what the tool gave. */
function deltasAfter(message) {
  if (message.role !== "tool") {
    const call = { name: "weather", arguments: '{"city":"Oslo"}' };
    return [{ tool_calls: [{ index: 0, id: "call_1", function: call }] }];
  }
  const { city, celsius } = JSON.parse(message.content);
  return `It is ${celsius} °C in ${city}, so wear a coat.`.split(/(?<= )/).map((content) => ({ content }));
}
