/** Object types, where the generator's own would refuse a valid value or accept a wrong one. */
import { tsIntersection, tsUnion } from "openapi-typescript";
import ts from "typescript";

const { factory, SyntaxKind } = ts;
const OBJECT = factory.createKeywordTypeNode(SyntaxKind.ObjectKeyword);
const UNDEFINED = factory.createKeywordTypeNode(SyntaxKind.UndefinedKeyword);
export const UNKNOWN = factory.createKeywordTypeNode(SyntaxKind.UnknownKeyword);
export const NEVER = factory.createKeywordTypeNode(SyntaxKind.NeverKeyword);

const INHERITED = new Set([
  "constructor",
  "hasOwnProperty",
  "isPrototypeOf",
  "propertyIsEnumerable",
  "toLocaleString",
  "toString",
  "valueOf",
]);

export function indexSignature(value: ts.TypeNode): ts.IndexSignatureDeclaration {
  const string = factory.createKeywordTypeNode(SyntaxKind.StringKeyword);
  const key = factory.createParameterDeclaration(undefined, undefined, "key", undefined, string);
  return factory.createIndexSignature(undefined, [key], value);
}

/** One flat union, with each keyword and each name once. */
export function union(types: readonly ts.TypeNode[]): ts.TypeNode {
  const flat = types.flatMap(alternatives);
  if (flat.some((type) => type.kind === SyntaxKind.UnknownKeyword)) return UNKNOWN;
  const distinct = [...new Map(flat.map((type) => [identity(type), type])).values()];
  const isNull = (type: ts.TypeNode) => identity(type) === SyntaxKind.NullKeyword;
  return tsUnion([...distinct.filter((type) => !isNull(type)), ...distinct.filter(isNull)]);
}

export function intersection(types: readonly ts.TypeNode[]): ts.TypeNode {
  const tidied = types.map((type) => union([type])).filter((type) => type !== UNKNOWN);
  const distinct = [...new Map(tidied.map((type) => [identity(type), type])).values()];
  return distinct.length ? tsIntersection(distinct) : UNKNOWN;
}

/** In a tuple's optional or rest position, the compiler reports a recursive `Tree[]` as circular. */
export function deferred(type: ts.TypeNode): ts.TypeNode {
  const holdsName = (node: ts.Node): boolean =>
    ts.isTypeReferenceNode(node) ||
    !ts.isTypeLiteralNode(node) && !!ts.forEachChild(node, holdsName);
  const isAtRisk = alternatives(type).some((each) =>
    !ts.isTypeReferenceNode(each) && holdsName(each)
  );
  return isAtRisk ? factory.createTypeReferenceNode("NoInfer", [type]) : type;
}

function alternatives(type: ts.TypeNode): ts.TypeNode[] {
  if (ts.isParenthesizedTypeNode(type)) return alternatives(type.type);
  if (type.kind === SyntaxKind.NeverKeyword) return [];
  return ts.isUnionTypeNode(type) ? type.types.flatMap(alternatives) : [type];
}

function identity(type: ts.Node): unknown {
  if (ts.isIdentifier(type) || ts.isNumericLiteral(type)) return type.text;
  if (ts.isTypeReferenceNode(type) && !type.typeArguments) return identity(type.typeName);
  if (ts.isLiteralTypeNode(type)) return identity(type.literal);
  return ts.isToken(type) ? type.kind : type;
}

/** An index signature must cover the named members too. Their outlines do, without a second copy. */
export function covering(extra: ts.TypeNode, members: ts.PropertySignature[]): ts.TypeNode {
  const outline = (type: ts.TypeNode) => {
    if (ts.isIntersectionTypeNode(type)) return UNKNOWN;
    const isLarge = ts.isTypeLiteralNode(type) || ts.isArrayTypeNode(type) ||
      ts.isTupleTypeNode(type) || ts.isIndexedAccessTypeNode(type);
    return isLarge ? OBJECT : type;
  };
  const named = members.flatMap((member) => alternatives(member.type ?? UNKNOWN).map(outline));
  return union([extra, ...named, ...members.some((m) => m.questionToken) ? [UNDEFINED] : []]);
}

/** `{}` inherits a `constructor` and a `toString`, so an optional one must allow for that. */
export function allowInherited(name: string, type: ts.TypeNode): ts.TypeNode {
  if (!INHERITED.has(name)) return type;
  const key = factory.createLiteralTypeNode(factory.createStringLiteral(name));
  const inherited = factory.createIndexedAccessTypeNode(
    factory.createTypeReferenceNode("Object"),
    key,
  );
  return union([type, inherited]);
}

/** A string has a `length`, so it would pass for `{ length: number }` unless we ask for an object. */
export function refusingPrimitives(
  literal: ts.TypeLiteralNode,
  members: Map<string, ts.PropertySignature>,
): ts.TypeNode {
  const fitsPrimitive = (name: string, { type }: ts.PropertySignature) =>
    name === "length" ||
    (INHERITED.has(name) || type?.kind === SyntaxKind.UnknownKeyword) &&
      (name in String.prototype || name in Number.prototype);
  const entries = [...members];
  const isConfusable = entries.some(([name, member]) => fitsPrimitive(name, member)) &&
    entries.every(([name, member]) => member.questionToken || fitsPrimitive(name, member));
  return isConfusable ? factory.createIntersectionTypeNode([OBJECT, literal]) : literal;
}
