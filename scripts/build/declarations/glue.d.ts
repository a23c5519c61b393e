// The types of what ../glue.mjs generates.

export type Core = typeof import("./agentfold.js");

export function instantiate(module: WebAssembly.Module): Core;
