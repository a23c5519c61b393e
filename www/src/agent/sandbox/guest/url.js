// Runs in the sandbox. As much of `URL` and `URLSearchParams` as it takes to build a request.

const URL_PARTS = /^([a-z][a-z\d+.-]*:)\/\/([^/?#\s@]+?)(?::(\d+))?(\/[^?#]*)?(\?[^#]*)?(#.*)?$/i;

function encodeField(text) {
  const escapeSign = (sign) => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`;
  return encodeURIComponent(text)
    .replace(/[!'()~]/g, escapeSign)
    .replaceAll("%20", "+");
}

function decodeField(text) {
  return text.replaceAll("+", " ").replace(/(%[\da-f]{2})+/gi, decodeURIComponent);
}

function parseQuery(query) {
  const fields = query.replace(/^\?/, "").split("&").filter(Boolean);
  return fields.map((field) => /^([^=]*)=?(.*)$/s.exec(field).slice(1).map(decodeField));
}

globalThis.URLSearchParams = class {
  #pairs = [];

  constructor(init = "") {
    const given = typeof init === "string" ? parseQuery(init) : init;
    for (const [name, value] of given[Symbol.iterator] ? given : Object.entries(given))
      this.append(name, value);
  }

  getAll(name) {
    return this.#pairs.filter(([other]) => other === name).map(([, value]) => value);
  }

  get(name) {
    return this.getAll(name)[0] ?? null;
  }

  has(name) {
    return this.get(name) !== null;
  }

  append(name, value) {
    this.#pairs.push([String(name), String(value)]);
  }

  set(name, value) {
    const index = this.#pairs.findIndex(([other]) => other === name);
    this.delete(name);
    this.#pairs.splice(index < 0 ? this.#pairs.length : index, 0, [name, String(value)]);
  }

  delete(name) {
    this.#pairs = this.#pairs.filter(([other]) => other !== name);
  }

  forEach(visit) {
    for (const [name, value] of this) visit(value, name, this);
  }

  entries() {
    return this.#pairs.values();
  }

  [Symbol.iterator]() {
    return this.entries();
  }

  toString() {
    return this.#pairs.map((pair) => pair.map(encodeField).join("=")).join("&");
  }
};

function resolveURL(text, base) {
  if (base === undefined || URL_PARTS.test(text)) return text;
  const { protocol, origin, pathname, search } = new URL(base);
  if (text.startsWith("//")) return protocol + text;
  if (text.startsWith("/")) return origin + text;
  if (text.startsWith("?")) return origin + pathname + text;
  if (text === "" || text.startsWith("#")) return origin + pathname + search + text;
  return origin + pathname.replace(/[^/]*$/, "") + text;
}

globalThis.URL = class {
  /** The query as it was given. It stands until `searchParams` changes. */
  #givenQuery;

  constructor(url, base) {
    const parts = URL_PARTS.exec(resolveURL(String(url).trim(), base));
    if (!parts) throw new TypeError("Invalid URL");
    const [, protocol, hostname, port = "", pathname = "/", search = "", hash = ""] = parts;
    Object.assign(this, { protocol: protocol.toLowerCase(), hostname: hostname.toLowerCase() });
    Object.assign(this, { port, pathname, search, hash });
  }

  get host() {
    return this.port ? `${this.hostname}:${this.port}` : this.hostname;
  }

  get origin() {
    return `${this.protocol}//${this.host}`;
  }

  get search() {
    const current = String(this.searchParams);
    const query = current === String(new URLSearchParams(this.#givenQuery)) ? this.#givenQuery : current;
    return query && `?${query}`;
  }

  set search(query) {
    this.#givenQuery = String(query).replace(/^\?/, "");
    this.searchParams = new URLSearchParams(this.#givenQuery);
  }

  get href() {
    return this.origin + this.pathname.replace(/^\/?/, "/") + this.search + this.hash;
  }

  toString() {
    return this.href;
  }

  toJSON() {
    return this.href;
  }
};
