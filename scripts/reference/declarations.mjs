// Reads what a built package exports, with TypeScript's own checker. TypeDoc cannot do this job, since it needs
// the JavaScript compiler API that TypeScript 7 no longer has.

import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { SyntaxKind } from "typescript/ast";
import { API, ModuleKind, SymbolFlags } from "typescript/sync";
import { SignaturePrinter } from "./signature.mjs";

const KINDS = new Map([
  [SyntaxKind.ClassDeclaration, "class"],
  [SyntaxKind.FunctionDeclaration, "function"],
  [SyntaxKind.InterfaceDeclaration, "interface"],
  [SyntaxKind.TypeAliasDeclaration, "type"],
  [SyntaxKind.VariableDeclaration, "const"],
]);

/**
 * Returns the package's entries, each { specifier, items }. An entry that is a plain file has no `items`.
 *
 * An item is { name, kind, comment, code, uses }, and is the same object wherever it appears. `uses` are the
 * other items that its code names.
 */
export function readEntries(packageDirectory) {
  const entries = readManifest(packageDirectory);
  const api = new API({ cwd: packageDirectory });
  try {
    const files = entries.map(({ file }) => file).filter(Boolean);
    const reader = new ItemReader(api.createProgram(files, { module: ModuleKind.NodeNext, types: [] }));
    const read = entries.map(({ specifier, file }) => ({ specifier, items: file && reader.exportsOf(file) }));
    reader.printCode();
    return read;
  } finally {
    api.close();
  }
}

function readManifest(packageDirectory) {
  const { name, exports } = JSON.parse(readFileSync(join(packageDirectory, "package.json"), "utf8"));
  return Object.entries(exports).map(([path, target]) => {
    const declarations = target.types ?? target.replace(/\.js$/, ".d.ts");
    const file = declarations.endsWith(".d.ts") ? join(packageDirectory, declarations) : undefined;
    return { specifier: posix.join(name, path), file };
  });
}

class ItemReader {
  #program;
  #checker;
  /** The exported items, by their declarations. */
  #items = new Map();

  constructor(program) {
    this.#program = program;
    this.#checker = program.getProject().checker;
  }

  exportsOf(file) {
    const source = this.#program.getSourceFile(file);
    if (!source) throw new Error(`${file} is missing. Run \`npm run build\` first.`);
    const symbols = this.#checker.getExportsOfModule(this.#checker.getSymbolAtLocation(source));
    return symbols.map((symbol) => this.#itemOf(symbol));
  }

  /** Call it once every entry is read, as only then is it known which names are public. */
  printCode() {
    for (const [declaration, item] of this.#items) {
      const printer = new SignaturePrinter((identifier) => this.#resolve(identifier));
      const code = printer.print(declaration).replace(/^export /, "");
      item.code = item.kind === "interface" ? code.replace(/^declare class/, "interface") : code;
      printer.named.delete(declaration);
      item.uses = Array.from(printer.named, (named) => this.#items.get(named));
    }
  }

  #itemOf(exported) {
    const symbol = this.#original(exported);
    const declaration = this.#declarationOf(symbol);
    if (!this.#items.has(declaration)) {
      const kind = KINDS.get(declaration.kind);
      this.#items.set(declaration, {
        name: symbol.name,
        // A reader must not take such a class for a value that can be imported.
        kind: kind === "class" && isExportedAsType(exported) ? "interface" : kind,
        comment: this.#checker.getDocumentationCommentOfSymbol(symbol),
      });
    }
    return this.#items.get(declaration);
  }

  #resolve(identifier) {
    const symbol = this.#checker.getSymbolAtLocation(identifier);
    const declaration = symbol && this.#declarationOf(this.#original(symbol));
    return declaration && { declaration, isPublic: this.#items.has(declaration) };
  }

  #original(symbol) {
    return symbol.flags & SymbolFlags.Alias ? this.#checker.getAliasedSymbol(symbol) : symbol;
  }

  /**
   * Of a function's overloads, this is the last and most general. Undefined for a member, a parameter, or what
   * the platform or another package declares.
   */
  #declarationOf(symbol) {
    const declaration = symbol.declarations.findLast(({ kind }) => KINDS.has(kind))?.resolve();
    return declaration && this.#isOurs(declaration.getSourceFile()) ? declaration : undefined;
  }

  #isOurs(source) {
    // The installed package is under node_modules too, so TypeScript's "external" would not tell.
    const [entry] = this.#program.getRootFileNames();
    return source.fileName.startsWith(`${posix.dirname(entry)}/`);
  }
}

function isExportedAsType(symbol) {
  const specifier = symbol.declarations[0].resolve();
  const statement = specifier.parent.parent;
  return specifier.isTypeOnly || statement?.isTypeOnly;
}
