/** A form that is being filled in. */
import { batch, signal } from "@preact/signals";
import { type Draft, draftOf, type Position, rootOf, untouched } from "../form/draft.ts";
import { parseJson } from "../form/json.ts";
import { read } from "../form/reading.ts";
import type { Fault, Form } from "../protocol.ts";
import type { Suggestions } from "./suggestions.ts";

/** For a schema that is unsound, and for a request that takes nothing. */
const ANY_JSON: Form = [{
  controls: [{ kind: "json", label: "any JSON" }],
  nullable: false,
  title: "",
  description: "",
  limits: "",
  examples: [],
}];

export class FormState {
  readonly root: Position;
  readonly draft;
  readonly faults = signal<Fault[]>([]);
  /** Counts refusals, each of which moves the focus to the first fault. */
  readonly refusals = signal(0);
  onEdit = () => {};

  constructor(readonly formText: string | null, readonly suggestions?: Suggestions) {
    this.root = rootOf(formText === null ? ANY_JSON : parseJson(formText) as Form);
    this.draft = signal(formText === null ? draftOf(this.root, {}) : untouched(this.root));
  }

  edit(draft: Draft, path: Fault["path"] = []): void {
    const isElsewhere = (fault: Fault) => path.some((step, at) => fault.path[at] !== step);
    batch(() => {
      this.draft.value = draft;
      this.faults.value = this.faults.value.filter(isElsewhere);
      this.onEdit();
    });
    this.focusOn(path);
  }

  /** The focus is on this field, so the server may suggest values for it. */
  focusOn([argument]: Fault["path"]): void {
    if (!this.suggestions || typeof argument !== "string") return;
    const { value } = read(this.root, this.draft.peek());
    const texts = Object.entries(value ?? {}).filter(([, text]) => typeof text === "string");
    this.suggestions.seek(argument, Object.fromEntries(texts) as Record<string, string>);
  }

  load(json: string): void {
    this.edit(draftOf(this.root, parseJson(json)));
  }

  /** Takes over what was typed into the form of an older schema. */
  inherit(older: FormState): void {
    this.edit(draftOf(this.root, read(older.root, older.draft.peek()).value));
  }

  /** The value as JSON. If there is none, the faults say why. */
  submit(): string | null {
    const { value, typos, missing } = read(this.root, this.draft.value);
    return this.refuse([...typos, ...missing]) ? null : JSON.stringify(value);
  }

  /** Shows the faults, and tells whether there are any. */
  refuse(faults: Fault[]): boolean {
    this.faults.value = faults;
    if (faults.length) this.refusals.value++;
    return faults.length > 0;
  }
}
