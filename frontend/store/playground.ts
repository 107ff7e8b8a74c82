/** A schema or a TypeScript type to edit, and a value for both the schema and the compiler to judge. */
import { computed, signal } from "@preact/signals";
import { type Connection, messageOf } from "../kernel/connection.ts";
import type { Edits, Methods, Verdicts } from "../protocol.ts";

type Subject = Omit<Methods["judge"][0], "sample">;

interface Judgement {
  /** The schema, the value and the type that it is about. */
  about: string;
  verdicts?: Verdicts;
  problem?: string;
}

export class Playground {
  readonly #kernel: Connection;
  readonly #subject: () => Subject | null;
  readonly #onRead: () => Promise<void>;
  readonly #edits: Edits;
  /** What the kernel has. */
  readonly #sent;
  #isTouched = false;
  #isSending = false;
  readonly language;
  readonly text;
  readonly sample;
  readonly syntaxIssues;
  readonly judgement = signal<Judgement | null>(null);

  readonly isRead = computed(() => this.#sent.value.text === this.text.value);
  readonly isBroken = computed(() => this.syntaxIssues.value.some((issue) => issue.isFatal));
  readonly isEdited = computed(() => this.text.value !== this.#edits.original);
  readonly cell = computed(() => `${this.#edits.magic}\n${this.text.value}`);
  readonly isJudged = computed(() => this.judgement.value?.about === this.#about.value);
  readonly #about = computed(() =>
    JSON.stringify([this.text.value, this.sample.value, this.#subject()])
  );

  constructor(
    kernel: Connection,
    edits: Edits,
    subject: () => Subject | null,
    onRead: () => Promise<void>,
  ) {
    this.#kernel = kernel;
    this.#edits = edits;
    this.#subject = subject;
    this.#onRead = onRead;
    this.#sent = signal({ text: edits.text, sample: edits.sample });
    this.language = edits.language;
    this.text = signal(edits.text);
    this.sample = signal(edits.sample);
    this.syntaxIssues = signal(edits.syntaxIssues);
  }

  /** Takes the edits that the kernel kept from before a reload, unless newer ones have begun. */
  restore({ text, sample, syntaxIssues }: Edits): void {
    if (this.#isTouched) return;
    this.#sent.value = { text, sample };
    this.text.value = text;
    this.sample.value = sample;
    this.syntaxIssues.value = syntaxIssues;
    this.catchUp();
  }

  type(field: "text" | "sample", text: string): Promise<void> {
    this.#isTouched = true;
    this[field].value = text;
    return this.catchUp();
  }

  undoAll(): Promise<void> {
    return this.type("text", this.#edits.original);
  }

  /** Sends what has changed, one request at a time, until the kernel has seen the latest. */
  async catchUp(): Promise<void> {
    if (this.#isSending) return;
    this.#isSending = true;
    try {
      for (let isBehind = true; isBehind;) {
        isBehind = await this.#send() || await this.#judge() || !this.#isSent();
      }
    } catch (error) {
      if (this.#kernel.hasKernel.value) {
        this.syntaxIssues.value = [{ line: null, message: messageOf(error), isFatal: true }];
      }
    } finally {
      this.#isSending = false;
    }
  }

  #isSent(): boolean {
    return this.isRead.value && this.#sent.value.sample === this.sample.value;
  }

  async #send(): Promise<boolean> {
    const edits = { text: this.text.value, sample: this.sample.value };
    const sent = this.#sent.value;
    if (this.#isSent()) return false;
    const syntaxIssues = await this.#kernel.ask("edit", edits);
    if (edits.text !== sent.text) await this.#onRead();
    this.syntaxIssues.value = syntaxIssues;
    this.#sent.value = edits;
    return true;
  }

  async #judge(): Promise<boolean> {
    const [about, subject, sample] = [this.#about.value, this.#subject(), this.sample.value];
    const isDue = subject && sample.trim() && !this.isBroken.value && !this.isJudged.value;
    if (!isDue || !this.#kernel.hasKernel.value) return false;
    this.judgement.value = await this.#kernel.ask("judge", { ...subject, sample }).then(
      (verdicts) => ({ about, verdicts }),
      (error) => ({ about, problem: messageOf(error) }),
    );
    return true;
  }
}
