/** The worker: one JSON request a line on stdin, one JSON reply a line on stdout. */
import "./prelude.ts";
import { createInterface } from "node:readline";
import process from "node:process";
import { check, loadLibraries } from "./check.ts";
import { generate } from "./generate.ts";

// Loaded on first use, so that the worker starts no later for it.
const toSchema = async (job: never) => (await import("./to_schema.ts")).toSchema(job);
const methods = { check, generate, loadLibraries, toSchema };

createInterface({ input: process.stdin }).on("line", async (line) => {
  let reply;
  try {
    const { method, params } = JSON.parse(line);
    reply = { result: await methods[method as keyof typeof methods](params as never) };
  } catch (error) {
    reply = { error: error instanceof Error ? error.message : String(error) };
  }
  console.log(JSON.stringify(reply));
});
