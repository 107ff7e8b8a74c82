/**
 * Runs a script with `tools` and its inputs in scope, and reports its default export.
 * Deno checks no permission for a main module's imports, so the script is imported at run time.
 */
const job: { script: string; inputs: Record<string, unknown>; marker: string | null } =
  await new Response(Deno.stdin.readable).json();

const client = "toolscript";
const { tools, ToolCallError } = await import(client);
for (const [name, value] of Object.entries({ tools, ToolCallError, ...job.inputs })) {
  Object.defineProperty(globalThis, name, { value, configurable: true });
}

const print = console.log;
const exported = await import(job.script);
if (job.marker && "default" in exported) {
  print("%s", job.marker + (JSON.stringify(await exported.default) ?? "null"));
}

export {};
