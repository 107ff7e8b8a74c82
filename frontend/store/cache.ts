/** Answers of the kernel, kept by key. */
import { signal } from "@preact/signals";
import { messageOf } from "../kernel/connection.ts";

/** The last answer to a request, which stays while a newer one is on its way or has failed. */
export interface Cached<Value> {
  value?: Value;
  isCurrent: boolean;
  problem?: string;
}

export class Cache<Value> {
  readonly #entries = signal(new Map<string, { value?: Value; stamp: string; problem?: string }>());
  readonly #asked = new Map<string, string>();

  /** An entry is current if it was fetched with this `stamp`, a kind of version. */
  get(key: unknown[], stamp: string): Cached<Value> {
    const entry = this.#entries.value.get(JSON.stringify(key));
    const isCurrent = entry?.stamp === stamp;
    return { value: entry?.value, isCurrent, problem: isCurrent ? entry.problem : undefined };
  }

  put(key: unknown[], stamp: string, change: { value: Value } | { problem: string }): void {
    const name = JSON.stringify(key);
    const entry = { value: this.#entries.peek().get(name)?.value, stamp, ...change };
    this.#entries.value = new Map(this.#entries.peek()).set(name, entry);
  }

  putAll(entries: [key: unknown[], stamp: string, value: Value][]): void {
    const all = new Map(this.#entries.peek());
    for (const [key, stamp, value] of entries) all.set(JSON.stringify(key), { value, stamp });
    this.#entries.value = all;
  }

  /** Asks once for each stamp. An answer that a later request has overtaken is dropped. */
  async fetch(key: unknown[], stamp: string, ask: () => Promise<Value>): Promise<void> {
    const name = JSON.stringify(key);
    if (this.#entries.peek().get(name)?.stamp === stamp || this.#asked.get(name) === stamp) return;
    this.#asked.set(name, stamp);
    const change = await ask().then((value) => ({ value }), (e) => ({ problem: messageOf(e) }));
    if (this.#asked.get(name) === stamp) this.put(key, stamp, change);
  }
}
