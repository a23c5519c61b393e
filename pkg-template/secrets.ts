// Finds the keys of a request in its URL and headers, to take them out of whatever quotes them.

import { REDACTED } from "./redact.js";

/** Anything shorter is a placeholder, and would match ordinary words. */
const SHORTEST_SECRET = 5;
const PUBLIC_HEADERS = /^(content-type|accept|anthropic-.*)$/i;
const SECRET_HEADERS = /auth|cookie|key|pass|secret|token/i;
const PUBLIC_PARAMETERS = /^(alt|api-version)=/;
const CREDENTIALS = /(?<=^\w+:\/\/)[^/]*@/;
const BASIC = /^Basic ([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{3}=|[A-Za-z0-9+/]{2}==)?$/;
const BACKSLASH = /\\/.source;

/** Gives a function that replaces each of the request's secrets in a text. */
export function secretRemover(url: string, headers: Iterable<[string, string]>): (text: string) => string {
  const { credentials, parameters } = splitUrl(url);
  const values = parameters.filter((parameter) => !PUBLIC_PARAMETERS.test(parameter)).map(parameterValue);
  const secrets = [...[...credentials, ...values].flatMap(readings), ...[...headers].flatMap(headerSecrets)];
  const patterns = secrets
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    // One secret can be the start of another.
    .sort((one, other) => other.length - one.length)
    .map(spellings);
  if (patterns.length === 0) return (text) => text;
  const anySecret = new RegExp(patterns.join("|"), "g");
  return (text) => text.replace(anySecret, REDACTED);
}

/** The URL without its credentials, and with a stand-in for each value that may be a key. */
export function publicUrl(url: string): string {
  const { address, parameters } = splitUrl(url);
  const shown = parameters.map((parameter) => {
    const name = parameter.slice(0, parameter.indexOf("=") + 1);
    return PUBLIC_PARAMETERS.test(parameter) ? parameter : `${name}redacted`;
  });
  return shown.length > 0 ? `${address}?${shown.join("&")}` : address;
}

/** Not by `URL`, since a page's address can be a path alone. */
function splitUrl(url: string) {
  const [, base = "", query] = /^([^?#]*)(?:\?([^#]+))?/.exec(url) ?? [];
  return {
    address: base.replace(CREDENTIALS, ""),
    credentials: CREDENTIALS.exec(base)?.[0].slice(0, -1).split(":") ?? [],
    parameters: query?.split("&") ?? [],
  };
}

function parameterValue(parameter: string): string {
  return parameter.slice(parameter.indexOf("=") + 1);
}

function cookieValue(cookie: string): string {
  const value = parameterValue(cookie).trim();
  return value.replace(/^"|"$/g, "");
}

/** As written, and as a server may decode it. */
function readings(value: string): string[] {
  const decode = (text: string) => new URLSearchParams(`value=${text}`).get("value") ?? "";
  return [value, decode(value), decode(value.replaceAll("+", "%2B"))];
}

function headerSecrets([name, value]: [string, string]): string[] {
  // A short word under a name such as `x-title` is no key, and replies may well hold it.
  const isLabel = !SECRET_HEADERS.test(name) && /^[\p{L} ]{0,20}$/u.test(value);
  if (PUBLIC_HEADERS.test(name) || isLabel) return [];
  if (/^cookie$/i.test(name)) return value.split(";").map(cookieValue);
  const token = value.replace(/^\w+ /, "");
  return [value, token, ...(BASIC.test(value) ? atob(token).split(":") : [])];
}

/** A pattern for the secret, whichever of its signs are escaped for JSON, even twice over, or for a URL. */
function spellings(secret: string): string {
  return secret.replace(/[^a-z\d]/gi, (sign) => {
    const hex = sign.charCodeAt(0).toString(16).padStart(4, "0");
    const itself = `\\u${hex}`;
    const jsonEscape = `${BACKSLASH}{1,2}u${inEitherCase(hex)}`;
    const urlEscape = `%${inEitherCase(hex.slice(2))}`;
    return `(?:${BACKSLASH}{0,3}${itself}|${jsonEscape}|${urlEscape})`;
  });
}

function inEitherCase(hex: string): string {
  return hex.replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);
}
