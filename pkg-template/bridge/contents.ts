// An HTTP client's error may hold its whole request. The core keeps it as a `cause` only if that shows no secret.

const MOST_VALUES = 5000;
const MOST_OBJECTS = 200;
const MOST_CHARACTERS = 100_000;
const NODE_INSPECT = Symbol.for("nodejs.util.inspect.custom");

/** All the text that a logger could get out of a thrown value. `undefined` if it cannot all be read. */
export function contentsOf(thrown: unknown): string | undefined {
  const reached = new Set([thrown]);
  let contents = "";
  let objects = 0;
  for (const value of reached) {
    if (typeof value === "string") contents += ` ${value}`;
    if (contents.length > MOST_CHARACTERS) return undefined;
    if (Object(value) !== value) continue;
    if (++objects > MOST_OBJECTS || isOpaque(value as object)) return undefined;
    for (const member of membersOf(value as object)) {
      if (reached.add(member).size > MOST_VALUES) return undefined;
    }
  }
  return contents;
}

/** Whether a console would show more of it than can be read here. */
function isOpaque(value: object): boolean {
  if (value instanceof Request || value instanceof Response || value instanceof Promise) return true;
  if (isBytes(value)) return value.byteLength > MOST_CHARACTERS;
  const isReadable = [AbortSignal, DOMException, Headers, URL, URLSearchParams].some(
    (kind) => value instanceof kind,
  );
  return NODE_INSPECT in value && !isReadable;
}

function isBytes(value: object): value is ArrayBuffer | Uint8Array {
  return ArrayBuffer.isView(value) || value instanceof ArrayBuffer;
}

function* membersOf(value: object): Iterable<unknown> {
  if (isBytes(value)) return yield new TextDecoder().decode(value);
  if (typeof value === "function") return yield* Object.values(value);
  if (Symbol.iterator in value && "forEach" in value) yield* value as Iterable<unknown>;
  for (const key of Reflect.ownKeys(value)) {
    yield String(key);
    yield read(() => Reflect.get(value, key));
  }
  for (const key of inheritedGetters(value)) yield read(() => Reflect.get(value, key));
  yield read(() => (value as { toJSON?(): unknown }).toJSON?.());
  // An array's text is that of its items, and can be far longer than they are.
  if (!Array.isArray(value)) yield read(() => String(value));
}

function* inheritedGetters(value: object): Iterable<string | symbol> {
  for (let holder = Object.getPrototypeOf(value); holder; holder = Object.getPrototypeOf(holder)) {
    for (const key of Reflect.ownKeys(holder)) {
      if (key !== "__proto__" && Object.getOwnPropertyDescriptor(holder, key)?.get) yield key;
    }
  }
}

/** What throws here shows a logger nothing either. */
function read(get: () => unknown): unknown {
  try {
    const member = get();
    if (member instanceof Promise) member.catch(() => {});
    return member;
  } catch {
    return undefined;
  }
}
