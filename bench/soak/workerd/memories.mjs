// Notes the memory of each Wasm instance. It must be imported before the package.

const dateHasFinalizers = typeof FinalizationRegistry === "function";

// workerd need never run a finalizer, but would after each collection that the soak forces, and so hide a leak.
globalThis.FinalizationRegistry = undefined;

const memories = [];

WebAssembly.Instance = class extends WebAssembly.Instance {
  constructor(module, imports) {
    super(module, imports);
    memories.push(...Object.values(this.exports).filter((value) => value instanceof WebAssembly.Memory));
  }
};

export function wasmUse() {
  const bytes = memories.reduce((sum, memory) => sum + memory.buffer.byteLength, 0);
  return { instances: memories.length, bytes, dateHasFinalizers };
}
