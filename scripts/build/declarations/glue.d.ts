// The types of what ../glue.mjs generates.

export type Core = typeof import("./agentfold.js") & { __wbg_set_wasm(exports: object): void };

export function instantiate(module: WebAssembly.Module): Core;
