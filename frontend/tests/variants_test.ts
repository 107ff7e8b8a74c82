import { deepStrictEqual as equal } from "node:assert";
import { ABSENT, draftOf, rootOf, untouched, withContent, withControl } from "../form/draft.ts";
import { read } from "../form/reading.ts";
import type { Control, Form, FormShape } from "../protocol.ts";
import { shape } from "./support.ts";

const TEXT = shape({ kind: "string", label: "string" });

function record(label: string, shapes: Record<string, number>): Control {
  const fields = Object.entries(shapes).map(([name, shape]) => ({ name, shape, required: false }));
  return { kind: "object", label, fields, other: null };
}

function constant(value: unknown, more: Partial<FormShape> = {}): FormShape {
  return shape({ kind: "menu", label: "", options: [{ value, label: "", description: "" }] }, more);
}

function union(variants: Control[], ...shapes: FormShape[]): Form {
  return [{ ...TEXT, controls: variants }, ...shapes];
}

/** The value, and whether it is refused, once the second variant is chosen and given these texts. */
function second(form: Form, texts: Record<string, string> = {}) {
  const typed = Object.entries(texts).map(([name, text]) =>
    [name, withContent(ABSENT, { text })] as const
  );
  const draft = withContent(withControl(form[0], ABSENT, 1), { fields: new Map(typed) });
  const { value, missing } = read(rootOf(form), draft);
  return [value, missing.length > 0];
}

Deno.test("a constant outside a union is left out, though it is its own default", () => {
  const root = rootOf([shape(record("A", { version: 1 })), constant(2, { default: 2 })]);
  equal(read(root, untouched(root)).value, {});
});

Deno.test("a constant that is neither a default nor a tag is never sent unasked", () => {
  const form = union(
    [record("A", { id: 1 }), record("B", { name: 1, force: 2 })],
    TEXT,
    constant(true),
  );
  equal(second(form, { name: "x" }), [{ name: "x" }, false]);
});

Deno.test("a loaded value gains no tag", () => {
  const tags = [constant("a", { default: "a" }), constant("b", { default: "b" })];
  const root = rootOf(union([record("a", { kind: 1 }), record("b", { kind: 2 })], ...tags));
  equal(read(root, draftOf(root, {})), { value: {}, typos: [], missing: [] });
});

Deno.test("variants that only require different fields of one record are not mistaken", () => {
  const form = union([record("A", { id: 1, name: 2 }), record("B", { id: 1, name: 2 })], TEXT, {
    ...TEXT,
  });
  equal(second(form, { id: "1", name: "x" }), [{ id: "1", name: "x" }, false]);
});

Deno.test("an earlier variant with a limit of its own is not taken to fit", () => {
  const variants = [record("A", { id: 1 }), record("B", { id: 2 })];
  equal(second(union(variants, { ...TEXT }, TEXT), { id: "x" })[1], true);
  equal(second(union(variants, { ...TEXT, limits: "minLength: 5" }, TEXT), { id: "x" })[1], false);
});

Deno.test("a fraction tells a number's variant from an integer's", () => {
  const numbers = (["integer", "number"] as const).map((kind) => shape({ kind, label: kind }));
  const form = union([record("A", { size: 1 }), record("B", { size: 2 })], ...numbers);
  equal(["1", "1.0", "1.5"].map((size) => second(form, { size })[1]), [true, false, false]);
});
