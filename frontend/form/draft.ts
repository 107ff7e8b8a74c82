/** What is typed into a form, as a value that never changes in place. */
import type { Control, Form, FormField, FormShape, ListControl } from "../protocol.ts";
import { isSame } from "./json.ts";
import { fieldsOf, isTag, itemsOf, misfit } from "./variants.ts";

export type Presence = "absent" | "null" | "value";

/** An item of a list, or an object's key that its schema does not list. */
export interface Row {
  id: number;
  key: string;
  draft?: Draft;
}

/** What one control holds. A field that is missing from `fields` is untouched. */
export interface Content {
  text: string;
  option: number;
  fields: ReadonlyMap<string, Draft>;
  rows: Row[];
}

export interface Draft {
  presence: Presence;
  control: number;
  /** By control, so that switching variants loses no input. */
  contents: Readonly<Record<number, Content>>;
  /** The text, while the field is edited as JSON. */
  json: string | null;
}

/** Where a draft stands in its form. */
export interface Position {
  form: Form;
  shape: FormShape;
  required: boolean;
  depth: number;
  /** What stands here in each variant of the unions around it. Empty outside a union. */
  alternatives: Control[];
  /** Whether it tells the server which variant is meant, and so is sent though it is optional. */
  isTag: boolean;
}

// Past this depth even a required object waits to be opened, since a type may require itself.
const DEEPEST_UNFOLDED = 4;
const EMPTY: Content = { text: "", option: -1, fields: new Map(), rows: [] };
export const ABSENT: Draft = { presence: "absent", control: 0, contents: {}, json: null };

let lastRow = 0;

export function newRow(key = "", draft?: Draft): Row {
  return { id: ++lastRow, key, draft };
}

export function rootOf(form: Form): Position {
  return { form, shape: form[0], required: true, depth: 0, alternatives: [], isTag: false };
}

export function within(outer: Position, shape: number, required = true): Position {
  const { form, depth } = outer;
  const alternatives = variantsAt(outer).flatMap((variant) => itemsOf(form, variant));
  return { form, shape: form[shape], required, depth: depth + 1, alternatives, isTag: false };
}

export function atField(outer: Position, field: FormField): Position {
  const position = within(outer, field.shape, field.required);
  const namesakes = variantsAt(outer).flatMap(fieldsOf).filter(({ name }) => name === field.name);
  const shapes = namesakes.map(({ shape }) => outer.form[shape]);
  const alternatives = shapes.flatMap(({ controls }) => controls);
  return { ...position, alternatives, isTag: isTag(position.shape, shapes) };
}

/** The variants among which a server must choose at this position, if it must. */
function variantsAt({ shape, alternatives }: Position): Control[] {
  const isUnion = shape.controls.filter(isContainer).length > 1;
  return [...new Set(isUnion ? [...alternatives, ...shape.controls] : alternatives)];
}

/** A tuple's positions are fields, named by their index. */
export function slotsOf({ slots, requiredSlots }: ListControl): FormField[] {
  return slots.map((shape, at) => ({ name: `${at}`, shape, required: at < requiredSlots }));
}

export function isContainer(control: Control | undefined): boolean {
  return control?.kind === "object" || control?.kind === "list";
}

export function contentOf(draft: Draft): Content {
  return draft.contents[draft.control] ?? EMPTY;
}

export function withContent(draft: Draft, change: Partial<Content>): Draft {
  const contents = { ...draft.contents, [draft.control]: { ...contentOf(draft), ...change } };
  return { ...draft, presence: "value", contents };
}

/** A field that nobody has touched is left out, unless it is a tag, or required and plain. */
export function untouched(position: Position): Draft {
  const { shape, required, depth, isTag } = position;
  if (!isTag && (!required || depth > DEEPEST_UNFOLDED)) return ABSENT;
  if (depth && shape.default !== undefined && shape.default !== null) {
    return draftOf(position, shape.default);
  }
  return withControl(shape, ABSENT, 0);
}

/** After a variant is chosen: a container or a constant is a value at once, and text once typed. */
export function withControl(shape: FormShape, draft: Draft, at: number): Draft {
  const control = shape.controls[at];
  const chosen = { ...draft, control: at };
  if (control?.kind === "menu" && control.options.length === 1) {
    return withContent(chosen, { option: 0 });
  }
  const { text, option } = contentOf(chosen);
  return { ...chosen, presence: isContainer(control) || text || option >= 0 ? "value" : "absent" };
}

/** The draft that reads as exactly this value. What no control can hold is shown as JSON. */
export function draftOf(position: Position, value: unknown): Draft {
  const { form, shape } = position;
  if (value === undefined) return ABSENT;
  if (value === null && shape.nullable) return { ...ABSENT, presence: "null" };
  const misfits = shape.controls.map((control) => misfit(form, control, value));
  const least = Math.min(...misfits);
  if (least === Infinity) return asJson(value);
  const control = misfits.indexOf(least);
  return withContent({ ...ABSENT, control }, contentFor(position, shape.controls[control], value));
}

export function asJson(value: unknown): Draft {
  if (value === undefined) return { ...ABSENT, json: "" };
  return { ...ABSENT, presence: "value", json: JSON.stringify(value, null, 2) };
}

function contentFor(position: Position, control: Control, value: unknown): Partial<Content> {
  if (control.kind === "menu") {
    return { option: control.options.findIndex((each) => isSame(each.value, value)) };
  }
  if (control.kind !== "object" && control.kind !== "list") {
    return { text: control.kind === "string" ? value as string : JSON.stringify(value, null, 2) };
  }
  const isList = control.kind === "list";
  const given = new Map(Object.entries(value as object));
  const fields = new Map<string, Draft>();
  for (const { name, shape } of isList ? slotsOf(control) : control.fields) {
    fields.set(name, draftOf(within(position, shape), given.get(name)));
    given.delete(name);
  }
  const rest = isList ? control.items : control.other;
  const rows = [...given].map(([key, item]) =>
    newRow(isList ? "" : key, draftOf(within(position, rest!), item))
  );
  return { fields, rows };
}
