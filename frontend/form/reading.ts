/** From a draft to the value that would be sent. */
import type { FormField, ListControl, ObjectControl, Path, ValidationIssue } from "../protocol.ts";
import { asJson, atField, type Content, contentOf, type Draft, draftOf } from "./draft.ts";
import { type Position, slotsOf, untouched, within } from "./draft.ts";
import { parseJson, parseSendableNumber, Typo } from "./json.ts";
import { earlierVariant } from "./variants.ts";

export interface Reading {
  /** `undefined` if nothing is filled in. */
  value: unknown;
  /** Text that could not be parsed, and so is missing from `value`. */
  typos: ValidationIssue[];
  /** What must be filled in before `value` says what the form shows. */
  missing: ValidationIssue[];
}

export function read(position: Position, draft: Draft | undefined, path: Path = []): Reading {
  const reader = new Reader();
  const value = reader.read(position, draft, path);
  return { value, typos: reader.typos, missing: reader.missing };
}

/** The same value in the other way of editing it, or why it cannot be. */
export function toggleJson(
  position: Position,
  draft: Draft,
  path: Path,
): Draft | ValidationIssue[] {
  const { value, typos } = read(position, draft, path);
  if (typos.length) return typos;
  if (draft.json === null) return asJson(value);
  const inControls = draftOf(position, value);
  if (inControls.json === null) return inControls;
  return [{ path, message: "The form cannot show this value, so it stays as JSON" }];
}

function jsonIn(text: string): unknown {
  return text.trim() ? parseJson(text, parseSendableNumber) : undefined;
}

class Reader {
  readonly typos: ValidationIssue[] = [];
  readonly missing: ValidationIssue[] = [];

  read(position: Position, draft: Draft | undefined, path: Path): unknown {
    try {
      const [current, known] = [draft ?? untouched(position), this.#issueCount];
      const value = this.#value(position, current, path);
      if (value !== undefined && this.#issueCount === known) {
        this.#checkVariant(position, current, value, path);
      }
      if (value === undefined && position.required) {
        this.missing.push({ path, message: "is required" });
      }
      return value;
    } catch (error) {
      if (!(error instanceof Typo)) throw error;
      this.typos.push({ path, message: error.message });
    }
  }

  get #issueCount(): number {
    return this.typos.length + this.missing.length;
  }

  #checkVariant({ form, shape }: Position, draft: Draft, value: unknown, path: Path): void {
    const rival = draft.json === null && earlierVariant(form, shape, draft.control, value);
    if (!rival) return;
    const own = shape.controls[draft.control].label;
    const message = `The server would take this for ${rival.label}. ` +
      `Fill in something that only ${own} has, or choose ${rival.label}`;
    this.missing.push({ path, message });
  }

  #value(position: Position, draft: Draft, path: Path): unknown {
    if (draft.presence !== "value") return draft.presence === "null" ? null : undefined;
    if (draft.json !== null) return jsonIn(draft.json);
    const control = position.shape.controls[draft.control];
    const content = contentOf(draft);
    switch (control?.kind) {
      case "string":
        return content.text;
      case "number":
      case "integer":
        return content.text.trim() ? parseSendableNumber(content.text) : undefined;
      case "json":
        return jsonIn(content.text);
      case "menu":
        return control.options[content.option]?.value;
      case "object":
        return this.#object(position, control, content, path);
      case "list":
        return this.#list(position, control, content, path);
    }
  }

  #field(position: Position, field: FormField, { fields }: Content, path: Path): unknown {
    const [draft, known] = [fields.get(field.name), this.#issueCount];
    const value = this.read(atField(position, field), draft, path);
    if (value === undefined && draft?.presence === "value" && this.#issueCount === known) {
      this.missing.push({ path, message: "Fill it in, or choose absent" });
    }
    return value;
  }

  #object(position: Position, control: ObjectControl, content: Content, path: Path): object {
    const entries = new Map<string, unknown>();
    for (const field of control.fields) {
      const value = this.#field(position, field, content, [...path, field.name]);
      if (value !== undefined) entries.set(field.name, value);
    }
    for (const { key, draft } of content.rows) {
      const refuse = (message: string) => this.typos.push({ path: [...path, key], message });
      if (!key.trim()) refuse("Name the key, or remove the row");
      else if (entries.has(key)) refuse("This key is given twice");
      else entries.set(key, this.#row(within(position, control.other!), draft, [...path, key]));
    }
    return Object.fromEntries([...entries].filter(([, value]) => value !== undefined));
  }

  #list(position: Position, control: ListControl, content: Content, path: Path): unknown[] {
    const slots = slotsOf(control);
    const items = slots.map((slot, at) => this.#field(position, slot, content, [...path, at]));
    for (const { draft } of content.rows) {
      items.push(this.#row(within(position, control.items!), draft, [...path, items.length]));
    }
    while (items.length && items.at(-1) === undefined) items.pop();
    const gap = items.slice(0, slots.length).indexOf(undefined);
    if (gap >= 0) this.typos.push({ path: [...path, gap], message: "is needed by what follows" });
    return items;
  }

  #row(position: Position, draft: Draft | undefined, path: Path): unknown {
    const known = this.typos.length;
    const value = this.read({ ...position, required: false }, draft ?? untouched(position), path);
    if (value === undefined && this.typos.length === known) {
      this.typos.push({ path, message: "Fill it in, or remove the row" });
    }
    return value;
  }
}
