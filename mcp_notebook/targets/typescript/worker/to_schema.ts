/** The JSON Schema of a TypeScript type, by ts-json-schema-generator. */
// Not from the package's index, which brings the file system with it.
import { createFormatter } from "ts-json-schema-generator/dist/factory/formatter.js";
import { createParser } from "ts-json-schema-generator/dist/factory/parser.js";
import type { ChainNodeParser } from "ts-json-schema-generator/dist/src/ChainNodeParser.js";
import { DEFAULT_CONFIG } from "ts-json-schema-generator/dist/src/Config.js";
import { BaseError } from "ts-json-schema-generator/dist/src/Error/BaseError.js";
import type { Schema } from "ts-json-schema-generator/dist/src/Schema/Schema.js";
import { SchemaGenerator } from "ts-json-schema-generator/dist/src/SchemaGenerator.js";
import ts from "typescript";
import { BeyondJson, type Issue } from "./beyond_json.ts";
import { diagnose, parse, programOf } from "./check.ts";
import { Misreadings } from "./misreadings.ts";
import { readonlyParser } from "./readonly.ts";

type Declaration =
  | ts.InterfaceDeclaration
  | ts.TypeAliasDeclaration
  | ts.EnumDeclaration
  | ts.ClassDeclaration & { name: ts.Identifier };

interface Job {
  text: string;
  name: string | null;
  /** Whether descriptions, and tags such as `@minimum`, are read. */
  withJsDoc: boolean;
}

type Outcome = { name: string; schema: unknown; warnings: Issue[] } | { errors: Issue[] };

const FILE = "/source.ts";

export function toSchema({ text, name, withJsDoc }: Job): Outcome {
  const written = parse(FILE, text);
  const chosen = name ?? lastType(written);
  const prepared = withCommentsAttached(parse(FILE, withAllExported(written)));
  const file = parse(FILE, prepared, withJsDoc);
  const asWritten = ({ line, message }: Issue) => {
    const above = prepared.slice(0, file.getPositionOfLineAndCharacter((line ?? 1) - 1, 0));
    return { line: line && above.split("\n").length, message };
  };
  const program = programOf(new Map([[FILE, file]]));
  const errors = diagnose(program, file);
  if (errors.length) return { errors: errors.map(asWritten) };

  const types = concreteTypes(file);
  const root = types.find((each) => each.name.text === chosen);
  if (!root) {
    const message = types.length
      ? `There is no type ${name}. There is: ${types.map((each) => each.name.text).join(", ")}.`
      : "There is no interface, type, enum or class here that takes no type parameter.";
    return { errors: [{ line: null, message }] };
  }
  const jsDoc = withJsDoc ? "extended" : "none";
  const config = { ...DEFAULT_CONFIG, jsDoc, topRef: false, sortProps: false } as const;
  const checker = program.getTypeChecker();
  const beyondJson = new BeyondJson(checker, file);
  const parser = createParser(program, config, (chain) => {
    chain.addNodeParser(beyondJson);
    chain.addNodeParser(readonlyParser(checker, chain as ChainNodeParser));
  });
  const generator = new SchemaGenerator(program, parser, createFormatter(config), config);
  try {
    const schema = declaredOnce(generator.createSchemaFromNodes([root]), root.name.text);
    const type = checker.getTypeAtLocation(root);
    beyondJson.addMisread(new Misreadings(checker, schema).find(type, schema, root));
    return { name: root.name.text, schema, warnings: beyondJson.warnings().map(asWritten) };
  } catch (error) {
    if (!(error instanceof BaseError)) throw error;
    const { file: where, start } = error.diagnostic;
    const at = where === file && start ? start : root.getStart();
    const message = `ts-json-schema-generator cannot convert this type. ${error.message}`;
    return {
      errors: [asWritten({ line: file.getLineAndCharacterOfPosition(at).line + 1, message })],
    };
  }
}

/** The generator gives a recursive type twice: as the root, and among the definitions. */
function declaredOnce(schema: Schema, name: string): Schema {
  const own = `#/definitions/${encodeURIComponent(name)}`;
  if (schema.$ref === own) return schema;
  delete schema.definitions?.[name];
  const toRoot = (key: string, value: unknown) => key === "$ref" && value === own ? "#" : value;
  return JSON.parse(JSON.stringify(schema, toRoot));
}

function isDeclaration(node: ts.Node): node is Declaration {
  return ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node) ||
    ts.isEnumDeclaration(node) || (ts.isClassDeclaration(node) && !!node.name);
}

function isExported(node: Declaration): boolean {
  return !!node.modifiers?.some(({ kind }) => kind === ts.SyntaxKind.ExportKeyword);
}

function concreteTypes(file: ts.SourceFile): Declaration[] {
  return file.statements.filter(isDeclaration).filter((each) =>
    ts.isEnumDeclaration(each) || (each.typeParameters ?? []).every((it) => it.default)
  );
}

/** The last that is exported, or else the last. */
function lastType(file: ts.SourceFile): string | undefined {
  const types = concreteTypes(file);
  const listed = file.statements.filter(ts.isExportDeclaration).flatMap(({ exportClause }) =>
    exportClause && ts.isNamedExports(exportClause)
      ? exportClause.elements.map((each) => (each.propertyName ?? each.name).text)
      : []
  );
  const exported = types.filter((each) => isExported(each) || listed.includes(each.name.text));
  return (exported.at(-1) ?? types.at(-1))?.name.text;
}

/** The generator keeps only an exported type's name. No line changes its number. */
function withAllExported(file: ts.SourceFile): string {
  return file.statements.map((each) => {
    const start = each.getStart(file);
    const before = file.text.slice(each.pos, start);
    const keyword = isDeclaration(each) && !isExported(each) ? "export " : "";
    const isList = ts.isExportDeclaration(each) && !each.moduleSpecifier; // it would export twice
    const code = file.text.slice(start, each.end);
    return before + keyword + (isList ? code.replace(/.+/g, "") : code);
  }).join("") + file.text.slice(file.statements.end);
}

/**
 * The compiler attaches no comment to a member that shares its line with the one before, so its tags
 * would be lost. A lone `\r` starts a line for the compiler, but not where we count lines.
 */
function withCommentsAttached(file: ts.SourceFile): string {
  const starts: number[] = [];
  const visit = (node: ts.Node): void => {
    if (ts.isPropertySignature(node) || ts.isPropertyDeclaration(node)) {
      const gap = file.text.slice(node.pos, node.getStart(file));
      const isFirst = file.text[node.pos - 1] === "{";
      if (/^[ \t]*\/\*\*/.test(gap) && (isFirst || !/\n[ \t]*$/.test(gap))) starts.push(node.pos);
    }
    node.forEachChild(visit);
  };
  visit(file);
  return [0, ...starts].map((start, at) => file.text.slice(start, starts[at])).join("\r");
}
