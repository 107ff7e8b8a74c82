/** Type-checks files held in memory. Parsed files are kept, so a second check is quick. */
import ts from "typescript";

const OPTIONS: ts.CompilerOptions = {
  strict: true,
  noEmit: true,
  noLib: true,
  noImplicitOverride: true,
  allowImportingTsExtensions: true,
  target: ts.ScriptTarget.ESNext,
  module: ts.ModuleKind.ESNext,
  moduleDetection: ts.ModuleDetectionKind.Force,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  paths: { toolscript: ["/toolscript.ts"] },
  types: [],
};

const libraries = new Map<string, ts.SourceFile>();
let recent = new Map<string, ts.SourceFile>();

export function parse(name: string, text: string, withJsDoc = false): ts.SourceFile {
  return ts.createSourceFile(name, text, {
    languageVersion: ts.ScriptTarget.ESNext,
    jsDocParsingMode: withJsDoc ? ts.JSDocParsingMode.ParseAll : ts.JSDocParsingMode.ParseNone,
    // A script with no import is still a module, as it is to Deno.
    setExternalModuleIndicator: (file) =>
      Object.assign(file, { externalModuleIndicator: !name.endsWith(".d.ts") || undefined }),
  });
}

/** The worker may read no file, so the declarations of the language and of Deno are sent to it. */
export function loadLibraries(texts: Record<string, string>): null {
  for (const [name, text] of Object.entries(texts)) {
    const withoutReferences = text.replace(/^\/\/\/ <reference .*$/gm, "");
    libraries.set(`/${name}`, parse(`/${name}`, withoutReferences));
  }
  return null;
}

export function check({ files, main }: { files: Record<string, string>; main: string }) {
  recent = new Map(
    Object.entries(files).map(([name, text]) => {
      const known = recent.get(`/${name}`);
      return [`/${name}`, known?.text === text ? known : parse(`/${name}`, text)];
    }),
  );
  return diagnose(programOf(recent), recent.get(`/${main}`)!);
}

export function programOf(files: Map<string, ts.SourceFile>): ts.Program {
  const all = new Map([...libraries, ...files]);
  return ts.createProgram([...all.keys()], OPTIONS, {
    getSourceFile: (name) => all.get(name),
    fileExists: (name) => all.has(name),
    readFile: (name) => all.get(name)?.text,
    writeFile: () => {},
    getDefaultLibFileName: () => "/lib.d.ts",
    getCurrentDirectory: () => "/",
    getCanonicalFileName: (name) => name,
    useCaseSensitiveFileNames: () => true,
    getNewLine: () => "\n",
  });
}

export function diagnose(program: ts.Program, file: ts.SourceFile) {
  const syntactic = program.getSyntacticDiagnostics(file);
  return (syntactic.length ? syntactic : program.getSemanticDiagnostics(file)).map((found) => {
    const { line, character } = file.getLineAndCharacterOfPosition(found.start ?? 0);
    const message = ts.flattenDiagnosticMessageText(found.messageText, "\n");
    return { line: line + 1, column: character + 1, code: found.code, message };
  });
}
