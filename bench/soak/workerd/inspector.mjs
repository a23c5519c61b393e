// Reads a Worker's heap through the DevTools protocol.

import { once } from "node:events";
import { createServer } from "node:net";

export async function freeAddress() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return `127.0.0.1:${port}`;
}

/** Connects for the one reading, as an attached inspector keeps a record of each request. */
export async function liveHeapBytes(address) {
  const socket = new WebSocket(`ws://${address}/main`);
  await once(socket, "open");
  let lastId = 0;

  function call(method) {
    const id = ++lastId;
    socket.send(JSON.stringify({ id, method }));
    return new Promise((resolve, reject) => {
      socket.onmessage = ({ data }) => {
        const reply = JSON.parse(data);
        if (reply.id !== id) return;
        if (reply.error) reject(new Error(`${method}: ${reply.error.message}`));
        else resolve(reply.result);
      };
    });
  }

  // A snapshot begins with a full collection.
  await call("HeapProfiler.takeHeapSnapshot");
  const { usedSize } = await call("Runtime.getHeapUsage");
  socket.close();
  return usedSize;
}
