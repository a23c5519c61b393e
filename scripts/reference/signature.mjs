// Prints a declaration with public names only. A private type is replaced by what it stands for.

import {
  isConditionalTypeNode,
  isFunctionDeclaration,
  isIdentifier,
  isIndexedAccessTypeNode,
  isInterfaceDeclaration,
  isIntersectionTypeNode,
  isParameterDeclaration,
  isTypeReferenceNode,
  isUnionTypeNode,
} from "typescript/ast";

/** Stands for a type that TypeScript computes, whose definition would tell a reader nothing. */
const INFERRED = "inferred";

/**
 * Private names that a reader knows by another name. Most are the part that we use of another package's type. A
 * function gets the printed type arguments, and gives the common case of a type that checks more.
 */
const SHOWN_AS = {
  Accepted: "AgentHooks<Deps>",
  CallOptions: INFERRED,
  Checked: (options) => options,
  ClientV1: 'import("@modelcontextprotocol/sdk/client").Client',
  ClientV2: 'import("@modelcontextprotocol/client").Client',
  DISPOSE: "Symbol.dispose",
  Execute: (args, deps, _output, returned) =>
    `(args: ${args}, context: ToolCallContext<${deps}>) => ${returned}`,
  GivenModelMessage: 'import("ai").ModelMessage',
  GivenNewerTool: 'import("ai").Tool',
  GivenOpenAIMessage: 'import("openai/resources").ChatCompletionMessageParam',
  GivenTool: 'import("ai").Tool',
  Giving: INFERRED,
  Json: 'import("ai").JSONValue',
  LanguageModel: "LanguageModelV2 | LanguageModelV3 | LanguageModelV4",
  Namespace: "DurableObjectNamespace",
  ObjectState: "DurableObjectState",
  OptionsWithDeps: (options, deps) => `[options: ${options} & { deps: ${deps} }]`,
  Sql: "SqlStorage",
  StandardSchema: "StandardSchemaV1 & StandardJSONSchemaV1",
  ToolFor: (deps) => `Tool<unknown, ${deps}>`,
};

/** Conditional types that are shown as their first branch, which applies without `withTypes`. */
const FIRST_BRANCH = ["Combined", "PageOptions", "OptionalPageOptions"];

/** Members of a union or an intersection that only steer the compiler's checks, and the parameters that they infer. */
const CHECK = /\b(Marked|Needs|NoHooks|TypedHandlerOptions|TypedObjectOptions)\b|^\{\s*readonly "~/;
const CHECK_PARAMETER = /,\s*(Mark = never|Needed = unknown)/;

/** A rest parameter whose type is a tuple of one. */
const SINGLE_REST = /^\.\.\.[^:]+: (?:NoInfer<)?\(?\[(.*)\]\)?>?$/s;

const PRIVATE_MEMBER = /^["']?[#$~]/;

const isCheck = (node) => CHECK.test(node.getText());

export class SignaturePrinter {
  /** The public declarations that the printed text names. */
  named = new Set();
  #resolve;

  /** `resolve(identifier)` returns `{ declaration, isPublic }` for a name that the package declares. */
  constructor(resolve) {
    this.#resolve = resolve;
  }

  /** `typeArguments` maps the type parameters of the private type being printed to their text. */
  print(node, typeArguments = new Map()) {
    if (isIdentifier(node)) return this.#name(node, typeArguments);
    if (isIntersectionTypeNode(node)) return this.#intersection(node, typeArguments);
    if (isUnionTypeNode(node) && node.types.some(isCheck)) {
      return this.#withoutChecks(node, typeArguments).join(" | ");
    }
    if (isParameterDeclaration(node))
      return this.#withChildren(node, typeArguments).replace(SINGLE_REST, "$1");
    if (isFunctionDeclaration(node))
      return this.#withChildren(node, typeArguments).replace(CHECK_PARAMETER, "");
    if (this.#privateTarget(node)) return this.#privateType(node, typeArguments);
    if (isIndexedAccessTypeNode(node) && this.#privateInterface(node.objectType)) {
      return this.#privateMethod(node, typeArguments);
    }
    if (isInterfaceDeclaration(node)) return this.#interface(node);
    return this.#withChildren(node, typeArguments);
  }

  /** The node's own text, comments included, around the printed text of its children. */
  #withChildren(node, typeArguments) {
    const source = node.getSourceFile().text;
    let text = "";
    let position = node.getStart();
    node.forEachChild((child) => {
      const isHidden = PRIVATE_MEMBER.test(child.name?.getText() ?? "");
      text += source.slice(position, isHidden ? child.pos : child.getStart());
      if (!isHidden) text += this.print(child, typeArguments);
      position = child.end;
    });
    return text + source.slice(position, node.end);
  }

  #name(identifier, typeArguments) {
    const name = identifier.text;
    if (typeArguments.has(name)) return typeArguments.get(name);
    const target = this.#resolve(identifier);
    if (!target) return name;
    if (target.isPublic) {
      this.named.add(target.declaration);
      return name;
    }
    if (name in SHOWN_AS) return SHOWN_AS[name];
    throw new Error(`The reference would show the private name ${name}. Export it, or add it to SHOWN_AS.`);
  }

  /** In `Steps & SomeCheck<Steps>`, the computed member only checks the other. */
  #intersection(node, typeArguments) {
    const members = this.#withoutChecks(node, typeArguments);
    return members.filter((member) => member !== INFERRED).join(" & ") || INFERRED;
  }

  #withoutChecks({ types }, typeArguments) {
    return types.filter((member) => !isCheck(member)).map((member) => this.print(member, typeArguments));
  }

  #privateType(reference, outerArguments) {
    const declaration = this.#privateTarget(reference);
    const shownAs = SHOWN_AS[declaration.name.text];
    if (typeof shownAs === "string") return shownAs;

    const typeArguments = this.#bind(reference, outerArguments);
    if (shownAs) return shownAs(...typeArguments.values());
    if (isInterfaceDeclaration(declaration)) {
      const bases =
        declaration.heritageClauses?.[0].types.map((base) => this.print(base, typeArguments)) ?? [];
      return [...bases, `{${this.#members(declaration, typeArguments)}}`].join(" & ");
    }
    if (FIRST_BRANCH.includes(declaration.name.text))
      return this.print(declaration.type.trueType, typeArguments);
    if (isConditionalTypeNode(declaration.type)) return INFERRED;
    return `(${this.print(declaration.type, typeArguments)})`;
  }

  /** Prints `Private["method"]` as a function type. */
  #privateMethod({ objectType, indexType }, outerArguments) {
    const { name, members } = this.#privateInterface(objectType);
    if (name.text in SHOWN_AS) return SHOWN_AS[name.text];
    const method = members.find((member) => member.name.text === indexType.literal.text);
    const typeArguments = this.#bind(objectType, outerArguments);
    const parameters = method.parameters.map((parameter) => this.print(parameter, typeArguments));
    return `((${parameters.join(", ")}) => ${this.print(method.type, typeArguments)})`;
  }

  /** An interface that extends a private one is shown with that one's members. */
  #interface(node) {
    const bases = node.heritageClauses?.[0].types ?? [];
    const privateBase = bases.find((base) => this.#privateInterface(base));
    if (!privateBase) return this.#withChildren(node, new Map());
    if (bases.length > 1 || node.typeParameters || privateBase.typeArguments) {
      throw new Error(
        `The reference cannot show ${node.name.text} without its private base. Export that base.`,
      );
    }
    const members = [node, this.#privateInterface(privateBase)].map((each) => this.#members(each, new Map()));
    return `interface ${node.name.text} {${members.join("")}}`;
  }

  #members({ members }, typeArguments) {
    const withComment = (member) => {
      const comment = member.getSourceFile().text.slice(member.pos, member.getStart());
      return comment + this.print(member, typeArguments);
    };
    return members.map(withComment).join("");
  }

  #bind(reference, outerArguments) {
    const parameters = this.#privateTarget(reference).typeParameters ?? [];
    const entries = parameters.map(({ name, defaultType }, index) => {
      const argument = reference.typeArguments?.[index] ?? defaultType;
      return [name.text, this.print(argument, outerArguments)];
    });
    return new Map(entries);
  }

  /** The private declaration that `node` refers to, if it is such a reference. */
  #privateTarget(node) {
    const target = isTypeReferenceNode(node) ? this.#resolve(node.typeName) : undefined;
    return target && !target.isPublic ? target.declaration : undefined;
  }

  #privateInterface(node) {
    const declaration = this.#privateTarget(node);
    return declaration && isInterfaceDeclaration(declaration) ? declaration : undefined;
  }
}
