// The Responses API on loopback, over HTTP, over WebSockets and in background mode.
// node/responses-server.test.mjs checks it against the official client.

import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import { text as readText } from "node:stream/consumers";
import { WebSocketServer } from "ws";
import { socketError } from "./responses.mjs";
import { sseEvent } from "./sse.mjs";

/**
 * In a reply, this breaks the connection. A background response goes on. Its stream is broken only once the client has
 * asked for the status, since a broken stream takes with it what the client has not read yet.
 */
export const BREAK = Symbol("break");

const CORS = {
  "access-control-allow-origin": "*",
  "access-control-allow-headers": "authorization, *",
  "access-control-expose-headers": "*",
};

/**
 * `replies` is a list to play in order, or a function from a request to its reply. A reply is a list of events. A
 * promise among them holds back the rest, and so does a function, which is called when its turn comes.
 *
 * `intercept({ method, url, headers })` sees each HTTP request and handshake first. It may give
 * `{ status, headers, body }` to answer in the server's place, and may be async.
 */
export async function startResponses(t, replies, intercept = () => {}) {
  const provider = new ResponsesServer(replies, intercept);
  const sockets = new WebSocketServer({ noServer: true });
  const server = createServer((incoming, outgoing) => provider.answer(incoming, outgoing));
  server.on("upgrade", async (incoming, stream, head) => {
    stream.on("error", () => {});
    const refusal = await intercept({ method: "UPGRADE", url: incoming.url, headers: incoming.headers });
    if (refusal) stream.end(toHttp(refusal));
    else sockets.handleUpgrade(incoming, stream, head, (socket) => provider.accept(socket, incoming));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => {
    for (const socket of sockets.clients) socket.terminate();
    server.close();
    server.closeAllConnections();
  });
  provider.baseURL = `http://127.0.0.1:${server.address().port}/v1`;
  return provider;
}

function toHttp({ status, headers = {}, body = {} }) {
  const text = JSON.stringify(body);
  const lines = Object.entries({ ...headers, "content-length": text.length }).map((pair) => pair.join(": "));
  return [`HTTP/1.1 ${status} Refused`, ...lines, "", text].join("\r\n");
}

class ResponsesServer {
  /** Each request for a reply, as { text, body, input, headers, socket }. `input` is all that the model sees. */
  requests = [];
  /** Each socket, as { url, headers, closed, send, close, closeWith, stopReading, held }. `closed` gives the code. */
  sockets = [];
  /** Each HTTP request but the preflights, as "GET /v1/responses/resp_1". */
  log = [];
  /** The background responses, by id. */
  responses = new Map();
  #replies;
  #intercept;

  constructor(replies, intercept) {
    this.#replies = replies;
    this.#intercept = intercept;
  }

  /** The status of each background response. */
  get statuses() {
    return [...this.responses.values()].map(({ current }) => current.status);
  }

  accept(socket, { url, headers }) {
    const state = {
      url,
      headers,
      closed: new Promise((resolve) => socket.on("close", resolve)),
      send: (event) => socket.send(typeof event === "string" ? event : JSON.stringify(event)),
      close: () => socket.terminate(),
      closeWith: (code, reason) => socket.close(code, reason),
      stopReading: () => socket.pause(),
    };
    const number = this.sockets.push(state) - 1;
    socket.on("message", (data) => this.#create(state, { text: String(data), headers, socket: number }));
  }

  /** A socket remembers only its last response, and only if that completed. */
  async #create(socket, request) {
    const body = JSON.parse(request.text);
    const { held } = socket;
    socket.held = undefined;
    if (body.type !== "response.create" || "stream" in body || "background" in body) {
      return socket.send(socketError(400, "unsupported_parameter"));
    }
    if (body.previous_response_id && body.previous_response_id !== held?.id) {
      return socket.send(socketError(400, "previous_response_not_found"));
    }
    const input = [...(body.previous_response_id ? held.items : []), ...body.input];
    for await (const event of this.#play({ ...request, body, input })) {
      if (event === BREAK) return socket.close();
      if (event.type === "response.completed") {
        socket.held = { id: event.response.id, items: [...input, ...event.response.output] };
      }
      socket.send(event);
    }
  }

  async *#play(request) {
    const index = this.requests.push(request) - 1;
    const reply = Array.isArray(this.#replies) ? this.#replies[index] : this.#replies(request);
    for (const step of reply) {
      const event = await (typeof step === "function" ? step() : step);
      if (event === step) yield event;
    }
  }

  async answer(incoming, outgoing) {
    const { method, url, headers } = incoming;
    if (method === "OPTIONS") return outgoing.writeHead(204, CORS).end();
    const text = await readText(incoming);
    this.log.push(`${method} ${url}`);
    const instead = await this.#intercept({ method, url, headers });
    if (instead) return sendJson(outgoing, instead);

    const { pathname, searchParams } = new URL(url, this.baseURL);
    const [id, action] = pathname.split("/").slice(3);
    if (id === undefined) return this.#post({ text, body: JSON.parse(text), headers }, outgoing);
    const response = this.responses.get(id);
    if (!response) return sendError(outgoing, 404, `Response with id '${id}' not found.`);
    if (method === "POST" && action === "cancel") response.cancel();
    if (searchParams.get("stream") !== "true") {
      response.emit("retrieved");
      return sendJson(outgoing, { body: response.current });
    }
    if (!response.isStreamed)
      return sendError(outgoing, 400, "The response was not created with stream=true.");
    response.stream(outgoing, Number(searchParams.get("starting_after") ?? -1));
  }

  async #post(request, outgoing) {
    const { input, background, stream } = request.body;
    if (!input) return sendError(outgoing, 400, "Missing required parameter: 'input'.");
    const events = this.#play({ ...request, input });
    const { value: created } = await events.next();
    const response = new RunningResponse(created, stream);
    if (background) this.responses.set(created.response.id, response);
    if (stream) response.stream(outgoing, -1);
    else sendJson(outgoing, { body: response.current });
    for await (const event of events) {
      if (event === BREAK) await once(response, "retrieved");
      response.add(event);
    }
  }
}

class RunningResponse extends EventEmitter {
  #events;

  constructor(created, isStreamed) {
    super();
    this.#events = [created];
    this.current = created.response;
    this.isStreamed = isStreamed;
  }

  get #isRunning() {
    return ["queued", "in_progress"].includes(this.current.status);
  }

  add(event) {
    if (!this.#isRunning) return;
    if (event !== BREAK) this.#events.push(event);
    this.current = event.response ?? this.current;
    this.emit("change", event);
  }

  cancel() {
    if (this.#isRunning) this.current = { ...this.current, status: "cancelled" };
    this.emit("change");
  }

  stream(outgoing, after) {
    outgoing.writeHead(200, { ...CORS, "content-type": "text/event-stream", "x-request-id": "req_1" });
    outgoing.flushHeaders();
    const write = (event) => outgoing.write(sseEvent(event, event.type));
    const onChange = (event) => {
      if (event && event !== BREAK) write(event);
      if (event !== BREAK && this.#isRunning) return;
      this.off("change", onChange);
      // Unlike `destroy`, this lets what has been written arrive.
      if (event === BREAK) outgoing.write("data: {", () => outgoing.socket?.end());
      else outgoing.end();
    };
    this.#events.filter((event) => event.sequence_number > after).forEach(write);
    if (!this.#isRunning) return outgoing.end();
    this.on("change", onChange);
    outgoing.on("close", () => this.off("change", onChange));
  }
}

function sendJson(outgoing, { status = 200, headers, body = {} }) {
  outgoing.writeHead(status, { ...CORS, "content-type": "application/json", ...headers });
  outgoing.end(JSON.stringify(body, null, 2));
}

function sendError(outgoing, status, message) {
  sendJson(outgoing, { status, body: { error: { type: "invalid_request_error", message } } });
}
