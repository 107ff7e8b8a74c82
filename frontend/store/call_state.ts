/** The state of one call: what the kernel last reported, and any cancel or answer being sent. */
import { batch, signal } from "@preact/signals";
import { type Connection, messageOf } from "../kernel/connection.ts";
import type { Action, File, Run, TablePage } from "../protocol.ts";
import { FormState } from "./form_state.ts";

export class CallState {
  readonly #kernel: Connection;
  readonly run;
  readonly isCancelling = signal(false);
  /** The form of the open elicitation. */
  readonly answer = signal<FormState | null>(null);
  readonly isAnswering = signal(false);
  readonly table = signal<TablePage | null>(null);
  readonly whole = signal<File | null>(null);
  readonly problem = signal<string | null>(null);

  constructor(kernel: Connection, run: Run) {
    this.#kernel = kernel;
    this.run = signal<Run>({ ...run, revision: -1, question: null });
    this.update(run);
  }

  /** Messages from the kernel's several threads can arrive out of order. */
  update(run: Run): void {
    const old = this.run.value;
    if (run.revision <= old.revision) return;
    batch(() => {
      this.run.value = run;
      this.table.value ??= run.outcome?.table ?? null;
      if (run.question?.number === old.question?.number) return;
      this.isAnswering.value = false;
      this.answer.value = run.question?.form ? new FormState(run.question.form) : null;
      this.answer.value?.load(run.question!.defaults);
    });
  }

  cancel(): Promise<void> {
    this.isCancelling.value = true;
    return this.#trying(async (run) => this.update(await this.#kernel.ask("cancel", { run })));
  }

  async reply(action: Action): Promise<void> {
    const { question } = this.run.value;
    const formState = this.answer.value;
    const content = action === "accept" && formState ? formState.submit() : "{}";
    if (!question || content === null || this.isAnswering.value) return;
    this.isAnswering.value = true;
    await this.#trying(async (run) => {
      const params = { run, question: question.number, action, content };
      const issues = await this.#kernel.ask("answer", params);
      formState?.refuse(issues);
    });
    this.isAnswering.value = false;
  }

  turnTo(start: number, column: number | null, descending: boolean): Promise<void> {
    return this.#trying(async (run) => {
      this.table.value = await this.#kernel.ask("page", { run, start, column, descending });
    });
  }

  async fetchWhole(): Promise<File | null> {
    await this.#trying(async (run) => {
      this.whole.value ??= await this.#kernel.ask("whole", { run });
    });
    return this.whole.value;
  }

  async fetchFile(name: string): Promise<Uint8Array<ArrayBuffer> | null> {
    let bytes = null;
    await this.#trying(async (run) => {
      const base64 = await this.#kernel.ask("file", { run, name });
      bytes = Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));
    });
    return bytes;
  }

  async #trying(work: (run: string) => Promise<void>): Promise<void> {
    this.problem.value = null;
    try {
      await work(this.run.value.id);
    } catch (error) {
      this.problem.value = messageOf(error);
    }
  }
}
