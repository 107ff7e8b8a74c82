/** Which panes show, what is lit in them, and what Copy and Download take. */
import { computed, signal } from "@preact/signals";
import type { Link, PaneKind } from "../protocol.ts";

const NARROWEST_PANE = 260;
/** The title of the pane that all the others are made from. */
export const SOURCE = "Schema";

/** What Copy and Download take. `listed` is the server's tools that a selector chose. */
export type Scope = "tool" | "listed" | "server";

export class PaneChoice {
  readonly #kinds: PaneKind[];
  /** Titles, of which the first that fit are shown. */
  readonly #wanted;
  /** For each title, the name of the chosen kind. */
  readonly #options;
  readonly titles: string[];
  readonly width = signal(0);
  /** What is lit, and the pane under the pointer, which must not scroll away from it. */
  readonly lit = signal<{ link: Link; pointedIn?: string } | null>(null);
  readonly scope = signal<Scope>("tool");

  readonly shown = computed(() => {
    const room = Math.max(Math.floor(this.width.value / NARROWEST_PANE), 1);
    const wanted = this.#wanted.value.slice(0, room);
    return this.titles.filter((title) => wanted.includes(title)).map((title) => this.kind(title));
  });

  constructor(kinds: PaneKind[], first: string[]) {
    const chosen = first.map((name) => kinds.find((kind) => kind.name === name)!);
    this.#kinds = kinds;
    this.titles = [...new Set(kinds.map((kind) => kind.title))];
    this.#wanted = signal(chosen.map((kind) => kind.title));
    this.#options = signal(Object.fromEntries(chosen.map((kind) => [kind.title, kind.name])));
  }

  kinds(title: string): PaneKind[] {
    return this.#kinds.filter((kind) => kind.title === title);
  }

  kind(title: string): PaneKind {
    const kinds = this.kinds(title);
    return kinds.find((kind) => kind.name === this.#options.value[title]) ?? kinds[0];
  }

  /**
   * A new pane takes the place of the one that was chosen longest ago, and of the schema only if
   * there is room for no more than one. The last one stays.
   */
  toggle(title: string): void {
    const shown = this.shown.value.map((kind) => kind.title);
    const others = this.#wanted.value.filter((each) => each !== title);
    if (!shown.includes(title)) {
      this.#wanted.value = [...new Set([title, ...others.filter((t) => t === SOURCE), ...others])];
    } else if (shown.length > 1) this.#wanted.value = others.filter((each) => shown.includes(each));
  }

  choose({ title, name }: PaneKind): void {
    this.#options.value = { ...this.#options.value, [title]: name };
  }
}
