/**
 * Runs a script with `tools` and its inputs in scope, and reports its default export.
 * Deno checks no permission for a main module's imports, so the script is imported at run time.
 */
import { registerHooks } from "node:module";

const job: { script: string; inputs: string; marker: string | null } = await new Response(
  Deno.stdin.readable,
).json();

const client = "toolscript";
const { tools, ToolCallError, parseJson, stringifyJson } = await import(client);
for (const [name, value] of Object.entries({ tools, ToolCallError, ...parseJson(job.inputs) })) {
  Object.defineProperty(globalThis, name, { value, configurable: true });
}

// A result may hold a bigint, on which the script's own JSON.stringify would throw.
const { rawJSON } = JSON as unknown as { rawJSON(text: string): unknown };
Object.defineProperty(BigInt.prototype, "toJSON", {
  value(this: bigint) {
    return rawJSON(String(this));
  },
  writable: true,
  configurable: true,
});

// To its author the script is the main module. The statement shares a line, so that none is renumbered.
const hooks = registerHooks({
  load(url, context, next) {
    const loaded = next(url, context);
    if (url !== job.script || !loaded.source) return loaded;
    const source = String(loaded.source).replace(/^\uFEFF?#!/, "//");
    return { ...loaded, source: `import.meta.main = true; ${source}` };
  },
});

const print = console.log;
const exported = await import(job.script);
hooks.deregister();
if (job.marker && "default" in exported) {
  const value = await exported.default;
  try {
    print("%s", job.marker + stringifyJson(value, { name: "export", allowNaN: true }));
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    console.error("%s", `error: it ran, but Python cannot take its result. ${error.message}`);
    Deno.exit(1);
  }
}

export {};
