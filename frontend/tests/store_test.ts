import { deepStrictEqual as equal } from "node:assert";
import type { Detail, ServerEntry } from "../protocol.ts";
import { Store } from "../store/store.ts";
import { ScriptedKernel } from "./support.ts";

function server(name: string, more: Partial<ServerEntry> = {}): ServerEntry {
  const blank = { title: "", summary: "", badges: [] };
  const tools = ["a", "b"].map((name) => ({ name, identifier: name, ...blank }));
  const rest = { offers: [], instructionsHtml: "", problems: [] };
  return { name, version: 1, isConnected: true, count: 2, total: 2, tools, ...rest, ...more };
}

function opened(servers: ServerEntry[], infer = false) {
  const titles = ["Schema", "OpenAPI", "TypeScript", "Python", "Model"];
  const kernel = new ScriptedKernel();
  const store = new Store({
    id: "",
    release: "",
    state: { servers, runs: [], edits: null },
    paneKinds: titles.map((title) => ({ name: title, title, option: null, language: "" })),
    firstPanes: ["TypeScript", "Schema", "OpenAPI"],
    infer,
    details: [],
    exports: {},
  }, kernel);
  return { store, kernel };
}

Deno.test("the schema stays in sight unless it is turned off, or only one pane fits", () => {
  const { panes } = opened([]).store;
  const after = (...titles: string[]) => {
    for (const title of titles) panes.toggle(title);
    return panes.shown.value.map(({ title }) => title);
  };
  panes.width.value = 800;
  equal(after("Python", "Model"), ["Schema", "Python", "Model"]);
  panes.width.value = 600;
  equal(after("TypeScript"), ["Schema", "TypeScript"]);
  equal(after("Schema", "Python"), ["TypeScript", "Python"]);
  panes.width.value = 300;
  equal(after("Schema", "Model"), ["Model"]);
});

Deno.test("a disconnected server's tool gives way to a connected one, until it is back", () => {
  const { store } = opened([server("old")]);
  const gone = server("old", { isConnected: false });
  const chosenAmong = (...servers: ServerEntry[]) => {
    store.library.takeServers(servers);
    return `${store.chosen.value?.server}.${store.chosen.value?.name}`;
  };
  store.choose({ server: "old", kind: "tool", name: "b" });
  equal(chosenAmong(gone), "old.b");
  equal(chosenAmong(server("new"), gone), "new.a");
  equal(chosenAmong(server("old"), server("new")), "old.b");
  chosenAmong(server("new"), gone);
  store.choose({ server: "old", kind: "tool", name: "a" });
  equal(chosenAmong(server("new"), gone), "old.a");
});

Deno.test("a new result has that tool's inferred type asked for again, and no other's", async () => {
  const { store, kernel } = opened([server("s")], true);
  const details = (...tools: string[]) =>
    tools.map((tool) => ({ server: "s", tool, version: 1, checks: {} } as Detail));
  store.library.fetchAhead();
  kernel.say({ kind: "called", tools: [["s", "b"]] }); // before the answer, which is then out of date
  await kernel.answer("details", details("a", "b"));
  equal((await kernel.answer("details", details("b"))).tools, ["b"]);
  equal(kernel.methods, []);
});

Deno.test("under a selector, the whole server is another export than the listed tools", () => {
  const { store, kernel } = opened([server("s", { total: 9 })]);
  for (const scope of ["listed", "server"] as const) {
    store.library.fetchExport("s", "Schema", scope);
  }
  equal(kernel.unanswered.map(({ params }) => params.whole), [false, true]);
  kernel.die();
});
