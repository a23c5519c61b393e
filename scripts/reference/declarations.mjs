// Reads what a built package exports, with TypeScript's own checker.

import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { isConditionalTypeNode, isIdentifier, SyntaxKind } from "typescript/ast";
import { API, ModuleKind, SymbolFlags } from "typescript/sync";

const KINDS = new Map([
  [SyntaxKind.ClassDeclaration, "class"],
  [SyntaxKind.FunctionDeclaration, "function"],
  [SyntaxKind.InterfaceDeclaration, "interface"],
  [SyntaxKind.TypeAliasDeclaration, "type"],
  [SyntaxKind.VariableDeclaration, "const"],
]);

/**
 * Gives `entries`, each { specifier, items }, and `unexported`, the items that only signatures name. An entry
 * that is a plain file has no `items`.
 *
 * An item is { name, kind, comment, code, uses }, and is the same object wherever it appears. `uses` are the
 * items that its code names. A computed type has no `code`: it would tell a reader less than its comment.
 */
export function readReference(packageDirectory) {
  const entries = readEntries(packageDirectory);
  const api = new API({ cwd: packageDirectory });
  try {
    const files = entries.map(({ file }) => file).filter(Boolean);
    const program = api.createProgram(files, { module: ModuleKind.NodeNext, types: [] });
    const reader = new ItemReader(program);
    const described = entries.map(({ specifier, file }) => ({
      specifier,
      items: file && reader.exportsOf(file),
    }));
    const exported = new Set(described.flatMap(({ items }) => items ?? []));
    return { entries: described, unexported: reader.allItems().filter((item) => !exported.has(item)) };
  } finally {
    api.close();
  }
}

function readEntries(packageDirectory) {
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
  #items = new Map();

  constructor(program) {
    this.#program = program;
    this.#checker = program.getProject().checker;
  }

  exportsOf(file) {
    const source = this.#program.getSourceFile(file);
    if (!source) throw new Error(`${file} is missing. Run \`npm run build\` first.`);
    const symbols = this.#checker.getExportsOfModule(this.#checker.getSymbolAtLocation(source));
    return symbols.map((symbol) => {
      const item = this.#itemOf(symbol);
      if (item.kind === "class" && isExportedAsType(symbol)) showAsInterface(item);
      return item;
    });
  }

  allItems() {
    return [...this.#items.values()];
  }

  /** Undefined for a member, a parameter, or what the platform or another package declares. */
  #itemOf(reference) {
    const isImport = reference.flags & SymbolFlags.Alias;
    const symbol = isImport ? this.#checker.getAliasedSymbol(reference) : reference;
    if (this.#items.has(symbol)) return this.#items.get(symbol);
    if (!symbol.declarations.some(({ kind }) => KINDS.has(kind))) return undefined;

    // A function has one for each overload.
    const declarations = symbol.declarations.map((handle) => handle.resolve());
    const [first] = declarations;
    if (!this.#isOurs(first.getSourceFile())) return undefined;

    const comment = this.#checker.getDocumentationCommentOfSymbol(symbol);
    const item = { name: symbol.name, kind: KINDS.get(first.kind), comment, uses: [] };
    // Before its uses are read, since types name each other.
    this.#items.set(symbol, item);
    if (!isComputed(first)) {
      item.code = declarations.map(codeOf).join("\n");
      const named = new Set(declarations.flatMap((node) => this.#itemsNamedIn(node)));
      item.uses = [...named].filter((other) => other !== item);
    }
    return item;
  }

  #itemsNamedIn(node) {
    const symbols = this.#checker.getSymbolAtLocation(identifiersIn(node)).filter(Boolean);
    return symbols.map((symbol) => this.#itemOf(symbol)).filter(Boolean);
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

/** A reader must not take it for a value that can be imported. */
function showAsInterface(item) {
  item.kind = "interface";
  item.code = item.code.replace(/^declare class/, "interface");
}

function isComputed(declaration) {
  return declaration.kind === SyntaxKind.TypeAliasDeclaration && isConditionalTypeNode(declaration.type);
}

function codeOf(declaration) {
  if (declaration.kind === SyntaxKind.VariableDeclaration) return `declare const ${declaration.getText()};`;
  return declaration
    .getText()
    .replace(/^export /, "")
    .replace(/^ *#private;\n/m, "");
}

function identifiersIn(node) {
  if (isIdentifier(node)) return [node];
  const found = [];
  node.forEachChild((child) => {
    found.push(...identifiersIn(child));
  });
  return found;
}
