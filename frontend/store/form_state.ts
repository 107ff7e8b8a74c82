/** A form that is being filled in. */
import { batch, signal } from "@preact/signals";
import { type Draft, draftOf, type Position, rootOf, untouched } from "../form/draft.ts";
import { parseJson } from "../form/json.ts";
import { read } from "../form/reading.ts";
import type { Form, ValidationIssue } from "../protocol.ts";
import type { Suggestions } from "./suggestions.ts";

/** For a schema that is unsound, and for a request that takes nothing. */
const ANY_JSON: Form = [{
  controls: [{ kind: "json", label: "any JSON" }],
  nullable: false,
  isSecret: false,
  title: "",
  description: "",
  limits: "",
  examples: [],
}];

export class FormState {
  readonly root: Position;
  readonly draft;
  readonly issues = signal<ValidationIssue[]>([]);
  /** Counts refusals, each of which moves the focus to the first issue. */
  readonly refusals = signal(0);
  onEdit = () => {};

  constructor(readonly formText: string | null, readonly suggestions?: Suggestions) {
    this.root = rootOf(formText === null ? ANY_JSON : parseJson(formText) as Form);
    this.draft = signal(formText === null ? draftOf(this.root, {}) : untouched(this.root));
  }

  edit(draft: Draft, path: ValidationIssue["path"] = []): void {
    const isElsewhere = (issue: ValidationIssue) =>
      path.some((step, at) => at < issue.path.length && issue.path[at] !== step);
    batch(() => {
      this.draft.value = draft;
      this.issues.value = this.issues.value.filter(isElsewhere);
      this.onEdit();
    });
    this.focusOn(path);
  }

  /** The focus is on this field, so the server may suggest values for it. */
  focusOn([argument]: ValidationIssue["path"]): void {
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

  /** The value as JSON. If there is none, the issues say why. */
  submit(): string | null {
    const { value, typos, missing } = read(this.root, this.draft.value);
    return this.refuse([...typos, ...missing]) ? null : JSON.stringify(value);
  }

  /** Shows the issues, and tells whether there are any. */
  refuse(issues: ValidationIssue[]): boolean {
    this.issues.value = issues;
    if (issues.length) this.refusals.value++;
    return issues.length > 0;
  }
}
