// Import this before the package is first used, since that is when it instantiates its core.

/** The core's `WebAssembly.Memory`. */
export let memory;

WebAssembly.Instance = class extends WebAssembly.Instance {
  constructor(module, imports) {
    super(module, imports);
    if (Object.keys(imports)[0].includes("agentfold")) memory = this.exports.memory;
  }
};
