// Runs in the sandbox. The web's `fetch`, for bodies of text.

globalThis.Headers = class {
  #values = new Map();

  constructor(init = {}) {
    const pairs = init[Symbol.iterator] ? init : Object.entries(init);
    for (const [name, value] of pairs) this.append(name, value);
  }

  get(name) {
    return this.#values.get(name.toLowerCase()) ?? null;
  }

  has(name) {
    return this.#values.has(name.toLowerCase());
  }

  set(name, value) {
    this.#values.set(name.toLowerCase(), String(value));
  }

  append(name, value) {
    this.set(name, this.has(name) ? `${this.get(name)}, ${value}` : value);
  }

  delete(name) {
    this.#values.delete(name.toLowerCase());
  }

  forEach(visit) {
    for (const [name, value] of this) visit(value, name, this);
  }

  entries() {
    return this.#values.entries();
  }

  [Symbol.iterator]() {
    return this.entries();
  }
};

globalThis.fetch = async (url, { method, headers, body, signal } = {}) => {
  signal?.throwIfAborted();
  const sent = new Headers(headers);
  if (ArrayBuffer.isView(body) || body instanceof ArrayBuffer)
    throw new TypeError("A body must be text here.");
  if (body instanceof URLSearchParams && !sent.has("content-type")) {
    sent.set("content-type", "application/x-www-form-urlencoded;charset=UTF-8");
  }

  const response = await new Promise((resolve, reject) => {
    signal?.addEventListener("abort", () => reject(signal.reason));
    const request = { url: String(url), method, headers: [...sent], body: body?.toString() };
    tools.fetch(request).then(resolve, ({ message }) => reject(new TypeError(message)));
  });
  return {
    ...response.fields,
    headers: new Headers(response.headers),
    text: async () => response.text,
    json: async () => JSON.parse(response.text),
  };
};
