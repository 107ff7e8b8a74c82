/** The state of each app: what the kernel last reported, and the page that its frames load. */
import { signal } from "@preact/signals";
import { type Connection, messageOf } from "../kernel/connection.ts";
import type { AppState } from "../protocol.ts";
import { CallState } from "../store/call_state.ts";
import type { AppPage, Exchanged, HostContext, Verdict } from "./protocol.ts";

const MOST_EXCHANGED = 1000;

export class HostedApp {
  readonly #kernel: Connection;
  readonly #params: { app: string };
  readonly state = signal<AppState | null>(null);
  readonly page = signal<AppPage | null>(null);
  readonly isOpening = signal(false);
  /** Its calls that have progress or a question. */
  readonly calls = signal<CallState[]>([]);
  readonly problem = signal<string | null>(null);
  readonly plainHtml = signal<string | null>(null);
  readonly exchange = signal<Exchanged[]>([]);
  /** Grows with each message, so that a view of the exchange knows when to fetch more. */
  readonly traffic = signal(0);

  constructor(kernel: Connection, id: string) {
    this.#kernel = kernel;
    this.#params = { app: id };
  }

  /** The kernel knows whether it is open, so a reloaded page opens it again. */
  restore(): Promise<void> {
    return this.#trying(async () => {
      const state = await this.#kernel.ask("app_state", this.#params);
      this.update(state);
      if (state.isOpen && !this.page.value) await this.open();
    });
  }

  /** Messages from the kernel's several threads can arrive out of order. */
  update(state: AppState): void {
    if (state.revision <= (this.state.value?.revision ?? 0)) return;
    this.state.value = state;
    if (!state.isOpen) this.page.value = null;
    const known = this.calls.value;
    this.calls.value = state.runs.map((run) => {
      const call = known.find((each) => each.run.value.id === run.id);
      call?.update(run);
      return call ?? new CallState(this.#kernel, run);
    });
  }

  async open(): Promise<void> {
    this.isOpening.value = true;
    this.page.value = null;
    await this.#trying(async () => {
      this.page.value = await this.#kernel.ask("app_open", this.#params);
    });
    this.isOpening.value = false;
  }

  close(): Promise<void> {
    this.page.value = null;
    return this.#trying(() => this.#kernel.ask("app_close", this.#params));
  }

  /** A page's policy cannot change, so the app starts again. */
  allow(domains: string[]): Promise<void> {
    return this.#trying(async () => {
      await this.#kernel.ask("app_allow", { ...this.#params, domains });
      await this.open();
    });
  }

  decide(number: number, verdict: Verdict): Promise<void> {
    return this.#trying(() => this.#kernel.ask("app_decide", { ...this.#params, number, verdict }));
  }

  dismissLink(): Promise<void> {
    return this.#trying(() => this.#kernel.ask("app_dismiss_link", this.#params));
  }

  async relay(message: string, context: HostContext): Promise<unknown[]> {
    const replies = this.#kernel.ask("app_relay", { ...this.#params, message, context });
    this.traffic.value++;
    const texts = await replies.finally(() => this.traffic.value++);
    return texts.map((text) => JSON.parse(text));
  }

  note(message: string): void {
    this.#kernel.ask("app_note", { ...this.#params, message })
      .then(() => this.traffic.value++, () => {/* the kernel is gone, and its log with it */});
  }

  async fetchExchange(): Promise<void> {
    const newest = () => this.exchange.peek().at(-1)?.number ?? 0;
    const more = await this.#kernel.ask("app_exchange", { ...this.#params, after: newest() })
      .catch(() => []);
    const all = [...this.exchange.peek(), ...more.filter(({ number }) => number > newest())];
    this.exchange.value = all.slice(-MOST_EXCHANGED);
  }

  async fetchPlainResult(): Promise<void> {
    this.plainHtml.value ??= await this.#kernel.ask("app_result", this.#params).catch(() => null);
  }

  async #trying(work: () => Promise<unknown>): Promise<void> {
    this.problem.value = null;
    try {
      await work();
    } catch (error) {
      this.problem.value = messageOf(error);
    }
  }
}

export class HostedApps {
  readonly #kernel: Connection;
  readonly #apps = new Map<string, HostedApp>();

  constructor(kernel: Connection) {
    this.#kernel = kernel;
    kernel.onApp = (state) => this.#apps.get(state.id)?.update(state);
  }

  get(id: string): HostedApp {
    if (!this.#apps.has(id)) {
      const app = new HostedApp(this.#kernel, id);
      this.#apps.set(id, app);
      app.restore();
    }
    return this.#apps.get(id)!;
  }
}
