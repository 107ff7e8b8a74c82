import { deepStrictEqual as equal } from "node:assert";
import { Connection } from "../kernel/connection.ts";
import { PaneChoice } from "../store/pane_choice.ts";
import { Playground } from "../store/playground.ts";
import { Cache } from "../store/cache.ts";
import { ScriptedKernel } from "./support.ts";

function paneChoice(width: number) {
  const kinds = [..."abcd"].map((name) => ({ name, title: name, option: null, language: "json" }));
  const panes = new PaneChoice(kinds, ["c", "a", "b"]);
  panes.width.value = width;
  return { panes, shown: () => panes.shown.value.map(({ name }) => name).join("") };
}

Deno.test("as many panes show as fit, in a fixed order", () => {
  equal([0, 400, 600, 800, 2000].map((w) => paneChoice(w).shown()), ["c", "c", "ac", "abc", "abc"]);
});

Deno.test("a new pane replaces the one chosen longest ago, and the last cannot be closed", () => {
  const { panes, shown } = paneChoice(600);
  const seen = [..."dcd"].map((title) => (panes.toggle(title), shown()));
  equal(seen, ["cd", "d", "d"]);
});

Deno.test("an answer that a later request has overtaken is dropped", async () => {
  const cache = new Cache<string>();
  const slow = Promise.withResolvers<string>();
  const first = cache.fetch(["key"], "1", () => slow.promise);
  await cache.fetch(["key"], "2", () => Promise.resolve("new"));
  slow.resolve("old");
  await first;
  equal(cache.get(["key"], "2"), { value: "new", isCurrent: true, problem: undefined });
});

Deno.test("the older answer stays beside a failure", async () => {
  const cache = new Cache<string>();
  await cache.fetch(["key"], "1", () => Promise.resolve("old"));
  await cache.fetch(["key"], "2", () => Promise.reject(new Error("gone")));
  equal(cache.get(["key"], "2"), { value: "old", isCurrent: true, problem: "gone" });
});

Deno.test("a verdict stands only beside the value that it is about", async () => {
  const kernel = new ScriptedKernel();
  const texts = { magic: "%%mcp_types", original: "{}", text: "{}", sample: "" };
  const edits = { ...texts, language: "yaml" as const, syntaxIssues: [] };
  const subject = () => ({ tool: "t", pane: "typescript" });
  const playground = new Playground(new Connection(kernel), edits, subject, async () => {});
  const verdicts = { schema: [], typescript: [], lesson: null };
  playground.type("sample", "1");
  await kernel.answer("edit", []);
  playground.type("sample", "2");
  equal((await kernel.answer("judge", verdicts)).sample, "1");
  equal(playground.isJudged.value, false);
  await kernel.answer("edit", []);
  equal((await kernel.answer("judge", verdicts)).sample, "2");
  equal(playground.isJudged.value, true);
});
