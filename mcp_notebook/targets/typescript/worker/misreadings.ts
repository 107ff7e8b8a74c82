/**
 * Finds where a schema differs from the type that the compiler resolves. The generator works out
 * mapped types, intersections and `typeof` by itself, and gets some of them wrong.
 */
import type { Schema } from "ts-json-schema-generator/dist/src/Schema/Schema.js";
import ts from "typescript";

const { TypeFlags, SymbolFlags } = ts;
const DEEPEST = 30;
// Null is among them since a `@nullable` tag may add it.
const UNCOMPARED = TypeFlags.VoidLike | TypeFlags.Never | TypeFlags.Null;
const TAGS_THAT_CHANGE_A_TYPE = ["asType", "hidden", "internal", "ref"];

export class Misreadings {
  readonly #checker: ts.TypeChecker;
  readonly #root: Schema;
  readonly #compared = new Map<ts.Type, Map<Schema, ts.Node[]>>();
  #depth = 0;

  constructor(checker: ts.TypeChecker, root: Schema) {
    this.#checker = checker;
    this.#root = root;
  }

  /** The declarations whose part of the schema is wrong. `at` is the nearest one around `type`. */
  find(type: ts.Type, schema: Schema, at: ts.Node): ts.Node[] {
    const known = this.#compared.get(type) ?? new Map<Schema, ts.Node[]>();
    if (known.has(schema) || this.#depth > DEEPEST) return known.get(schema) ?? [];
    this.#compared.set(type, known.set(schema, [])); // for a type that holds itself
    this.#depth++;
    const found = [...new Set(this.#compare(type, schema, at))];
    this.#depth--;
    known.set(schema, found);
    return found;
  }

  #compare(type: ts.Type, schema: Schema, at: ts.Node): ts.Node[] {
    const members = membersOf(type).filter(({ flags }) => !(flags & UNCOMPARED));
    const kinds = members.map((each) => this.#kindOf(each));
    if (kinds.includes(undefined) || isChangedByTag(type.aliasSymbol ?? type.symbol)) return [];
    const branches = this.#branches(schema);
    if (!isSame(kinds, branches.flatMap(kindsIn))) return [at];
    return members.flatMap((member, index) => {
      const kind = kinds[index];
      if (kind !== "array" && kind !== "object") return [];
      const tries = branches.filter((each) => kindsIn(each).includes(kind)).map((each) =>
        kind === "array" ? this.#inArray(member, each, at) : this.#inObject(member, each, at)
      );
      return tries.sort((a, b) => a.length - b.length)[0] ?? [];
    });
  }

  #inArray(type: ts.Type, { items }: Schema, at: ts.Node): ts.Node[] {
    const parts = this.#checker.getTypeArguments(type as ts.TypeReference);
    const isList = this.#checker.isArrayType(type);
    const schemas = isList || Array.isArray(items) ? [items].flat() : [];
    return schemas.slice(0, parts.length).flatMap((each, index) =>
      typeof each === "object" ? this.find(parts[index], each, at) : []
    );
  }

  #inObject(type: ts.Type, schema: Schema, at: ts.Node): ts.Node[] {
    const properties = this.#checker.getPropertiesOfType(type);
    const names = properties.map(({ name }) => name);
    if (Object.keys(schema.properties ?? {}).some((name) => !names.includes(name))) return [at];
    const values = this.#checker.getIndexTypeOfType(type, ts.IndexKind.String);
    const others = schema.additionalProperties;
    return [
      ...properties.flatMap((each) => this.#inProperty(each, schema, at)),
      ...values && typeof others === "object" ? this.find(values, others, at) : [],
    ];
  }

  #inProperty(property: ts.Symbol, holder: Schema, around: ts.Node): ts.Node[] {
    if (isChangedByTag(property)) return [];
    const declared = property.declarations?.find(({ parent }) =>
      parent.getSourceFile() === around.getSourceFile() && !ts.isObjectLiteralExpression(parent)
    );
    const at = declared ?? around;
    const type = this.#checker.getTypeOfSymbol(property);
    const isListed = Object.hasOwn(holder.properties ?? {}, property.name);
    // A class leaves out its private members.
    if (!isListed && declared && ts.getCombinedModifierFlags(declared)) return [];
    const schema = isListed ? holder.properties?.[property.name] : { not: {} };
    if (property.flags & SymbolFlags.Optional && holder.required?.includes(property.name)) {
      return [at];
    }
    return typeof schema === "object" ? this.find(type, schema, at) : [];
  }

  /** A JSON type, `any`, or a value as JSON. Nothing for what is beyond JSON, which is said elsewhere. */
  #kindOf(type: ts.Type): string | undefined {
    if (type.isStringLiteral() || type.isNumberLiteral()) return JSON.stringify(type.value);
    if (type.flags & TypeFlags.BooleanLiteral) return this.#checker.typeToString(type);
    if (type.flags & (TypeFlags.Any | TypeFlags.Unknown)) return "any";
    if (type.flags & TypeFlags.String) return "string";
    if (type.flags & TypeFlags.Number) return "number";
    if (this.#checker.isArrayType(type) || this.#checker.isTupleType(type)) return "array";
    const parts = type.isIntersection() ? type.types : [type];
    const isData = (part: ts.Type) =>
      part.flags & TypeFlags.Object && !part.getCallSignatures().length &&
      !part.getConstructSignatures().length && !part.getProperties().some(isLibraryMethod);
    return parts.every(isData) ? "object" : undefined;
  }

  #branches(schema: Schema, depth = 0): Schema[] {
    const name = decodeURIComponent(schema.$ref?.replace("#/definitions/", "") ?? "");
    const target = name === "#" ? this.#root : this.#root.definitions?.[name];
    const inner = target ? [target] : schema.anyOf;
    if (!inner || depth > DEEPEST) return [schema];
    return inner.flatMap((each) => typeof each === "object" ? this.#branches(each, depth + 1) : []);
  }
}

function membersOf(type: ts.Type): ts.Type[] {
  return type.isUnion() ? type.types : [type];
}

function kindsIn(schema: Schema): string[] {
  const values = "const" in schema ? [schema.const] : schema.enum;
  const kinds = values?.map((each) => JSON.stringify(each)) ??
    [schema.type ?? (schema.not ? [] : "any")].flat();
  return kinds.filter((kind) => kind !== "null").flatMap((kind) =>
    kind === "boolean" ? ["true", "false"] : kind === "integer" ? "number" : kind
  );
}

/** The compiler drops what a wider member covers, as in `"a" | string`, and the generator may not. */
function isSame(ofType: (string | undefined)[], ofSchema: string[]): boolean {
  const wider = (kind: string) =>
    kind.startsWith('"') ? "string" : /^[-\d]/.test(kind) ? "number" : "any";
  const isCovered = (kind: string) =>
    [kind, wider(kind), "any"].some((each) => ofType.includes(each));
  return ofType.every((kind) => ofSchema.includes(kind!)) && ofSchema.every(isCovered);
}

function isChangedByTag(symbol: ts.Symbol | undefined): boolean {
  return !!symbol?.getJsDocTags().some(({ name }) => TAGS_THAT_CHANGE_A_TYPE.includes(name));
}

/** As `Date` and `Map` have. The user's source is the only file that is no `.d.ts`. */
function isLibraryMethod({ flags, valueDeclaration }: ts.Symbol): boolean {
  return !!(flags & SymbolFlags.Method && valueDeclaration?.getSourceFile().isDeclarationFile);
}
