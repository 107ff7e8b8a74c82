/** Finds what no schema can hold, which ts-json-schema-generator would drop or widen in silence. */
import type { SubNodeParser } from "ts-json-schema-generator/dist/src/SubNodeParser.js";
import { UndefinedType } from "ts-json-schema-generator/dist/src/Type/UndefinedType.js";
import ts from "typescript";

export interface Issue {
  line: number | null;
  message: string;
}

const LEFT_OUT = "so the schema leaves it out";
const MISREAD = "is misread by the generator, so its schema is wrong. Write the type out in full";
const FORMATS: Record<string, string> = { Date: "date-time", RegExp: "regex", URL: "uri" };
const ARRAYS = ["Array", "ReadonlyArray"];
const TEXT_PATTERNS = ts.TypeFlags.TemplateLiteral | ts.TypeFlags.StringMapping;
const KEYWORDS: Partial<Record<ts.SyntaxKind, string>> = {
  [ts.SyntaxKind.FunctionType]: "a function",
  [ts.SyntaxKind.ConstructorType]: "a constructor",
  [ts.SyntaxKind.SymbolKeyword]: "a symbol",
  [ts.SyntaxKind.BigIntKeyword]: "a big integer",
};

/** The first of the generator's parsers, so it sees each node that the type is made from. */
export class BeyondJson implements SubNodeParser {
  readonly #checker: ts.TypeChecker;
  readonly #file: ts.SourceFile;
  readonly #found = new Map<ts.Node, string>();

  constructor(checker: ts.TypeChecker, file: ts.SourceFile) {
    this.#checker = checker;
    this.#file = file;
  }

  /** Takes the nodes that have no JSON at all. Those that are only widened go on to the others. */
  supportsNode(node: ts.Node): boolean {
    if (node.getSourceFile() !== this.#file) return false;
    const what = this.#notJson(node);
    if (what) this.#found.set(node, `is ${what}, which JSON cannot hold, ${LEFT_OUT}`);
    const widening = !what && this.#widening(node);
    if (widening) this.#found.set(node, widening);
    if (ts.isInterfaceDeclaration(node) || ts.isTypeLiteralNode(node) || ts.isClassLike(node)) {
      this.#checkMembers(node);
    }
    return !!what;
  }

  /** As in `JSON.stringify`. A required `never` would leave the whole object with no value. */
  createType(): UndefinedType {
    return new UndefinedType();
  }

  /** Leaves out a node that is, or is part of, one that has its warning. */
  addMisread(nodes: ts.Node[]) {
    const explained = [...this.#found.keys()];
    for (const node of nodes) {
      if (explained.some(({ pos, end }) => pos <= node.pos && node.end <= end)) continue;
      this.#found.set(node, MISREAD);
    }
  }

  warnings(): Issue[] {
    return [...this.#found].sort(([a], [b]) => a.pos - b.pos).map(([node, said]) => ({
      line: this.#file.getLineAndCharacterOfPosition(node.getStart()).line + 1,
      message: `\`${node.getText().split("\n")[0].replaceAll("`", "").slice(0, 60)}\` ${said}.`,
    }));
  }

  #notJson(node: ts.Node): string | undefined {
    if (ts.isLiteralTypeNode(node) && ts.isBigIntLiteral(node.literal)) return "a big integer";
    const name = this.#builtIn(node);
    if (!name || Object.hasOwn(FORMATS, name) || ARRAYS.includes(name)) return KEYWORDS[node.kind];
    return `a built-in ${name}`;
  }

  /** The name of the library's class that a node refers to, such as `Map`. */
  #builtIn(node: ts.Node): string | undefined {
    const isHeir = ts.isExpressionWithTypeArguments(node);
    if (!ts.isTypeReferenceNode(node) && !isHeir) return;
    const symbol = this.#checker.getSymbolAtLocation(isHeir ? node.expression : node.typeName);
    if (!symbol || !(symbol.flags & (ts.SymbolFlags.Interface | ts.SymbolFlags.Class))) return;
    const isOurs = symbol.declarations?.some((each) => each.getSourceFile() === this.#file);
    return isOurs ? undefined : symbol.name;
  }

  #widening(node: ts.Node): string | undefined {
    const name = this.#builtIn(node);
    if (name && Object.hasOwn(FORMATS, name)) {
      return `is not JSON, so the schema takes a string with \`format: ${FORMATS[name]}\``;
    }
    if (ts.isTemplateLiteralTypeNode(node) || ts.isTypeReferenceNode(node)) {
      const type = this.#checker.getTypeFromTypeNode(node);
      if ((type.isUnion() ? type.types : [type]).some(({ flags }) => flags & TEXT_PATTERNS)) {
        return ts.isTypeReferenceNode(node) && this.#isOwnAlias(node)
          ? undefined // said where it is declared
          : "is a template literal, which the schema widens to any string unless a `@pattern` tag limits it";
      }
      const keys = this.#checker.getIndexInfosOfType(type).map(({ keyType }) => keyType.flags);
      const isRecord = ts.isTypeReferenceNode(node) && node.typeName.getText() === "Record";
      if (isRecord && keys.includes(ts.TypeFlags.Number) && !keys.includes(ts.TypeFlags.String)) {
        return "has numbers for keys, and the schema takes any key";
      }
    }
    if (ts.isTypeLiteralNode(node) && !node.members.length && !isInIntersection(node)) {
      return "takes any value but null, and the schema takes only an empty object";
    }
    if (ts.isTupleTypeNode(node) && node.elements.slice(0, -1).some(isRest)) {
      return "has items after its rest, which a schema cannot place, so their order is not kept";
    }
  }

  #isOwnAlias(node: ts.TypeReferenceNode): boolean {
    const declarations = this.#checker.getSymbolAtLocation(node.typeName)?.declarations;
    return !!declarations?.some((each) => each.getSourceFile() === this.#file);
  }

  #checkMembers(node: ts.InterfaceDeclaration | ts.TypeLiteralNode | ts.ClassLikeDeclaration) {
    for (const member of node.members) {
      if (ts.isIndexSignatureDeclaration(member)) {
        if (member.parameters[0].type?.kind === ts.SyntaxKind.StringKeyword) continue;
        this.#found.set(member, "limits its keys, and the schema takes any key");
      } else if (ts.isFunctionLike(member) && !ts.isConstructorDeclaration(member)) {
        this.#found.set(member, `is a function, which JSON cannot hold, ${LEFT_OUT}`);
      }
    }
    const symbol = ts.isInterfaceDeclaration(node) && this.#checker.getSymbolAtLocation(node.name);
    for (const other of (symbol && symbol.declarations?.filter(ts.isInterfaceDeclaration)) || []) {
      if (other === node) continue;
      this.#found.set(other, `adds to an interface that is declared twice, ${LEFT_OUT}`);
    }
  }
}

function isRest(node: ts.TypeNode): boolean {
  return ts.isRestTypeNode(node) || (ts.isNamedTupleMember(node) && !!node.dotDotDotToken);
}

/** A node that the compiler made up may have no parent. */
function isInIntersection({ parent }: ts.Node): boolean {
  return !!parent && ts.isIntersectionTypeNode(parent);
}
