// A chat endpoint in this process, and the ways to talk to it. The header `owner` says who is asking.

import { Agent } from "agentfold";
import { createHandler } from "agentfold/http";
import { memoryStore } from "agentfold/stores";
import { testModel } from "agentfold/testing";
import { PROTOCOLS } from "./chat-clients.mjs";

export const authorize = (request) => {
  const owner = request.headers.get("owner");
  return owner ? { owner: decodeURIComponent(owner) } : undefined;
};

export const texts = (...all) => all.map((text) => ({ text }));

/** A store with only the four methods that a user must write. `logs` is what it holds. */
export function ownStore() {
  const logs = new Map();
  return {
    logs,
    load: async (id) => [...(logs.get(id) ?? [])],
    async append(id, position, records) {
      const log = logs.get(id) ?? [];
      if (log.length !== position) return false;
      logs.set(id, [...log, ...records]);
      return true;
    },
    delete: async (id) => void logs.delete(id),
    list: async () => [...logs.keys()],
  };
}

/** `agent` are an agent's options, and `options` the handler's. */
export function endpoint(protocol, replies, agent = {}, options = {}) {
  const model = testModel(replies);
  const logged = [];
  const handler = createHandler({
    agent: new Agent({ model, retry: { initialMs: 0 }, ...agent }),
    authorize,
    store: memoryStore(),
    protocol,
    onError: (error) => logged.push(error),
    ...options,
  });
  const fetch = (url, init) => handler(new Request(url, init));
  return { handler, model, logged, ...talkTo(protocol, "http://localhost/chat", fetch) };
}

export function talkTo(protocol, url, fetch = globalThis.fetch) {
  const { connect, check, message, body } = PROTOCOLS[protocol];
  const headersOf = (owner) => ({ owner: encodeURIComponent(owner) });

  function post(json, { owner = "alice", ...init } = {}) {
    const headers = { "content-type": "application/json", ...headersOf(owner) };
    return fetch(url, { method: "POST", headers, body: JSON.stringify(json), ...init });
  }

  async function history(id = "chat", owner = "alice") {
    const response = await fetch(`${url}?id=${encodeURIComponent(id)}`, { headers: headersOf(owner) });
    const shown = await response.json();
    await check(shown.messages);
    return shown;
  }

  function client({ id = "chat", owner = "alice", ...options } = {}) {
    return connect({ url, fetch, id, headers: headersOf(owner), ...options });
  }

  /** A client as after a reload of the page. */
  async function reload(id, owner) {
    const { messages, interrupts } = await history(id, owner);
    return client({ id, owner, messages, interrupts });
  }

  /** Any other request, to `path` after the endpoint's own. */
  function call(method, path, { owner = "alice", json } = {}) {
    const headers = { "content-type": "application/json", ...headersOf(owner) };
    return fetch(url + path, { method, headers, body: json && JSON.stringify(json) });
  }

  const get = async (path, options) => (await call("GET", path, options)).json();
  const ask = (text, init) => post(body("chat", [message(`id of ${text}`, "user", text)]), init);
  const say = async (text, init) => (await ask(text, init)).text();
  return { post, ask, say, call, get, history, client, reload, message, body };
}

/** What a model was asked with, a line for each message. */
export function linesOf({ messages }) {
  return messages.map(
    ({ role, content, toolCalls }) => `${role}: ${toolCalls?.map(({ name }) => name) ?? content}`,
  );
}

export async function refusalOf(response) {
  const { error } = await response.json();
  return { status: response.status, ...error };
}
