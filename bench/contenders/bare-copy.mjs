// The bare loop that keeps its bytes, but gives each request a copy of them, as a library must: a `fetch` may keep its body.

import { create as createKeeping } from "./bare-bytes.mjs";

export function create(settings) {
  return createKeeping(settings, (bytes) => bytes.slice());
}
