// The same API without the inlined binary, for pages that serve `agentfold/agentfold.wasm` themselves.

import { canLoad, core, loadFailure, provideModule } from "../bridge/core.js";

/** The WebAssembly binary, or where to fetch it from. A string is read as a URL. */
export type WasmSource = string | URL | Response | BufferSource | WebAssembly.Module;

/** Loads the WebAssembly core. Await it before you create an agent, a registry or a context. */
export async function init(source: WasmSource | Promise<WasmSource>): Promise<void> {
  const module = await Promise.resolve(source)
    .then(compile)
    .catch((cause) => Promise.reject(loadFailure(cause)));
  if (canLoad()) return;
  provideModule(() => module);
  try {
    core();
  } catch (error) {
    // It was Wasm, but not ours. Another `init` may bring the right one.
    provideModule(undefined);
    throw error;
  }
}

async function compile(source: WasmSource): Promise<WebAssembly.Module> {
  if (source instanceof WebAssembly.Module) return source;
  if (typeof source === "string" || source instanceof URL) return compile(await fetch(source));
  if (!(source instanceof Response)) return WebAssembly.compile(source as BufferSource);
  if (!source.ok) throw new Error(`its URL answered with HTTP ${source.status}`);
  // Not `compileStreaming`, which refuses a file that is served under another content type.
  return WebAssembly.compile(await source.arrayBuffer());
}

export * from "../index.js";
