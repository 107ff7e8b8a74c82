/** All that the browser holds about the tools, so that reading goes on without the kernel. */
import { signal } from "@preact/signals";
import type { Connection } from "../kernel/connection.ts";
import type { Detail, File, Offer, OfferKind, Opening, ServerEntry } from "../protocol.ts";
import { Cache, type Cached } from "./cache.ts";
import type { Scope } from "./pane_choice.ts";

const MOST_FETCHED_AHEAD = 100;
const FETCHED_AT_ONCE = 4;

/** How often the kernel has told of new results, by server and by tool. */
type Calls = ReadonlyMap<string, number>;
type Stamper = (of: { server: string; tool?: string; version?: number }) => string;

const callKey = (server: string, tool?: string) => JSON.stringify([server, tool]);

export class Library {
  readonly #kernel: Connection;
  readonly #details = new Cache<Detail>();
  readonly #exports = new Cache<File>();
  readonly #offers = new Cache<Offer[]>();
  /** Lists of offers and inferred types change without a new version of their server. */
  readonly #changes = signal(0);
  readonly #calls = signal<Calls>(new Map());
  #isFetchingAhead = false;
  readonly servers;
  readonly infer;

  constructor(kernel: Connection, { state, details, exports, infer }: Opening) {
    this.#kernel = kernel;
    this.servers = signal(state.servers);
    this.infer = signal(infer);
    this.#keep(details, infer, this.#stamper());
    for (const [server, files] of Object.entries(exports)) {
      const stamp = this.#stamp(server);
      this.#exports.putAll(
        Object.entries(files).map(([p, f]) => [this.#exportKey(server, p, "listed"), stamp, f]),
      );
    }
  }

  server(name: string): ServerEntry | undefined {
    return this.servers.value.find((server) => server.name === name);
  }

  takeServers(servers: ServerEntry[]): void {
    this.servers.value = servers;
    this.#changes.value++;
  }

  takeCalls(tools: [server: string, tool: string][]): void {
    const calls = new Map(this.#calls.value);
    for (const key of tools.flatMap(([server, tool]) => [callKey(server), callKey(server, tool)])) {
      calls.set(key, (calls.get(key) ?? 0) + 1);
    }
    this.#calls.value = calls;
    if (this.infer.value) this.fetchAhead();
  }

  detail(server: string, tool: string): Cached<Detail> {
    const held = this.#details.get([server, tool, this.infer.value], this.#stamp(server, tool));
    if (held.value) return held;
    return { ...held, value: this.#details.get([server, tool, !this.infer.value], "").value };
  }

  async fetchDetail(server: string, tool: string): Promise<void> {
    const infer = this.infer.value;
    await this.#details.fetch([server, tool, infer], this.#stamp(server, tool), async () => {
      const [detail] = await this.#kernel.ask("details", { server, tools: [tool], infer });
      return detail;
    });
  }

  /** Fetches the first tools between cells, for when the kernel is busy or gone. */
  async fetchAhead(): Promise<void> {
    if (this.#isFetchingAhead) return;
    this.#isFetchingAhead = true;
    const tried = new Set<string>();
    try {
      for (let next; (next = this.#lacking(tried));) {
        const [infer, stamp] = [this.infer.value, this.#stamper()];
        this.#keep(await this.#kernel.askLater("details", { ...next, infer }), infer, stamp);
      }
    } catch {
      // The error shows when the user opens that tool.
    } finally {
      this.#isFetchingAhead = false;
    }
  }

  exported(server: string, pane: string, scope: Scope): Cached<File> {
    return this.#exports.get(this.#exportKey(server, pane, scope), this.#stamp(server));
  }

  fetchExport(server: string, pane: string, scope: Scope): Promise<void> {
    const key = this.#exportKey(server, pane, scope);
    const [, , infer, whole] = key;
    const ask = () => this.#kernel.ask("export", { server, pane, infer, whole });
    return this.#exports.fetch(key, this.#stamp(server), ask);
  }

  /** Whether a selector leaves some of the server's tools out of the list. */
  hasUnlisted(server: string): boolean {
    const entry = this.server(server);
    return !!entry && entry.count < entry.total;
  }

  #exportKey(server: string, pane: string, scope: Scope): [string, string, boolean, boolean] {
    return [server, pane, this.infer.value, scope === "server" && this.hasUnlisted(server)];
  }

  offers(server: string, kind: OfferKind): Cached<Offer[]> {
    return this.#offers.get([server, kind], `${this.#changes.value}`);
  }

  /** For a page with no kernel, which comes with its lists. */
  holdOffers(server: string, kind: OfferKind, list: { value: Offer[] } | { problem: string }) {
    this.#offers.put([server, kind], `${this.#changes.value}`, list);
  }

  fetchOffers(server: string, kind: OfferKind): Promise<void> {
    const ask = () => this.#kernel.ask("offers", { server, kind });
    return this.#offers.fetch([server, kind], `${this.#changes.value}`, ask);
  }

  #stamp(server: string, tool?: string): string {
    return this.#stamper()({ server, tool, version: this.server(server)?.version });
  }

  /** Stamps an answer by what was known when it was asked for, since calls go on meanwhile. */
  #stamper(): Stamper {
    const [changes, calls] = this.infer.value ? [this.#changes.value, this.#calls.value] : [];
    return ({ server, tool, version }) =>
      `${version} ${changes} ${calls?.get(callKey(server, tool))}`;
  }

  #keep(details: Detail[], infer: boolean, stampOf: Stamper): void {
    this.#details.putAll(details.map((detail) => {
      const stamp = stampOf(detail);
      return [
        [detail.server, detail.tool, infer],
        detail.checks ? stamp : `part of ${stamp}`,
        detail,
      ];
    }));
  }

  /** Whether the cached detail is current, but lacks some panes. */
  isPartial(server: string, tool: string): boolean {
    const key = [server, tool, this.infer.value];
    return this.#details.get(key, `part of ${this.#stamp(server, tool)}`).isCurrent;
  }

  #lacking(tried: Set<string>): { server: string; tools: string[] } | undefined {
    const mark = (server: string, tool: string) =>
      JSON.stringify([tool, this.#stamp(server, tool)]);
    const lacking = this.servers.value
      .flatMap((server) => server.tools.map((tool) => [server.name, tool.name] as const))
      .slice(0, MOST_FETCHED_AHEAD)
      .filter((entry) => !this.detail(...entry).isCurrent && !tried.has(mark(...entry)));
    if (!lacking.length) return undefined;
    const [[server]] = lacking;
    const next = lacking.filter(([name]) => name === server).slice(0, FETCHED_AT_ONCE);
    for (const entry of next) tried.add(mark(...entry));
    return { server, tools: next.map(([, tool]) => tool) };
  }
}
