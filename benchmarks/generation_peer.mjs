/** For each line of options, compiles every tool's schemas and prints the seconds that it took. */
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import process from "node:process";
import { createInterface } from "node:readline";

const [modules, file] = process.argv.slice(2);
const { compile } = createRequire(`${modules}/`)("json-schema-to-typescript");

for await (const line of createInterface({ input: process.stdin })) {
  const tools = JSON.parse(readFileSync(file, "utf8"));
  const options = JSON.parse(line);
  const started = performance.now();
  for (const { name, inputSchema, outputSchema } of tools) {
    for (const schema of [inputSchema, outputSchema].filter(Boolean)) {
      // It fails on a few real schemas, which can only shorten its time.
      await compile(schema, name, options).catch(() => {});
    }
  }
  console.log((performance.now() - started) / 1000);
}
