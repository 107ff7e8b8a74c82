/** What a server suggests for an argument of a prompt, or a variable of a resource template. */
import { signal } from "@preact/signals";
import type { Connection } from "../kernel/connection.ts";
import type { Methods, Target } from "../protocol.ts";

type Wanted = Omit<Methods["complete"][0], "target">;

export class Suggestions {
  readonly #ask: (wanted: Wanted) => Promise<string[]>;
  #wanted: Wanted | null = null;
  readonly shown = signal<{ argument: string; values: string[] } | null>(null);

  constructor(kernel: Connection, target: Target) {
    // A failure is ignored, since the user can still type.
    this.#ask = (wanted) => kernel.ask("complete", { target, ...wanted }).catch(() => []);
  }

  /** One request is on its way at a time, and only the answer to the latest text shows. */
  async seek(argument: string, values: Wanted["values"]): Promise<void> {
    const isAsking = this.#wanted !== null;
    this.#wanted = { argument, values };
    if (isAsking) return;
    let asked, found;
    do found = await this.#ask(asked = this.#wanted); while (asked !== this.#wanted);
    this.#wanted = null;
    const typed = asked.values[asked.argument];
    this.shown.value = { argument: asked.argument, values: found.filter((each) => each !== typed) };
  }
}
