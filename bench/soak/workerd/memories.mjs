// Notes the memory of each Wasm instance. It must be imported before anything makes one.

const memories = [];

WebAssembly.Instance = class extends WebAssembly.Instance {
  constructor(module, imports) {
    super(module, imports);
    memories.push(...Object.values(this.exports).filter((value) => value instanceof WebAssembly.Memory));
  }
};

export function wasmUse() {
  const bytes = memories.reduce((sum, memory) => sum + memory.buffer.byteLength, 0);
  return { instances: memories.length, bytes };
}
