/** One server's probe. The kernel runs it, and is asked for the report until it ends. */
import { signal } from "@preact/signals";
import { type Connection, messageOf } from "../kernel/connection.ts";

export class Probe {
  readonly #kernel: Connection;
  #isStopping = false;
  readonly html = signal<string | null>(null);
  readonly problem = signal<string | null>(null);
  readonly isRunning = signal(false);

  constructor(kernel: Connection, readonly server: string) {
    this.#kernel = kernel;
  }

  async run(edges: boolean): Promise<void> {
    if (this.isRunning.value) return;
    const { server } = this;
    this.isRunning.value = true;
    this.html.value = this.problem.value = null;
    this.#isStopping = false;
    try {
      // The kernel holds each answer for a moment, so this does not spin.
      let probed = await this.#kernel.ask("probe", { server, edges });
      while (probed.isRunning) {
        this.html.value = probed.html;
        probed = await this.#kernel.ask("probed", { server, stop: this.#isStopping });
      }
      this.html.value = probed.html;
    } catch (error) {
      this.problem.value = messageOf(error);
    } finally {
      this.isRunning.value = false;
    }
  }

  stop(): void {
    this.#isStopping = true;
  }
}
