// The memory that this Node process has in use. Import it before the first agent is made.

/** Weak, so that the memory of an instance that trapped can be collected. */
const references = [];

// The package does not expose its Wasm memory, so it is noted as each instance is made.
WebAssembly.Instance = class extends WebAssembly.Instance {
  constructor(...args) {
    super(...args);
    const memories = Object.values(this.exports).filter((value) => value instanceof WebAssembly.Memory);
    references.push(...memories.map((memory) => new WeakRef(memory)));
  }
};

function liveMemories() {
  return references.map((reference) => reference.deref()).filter(Boolean);
}

export function instancesHeld() {
  return liveMemories().length;
}

export function wasmBytes() {
  const memories = liveMemories();
  if (memories.length === 0) throw new Error("No Wasm memory was seen, so the figure would be too low.");
  return memories.reduce((sum, memory) => sum + memory.buffer.byteLength, 0);
}

/** Bytes of JavaScript heap, of buffers and strings outside it, and of Wasm memory. */
export function bytesInUse() {
  const { heapUsed, external, arrayBuffers } = process.memoryUsage();
  // `external` includes both of the others, but V8 may be late to count Wasm memory that has grown.
  return heapUsed + Math.max(external, arrayBuffers + wasmBytes());
}

/** Needs --expose-gc. Waits between collections, since buffers are freed and finalizers run after one. */
export async function bytesHeld() {
  for (let count = 0; count < 3; count++) {
    globalThis.gc();
    await new Promise((wake) => setTimeout(wake, 10));
  }
  return bytesInUse();
}
