/** Calling one tool, resource or prompt: its form, the confirmation, and the call. */
import { batch, computed, signal } from "@preact/signals";
import type { Draft } from "../form/draft.ts";
import { uniqueId } from "../ids.ts";
import { type Connection, messageOf } from "../kernel/connection.ts";
import type { PastCall, RecordedCalls, Review, Run, Target } from "../protocol.ts";
import { CallState } from "./call_state.ts";
import { FormState } from "./form_state.ts";
import { Suggestions } from "./suggestions.ts";

/** Arguments that await validation or confirmation. Any edit discards them. */
export interface Proposal {
  arguments: string;
  /** Missing while the kernel checks them. */
  review?: Review;
}

const MASK = "***";
const MASKED = `These arguments came from the log, where a secret shows as ${MASK}. Type it again.`;
const NOT_STARTED = { revision: 0, isMasked: false, progress: null, question: null, outcome: null };

export class CallForm {
  readonly #kernel: Connection;
  readonly #formState = signal<FormState | null>(null);
  readonly #sentDraft = signal<Draft | null>(null);
  #holdsMask = false;
  readonly proposal = signal<Proposal | null>(null);
  readonly callState = signal<CallState | null>(null);
  readonly notice = signal<string | null>(null);
  /** `null` until the user has chosen, here. */
  readonly isWatched = signal<boolean | null>(null);
  readonly recent = signal<PastCall[]>([]);
  readonly recorded = signal<RecordedCalls>({ calls: [], total: 0 });

  readonly isRunning = computed(() => this.callState.value?.run.value.outcome === null);
  readonly isEditedSince = computed(() =>
    this.#sentDraft.value !== this.#formState.value?.draft.value
  );

  constructor(kernel: Connection, readonly target: Target) {
    this.#kernel = kernel;
  }

  /** The form. What was typed outlives a change of schema, and a reload brings back the last call. */
  formStateFor(formText: string | null): FormState {
    const older = this.#formState.peek();
    if (older?.formText === formText) return older;
    const isTool = this.target.kind === "tool";
    const formState = new FormState(
      formText,
      isTool ? undefined : new Suggestions(this.#kernel, this.target),
    );
    formState.onEdit = () => this.#withdraw();
    this.#formState.value = formState;
    const run = this.callState.peek()?.run.peek();
    if (older) formState.inherit(older);
    else if (run) {
      this.load(run);
      this.#sentDraft.value = formState.draft.peek();
    }
    return formState;
  }

  load(call: { arguments: string; isMasked: boolean }): void {
    this.#holdsMask = call.isMasked;
    this.#formState.peek()?.load(call.arguments);
  }

  /** What the user types while the kernel answers is kept. */
  async fillWithExample(): Promise<void> {
    const draft = this.#formState.value?.draft.value;
    try {
      const example = await this.#kernel.ask("example", { target: this.target });
      if (this.#formState.value?.draft.value !== draft) return;
      this.load({ arguments: example, isMasked: false });
    } catch (error) {
      this.notice.value = messageOf(error);
    }
  }

  /** Checks the arguments, and then calls, or asks first. */
  async propose(): Promise<void> {
    if (this.proposal.value || this.isRunning.value) return;
    this.callState.value = null;
    const text = this.#submit();
    if (text === null) return;
    const proposal = this.proposal.value = { arguments: text };
    const review = await this.#review(text, () => this.proposal.value === proposal);
    if (this.proposal.value !== proposal) return;
    this.proposal.value = review && { arguments: text, review };
    if (review && !review.risk) await this.confirm();
  }

  async confirm(): Promise<void> {
    const proposal = this.proposal.value;
    if (!proposal?.review) return;
    const params = { run: uniqueId(), target: this.target, arguments: proposal.arguments };
    const run = { ...NOT_STARTED, ...params, id: params.run, remarks: [] };
    const callState = new CallState(this.#kernel, run);
    batch(() => {
      this.proposal.value = null;
      this.callState.value = callState;
      this.#sentDraft.value = this.#formState.value!.draft.value;
    });
    try {
      callState.update(await this.#kernel.ask("start", params));
    } catch (error) {
      if (!this.#kernel.hasKernel.value) return; // the call may have started, and the view says so
      this.callState.value = null;
      this.notice.value = messageOf(error);
    }
  }

  dismiss(): void {
    this.proposal.value = null;
  }

  /** The call as code, if the arguments are valid. */
  async code(language: "python" | "typescript"): Promise<string | null> {
    const text = this.#submit();
    const draft = this.#formState.value?.draft.value;
    if (text === null) return null;
    const review = await this.#review(text, () => this.#formState.value?.draft.value === draft);
    return review?.[language] ?? null;
  }

  /** Takes the kernel's update of a run, which another page may have started. */
  follow(run: Run, isNews: boolean): void {
    const callState = this.callState.value;
    if (callState?.run.value.id === run.id) callState.update(run);
    else if (!this.isRunning.value && (!run.outcome || !this.#formState.value)) {
      this.callState.value = new CallState(this.#kernel, run);
      this.#sentDraft.value = null;
    }
    if (isNews && run.outcome) this.fetchRecent();
  }

  async watch(on: boolean): Promise<void> {
    this.isWatched.value = on;
    this.notice.value = null;
    try {
      await this.#kernel.ask("watch", { target: this.target, on });
    } catch (error) {
      this.isWatched.value = !on;
      this.notice.value = messageOf(error);
    }
  }

  fetchRecent(): void {
    this.#kernel.askLater("recent", { target: this.target })
      .then((calls) => this.recent.value = calls, () => {/* the older list stays */});
  }

  fetchRecorded(): void {
    this.#kernel.askLater("recorded", { target: this.target })
      .then((calls) => this.recorded.value = calls, () => {/* the older list stays */});
  }

  #submit(): string | null {
    const text = this.#formState.value!.submit();
    const isMasked = this.#holdsMask && Boolean(text?.includes(MASK));
    this.notice.value = isMasked ? MASKED : null;
    return isMasked ? null : text;
  }

  async #review(text: string, isStillWanted: () => boolean): Promise<Review | null> {
    try {
      const review = await this.#kernel.ask("review", { target: this.target, arguments: text });
      return isStillWanted() && !this.#formState.value!.refuse(review.issues) ? review : null;
    } catch (error) {
      if (isStillWanted()) this.notice.value = messageOf(error);
      return null;
    }
  }

  #withdraw(): void {
    const wasProposed = this.proposal.peek() !== null;
    this.notice.value = wasProposed ? "The arguments changed, so nothing was called." : null;
    this.proposal.value = null;
  }
}
