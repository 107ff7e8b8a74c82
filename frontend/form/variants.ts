/** Which variant of a union a value belongs to. A server learns that only from the value. */
import type { Control, Form, FormField, FormShape } from "../protocol.ts";
import type { ListControl, ObjectControl } from "../protocol.ts";
import { isSame, kindOf } from "./json.ts";

/**
 * Whether a field is a union's tag: a constant that is its own default, or a choice that another
 * variant does not offer. Generators make a tag optional as soon as it has a default.
 * `namesakes` are the fields of that name in all the variants, and none outside a union.
 */
export function isTag(shape: FormShape, namesakes: FormShape[]): boolean {
  const options = optionsOf(shape);
  const tag = shape.default ?? (options.length === 1 ? options[0] : undefined);
  if (!namesakes.length || !options.some((option) => isSame(option, tag))) return false;
  if (options.length === 1 && isSame(shape.default, tag)) return true;
  return namesakes.map(optionsOf).some((theirs) =>
    theirs.length > 0 && !theirs.some((option) => isSame(option, tag))
  );
}

/** The variant that a server would take this value for, since it comes before the chosen and fits. */
export function earlierVariant(
  form: Form,
  { controls }: FormShape,
  chosen: number,
  value: unknown,
): Control | undefined {
  return controls.slice(0, chosen).find((each) => isTakenFor(form, each, controls[chosen], value));
}

/** Only records can be mistaken. `[1]` is the same value as a list of integers or of numbers. */
function isTakenFor(form: Form, rival: Control, own: Control, value: unknown): boolean {
  if (rival.kind !== own.kind || misfit(form, rival, value) > 0) return false;
  const [theirs, ours] = [fieldsOf(rival), fieldsOf(own)];
  if (!theirs.length || !ours.length) {
    const [rivalItems, ownItems] = [itemsOf(form, rival), itemsOf(form, own)];
    const isItemTaken = (item: unknown) =>
      rivalItems.some((each) => isTakenFor(form, each, ownItems[0], item));
    return ownItems.length === 1 && Object.values(value as object).some(isItemTaken);
  }
  const shapeIn = (fields: FormField[], key: string) =>
    form[fields.find(({ name }) => name === key)?.shape ?? -1] as FormShape | undefined;
  // Variants that only require different fields of one record are not different types.
  if (ours.every(({ name, shape }) => shapeIn(theirs, name) === form[shape])) return false;
  // Limits are checked in the kernel, so one that only the rival has may tell the two apart.
  return Object.keys(value as object).every((key) => {
    const limits = shapeIn(theirs, key)?.limits;
    return limits === "" || limits === shapeIn(ours, key)?.limits;
  });
}

function optionsOf({ controls: [control, other] }: FormShape): unknown[] {
  return control?.kind === "menu" && !other ? control.options.map(({ value }) => value) : [];
}

export function fieldsOf(control: Control): FormField[] {
  return control.kind === "object" ? control.fields : [];
}

/** What the items of a list, or the values of a map, can be. */
export function itemsOf(form: Form, control: Control): Control[] {
  const shape = control.kind === "list"
    ? control.items
    : control.kind === "object" && control.other;
  return typeof shape === "number" ? form[shape].controls : [];
}

function canHold(control: Control, value: unknown): boolean {
  if (control.kind === "json") return true;
  if (control.kind === "menu") return control.options.some((each) => isSame(each.value, value));
  return (control.kind === "integer" ? "number" : control.kind) === kindOf(value);
}

// Without it, a value under a recursive union would be judged once for each way to reach it.
const knownMisfits = new WeakMap<object, Map<Control, number>>();

/** How badly a value suits a control: 0 if all of it has controls, and infinite if it cannot be held. */
export function misfit(form: Form, control: Control, value: unknown): number {
  if (!canHold(control, value)) return Infinity;
  if (control.kind === "integer") return /[.e]/i.test(JSON.stringify(value)) ? 0.5 : 0;
  if (control.kind !== "object" && control.kind !== "list") return 0;
  const known = knownMisfits.get(value as object) ?? new Map<Control, number>();
  knownMisfits.set(value as object, known);
  if (!known.has(control)) known.set(control, misfitOfParts(form, control, value));
  return known.get(control)!;
}

function misfitOfParts(form: Form, control: ListControl | ObjectControl, value: unknown): number {
  /** A part of the wrong kind counts for more than one with an error inside it. */
  function partMisfit(shape: number, item: unknown): number {
    if (item === null) return form[shape].nullable ? 0 : 1;
    const holding = form[shape].controls.filter((each) => canHold(each, item));
    return holding.some((each) => !misfit(form, each, item)) ? 0 : holding.length ? 0.5 : 1;
  }
  let count = 0;
  if (control.kind === "list") {
    const items = value as unknown[];
    if (control.items === null && items.length > control.slots.length) return Infinity;
    items.forEach((item, at) => count += partMisfit(control.slots[at] ?? control.items, item));
    return count;
  }
  const given = new Map(Object.entries(value as object));
  for (const { name, shape, required } of control.fields) {
    count += given.has(name) ? partMisfit(shape, given.get(name)) : Number(required);
    given.delete(name);
  }
  const hasBlankKey = [...given.keys()].some((key) => !key.trim()); // a row with one is a typo
  if (given.size && (control.other === null || hasBlankKey)) return Infinity;
  given.forEach((item) => count += partMisfit(control.other!, item));
  return count;
}
