/** The search box: the kernel's ranking once it has come, and until then what the browser holds. */
import { computed, signal } from "@preact/signals";
import type { Connection } from "../kernel/connection.ts";
import type { ServerEntry, ToolEntry } from "../protocol.ts";
import type { Library } from "./library.ts";
import { ranked } from "./ranking.ts";

export interface Group {
  server: ServerEntry;
  tools: ToolEntry[];
}

export class Search {
  readonly #kernel: Connection;
  readonly #library: Library;
  readonly #ranked = signal<{ query: string; found: [string, string][] } | null>(null);
  readonly #asking = signal<Promise<void> | null>(null);
  readonly query = signal("");

  readonly isActive = computed(() => this.query.value.trim() !== "");
  readonly isRanked = computed(() => this.#ranked.value?.query === this.query.value);
  /** Whether the kernel's ranking is about to come. */
  readonly isAwaited = computed(() =>
    this.#asking.value !== null && this.#kernel.status.value === "ready"
  );

  readonly groups = computed<Group[]>(() => {
    const servers = this.#library.servers.value;
    if (!this.isActive.value) return servers.map((server) => ({ server, tools: server.tools }));
    return byRank(servers, this.#found()).filter(({ tools }) => tools.length);
  });

  constructor(kernel: Connection, library: Library) {
    this.#kernel = kernel;
    this.#library = library;
  }

  /** Ends when the ranking has come, or cannot. One request is on its way at a time. */
  rank(query = this.query.value): Promise<void> {
    this.query.value = query;
    if (!this.isActive.value) return Promise.resolve();
    return this.#asking.value ??= this.#kernel.ask("search", { query }).then((found) => {
      this.#ranked.value = { query, found };
      this.#asking.value = null;
      if (!this.isRanked.value) return this.rank();
    }, () => {
      this.#asking.value = null;
    });
  }

  #found(): [string, string][] {
    const [query, last] = [this.query.value, this.#ranked.value];
    if (last?.query === query) return last.found;
    // The browser holds only some of the tools, so between keystrokes the last ranking stays.
    const isRetyped = last && (query.startsWith(last.query) || last.query.startsWith(query));
    if (isRetyped && this.isAwaited.value) return last.found;
    const held = this.#library.servers.value.flatMap(({ name: server, tools }) =>
      tools.map((tool) => ({ server, tool, detail: this.#library.detail(server, tool.name).value }))
    );
    return ranked(held, query).map(({ server, tool }) => [server, tool.name]);
  }
}

/** The server with the best tool comes first. */
function byRank(servers: ServerEntry[], found: [string, string][]): Group[] {
  return [...Map.groupBy(found, ([server]) => server)].flatMap(([name, entries]) => {
    const server = servers.find((each) => each.name === name);
    const byName = new Map(server?.tools.map((tool) => [tool.name, tool]));
    return server ? { server, tools: entries.flatMap(([, tool]) => byName.get(tool) ?? []) } : [];
  });
}
