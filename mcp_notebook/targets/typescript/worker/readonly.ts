/** `Readonly<T>` holds the same JSON as `T`. Left to the generator, a list in it becomes an object. */
import type { Context, NodeParser } from "ts-json-schema-generator/dist/src/NodeParser.js";
import type { SubNodeParser } from "ts-json-schema-generator/dist/src/SubNodeParser.js";
import ts from "typescript";

export function readonlyParser(checker: ts.TypeChecker, chain: NodeParser): SubNodeParser {
  return {
    supportsNode: (node) =>
      ts.isTypeReferenceNode(node) && ts.isIdentifier(node.typeName) &&
      node.typeName.text === "Readonly" &&
      !!checker.getSymbolAtLocation(node.typeName)?.declarations?.[0].getSourceFile()
        .isDeclarationFile,
    createType: (node: ts.TypeReferenceNode, context: Context) =>
      chain.createType(node.typeArguments![0], context),
  };
}
