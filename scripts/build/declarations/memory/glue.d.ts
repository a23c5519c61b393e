// The types of what ../../glue.mjs generates for the search engine.

export type Engine = typeof import("./search.js") & {
  /** Lets go of the instance and its memory. From then on, the glue calls `replacement` for the exports. */
  discard(replacement: object): void;
};

export function instantiate(module: WebAssembly.Module): Engine;
