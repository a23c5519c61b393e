// Gives the binary's imported and exported functions short names. wasm-bindgen's hold hashes, which gzip cannot shrink
// and no minifier may change.

import binaryen from "binaryen";

/**
 * Gives the new binary, and for `imports` and `exports` each old name with its new one. All is imported from
 * `moduleName`.
 */
export function shortenNames(bytes, moduleName) {
  const module = binaryen.readBinary(bytes);
  const imports = new Map();
  const exports = new Map();

  const imported = functionsOf(module).filter(({ base }) => base);
  for (const { name, base, params, results } of imported) {
    imports.set(base, `i${imports.size}`);
    module.removeFunction(name);
    module.addFunctionImport(name, moduleName, imports.get(base), params, results);
  }

  const exported = exportsOf(module).filter(({ kind }) => kind === binaryen.ExternalFunction);
  for (const { name, value } of exported) {
    exports.set(name, `e${exports.size}`);
    module.removeExport(name);
    module.addFunctionExport(value, exports.get(name));
  }
  return { bytes: module.emitBinary(), imports, exports };
}

export function functionsOf(module) {
  return Array.from({ length: module.getNumFunctions() }, (_, index) =>
    binaryen.getFunctionInfo(module.getFunctionByIndex(index)),
  );
}

function exportsOf(module) {
  return Array.from({ length: module.getNumExports() }, (_, index) =>
    binaryen.getExportInfo(module.getExportByIndex(index)),
  );
}
