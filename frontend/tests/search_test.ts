import { deepStrictEqual as equal } from "node:assert";
import { Connection } from "../kernel/connection.ts";
import type { Opening, ToolEntry } from "../protocol.ts";
import { Library } from "../store/library.ts";
import { Search } from "../store/search.ts";
import cases from "./search_cases.json" with { type: "json" };
import { ScriptedKernel } from "./support.ts";

function searchOver(kernel: ScriptedKernel | null) {
  const tools = Object.entries(cases.tools).map(([name, summary]) =>
    ({ name, title: "", summary }) as ToolEntry
  );
  const opening = { state: { servers: [{ name: "s", tools }] }, details: [], exports: {} };
  const connection = new Connection(kernel);
  const search = new Search(connection, new Library(connection, opening as unknown as Opening));
  const hits = () => search.groups.value.flatMap(({ tools }) => tools.map(({ name }) => name));
  return { search, hits };
}

function found(words: string): string[] {
  const { search, hits } = searchOver(null);
  search.rank(words);
  return hits();
}

Deno.test("with no kernel, the best tool comes first in any script", () => {
  const firsts = Object.keys(cases.best).map((words) => [words, found(words)[0]]);
  equal(Object.fromEntries(firsts), cases.best);
});

Deno.test("with no kernel, a tool stays found at each keystroke", () => {
  for (const [words, name] of Object.entries(cases.typed)) {
    const typed = [...words].map((_, at) => words.slice(0, at + 1));
    equal(typed.filter((each) => !found(each).includes(name)), []);
  }
});

Deno.test("with no kernel, a word that no tool has finds nothing", () => {
  equal(cases.absent.flatMap(found), []);
});

Deno.test("a hit that only the kernel knows stays until its next ranking", async () => {
  const kernel = new ScriptedKernel();
  const { search, hits } = searchOver(kernel);
  search.rank("zebr");
  equal([hits(), search.isAwaited.value], [[], true]);
  await kernel.answer("search", [["s", "pack"]]);
  search.rank("zebra");
  equal(hits(), ["pack"]);
  await kernel.answer("search", []);
  equal([hits(), search.isAwaited.value], [[], false]);
});

Deno.test("other words, or a kernel that is gone, do not keep the last ranking", async () => {
  const kernel = new ScriptedKernel();
  const { search, hits } = searchOver(kernel);
  search.rank("zebr");
  await kernel.answer("search", [["s", "pack"]]);
  search.rank("dishes");
  equal(hits(), ["menu"]);
  search.rank("zebra");
  kernel.die();
  equal(hits(), []);
});
