/** All that the browser holds about the tools, so that reading goes on without the kernel. */
import { signal } from "@preact/signals";
import type { Connection } from "../kernel/connection.ts";
import type { Detail, File, Offer, OfferKind, Opening, ServerEntry } from "../protocol.ts";
import { Cache, type Cached } from "./cache.ts";

const MOST_FETCHED_AHEAD = 100;
const FETCHED_AT_ONCE = 4;

export class Library {
  readonly #kernel: Connection;
  readonly #details = new Cache<Detail>();
  readonly #exports = new Cache<File>();
  readonly #offers = new Cache<Offer[]>();
  /** Inferred types and lists of offers change without a new version of their server. */
  readonly #inferences = signal(0);
  readonly #changes = signal(0);
  #isFetchingAhead = false;
  readonly servers;
  readonly infer;

  constructor(kernel: Connection, { state, details, exports, infer }: Opening) {
    this.#kernel = kernel;
    this.servers = signal(state.servers);
    this.infer = signal(infer);
    this.#keep(details, infer);
    for (const [server, files] of Object.entries(exports)) {
      const stamp = this.#stamp(server);
      this.#exports.putAll(Object.entries(files).map(([p, f]) => [[server, p, infer], stamp, f]));
    }
  }

  server(name: string): ServerEntry | undefined {
    return this.servers.value.find((server) => server.name === name);
  }

  takeServers(servers: ServerEntry[]): void {
    this.servers.value = servers;
    this.#changes.value++;
  }

  inferAgain(): void {
    this.#inferences.value++;
  }

  detail(server: string, tool: string): Cached<Detail> {
    const held = this.#details.get([server, tool, this.infer.value], this.#stamp(server));
    if (held.value) return held;
    return { ...held, value: this.#details.get([server, tool, !this.infer.value], "").value };
  }

  async fetchDetail(server: string, tool: string): Promise<void> {
    const infer = this.infer.value;
    await this.#details.fetch([server, tool, infer], this.#stamp(server), async () => {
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
        const infer = this.infer.value;
        this.#keep(await this.#kernel.askLater("details", { ...next, infer }), infer);
      }
    } catch {
      // The error shows when the user opens that tool.
    } finally {
      this.#isFetchingAhead = false;
    }
  }

  exported(server: string, pane: string): Cached<File> {
    return this.#exports.get([server, pane, this.infer.value], this.#stamp(server));
  }

  fetchExport(server: string, pane: string): Promise<void> {
    const infer = this.infer.value;
    const ask = () => this.#kernel.ask("export", { server, pane, infer });
    return this.#exports.fetch([server, pane, infer], this.#stamp(server), ask);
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

  #stamp(server: string, version = this.server(server)?.version, infer = this.infer.value): string {
    return `${version} ${infer && this.#inferences.value}`;
  }

  #keep(details: Detail[], infer: boolean): void {
    this.#details.putAll(details.map((detail) => {
      const stamp = this.#stamp(detail.server, detail.version, infer);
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
    return this.#details.get(key, `part of ${this.#stamp(server)}`).isCurrent;
  }

  #lacking(tried: Set<string>): { server: string; tools: string[] } | undefined {
    const mark = (server: string, tool: string) => JSON.stringify([tool, this.#stamp(server)]);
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
