/** A form for a shape. Each field is absent, null or a value, and can be edited as JSON. */
import { useLayoutEffect, useRef } from "preact/hooks";
import { asJson, atField, contentOf, type Draft, draftOf, isContainer } from "../form/draft.ts";
import { type Content, newRow, type Position, type Presence, slotsOf } from "../form/draft.ts";
import { untouched, withContent, withControl, within } from "../form/draft.ts";
import { isSame } from "../form/json.ts";
import { toggleJson } from "../form/reading.ts";
import type { Control, FormField, ListControl, ObjectControl, Path } from "../protocol.ts";
import type { FormState } from "../store/form_state.ts";
import { Input, JsonInput, placeholderOf } from "./inputs.tsx";
import { Button, Hint, Spacer } from "./parts.tsx";

export function FormView({ formState, onSubmit }: { formState: FormState; onSubmit(): void }) {
  const box = useRef<HTMLDivElement>(null);
  const seen = useRef(formState.refusals.peek());
  const refusals = formState.refusals.value;
  useLayoutEffect(() => {
    if (refusals > seen.current) {
      box.current?.querySelector<HTMLElement>("[aria-invalid=true]")?.focus();
    }
    seen.current = refusals;
  }, [refusals]);

  function submitOnEnter(event: KeyboardEvent) {
    const isInText = (event.target as Element).matches("input, textarea:not(.mcpn-editor)");
    if (event.key !== "Enter" || !isInText || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    if (!event.repeat) onSubmit();
  }

  return (
    <div class="mcpn-form" ref={box} onKeyDown={submitOnEnter}>
      <Field
        formState={formState}
        position={formState.root}
        path={[]}
        label="arguments"
        draft={formState.draft.value}
        onChange={(draft, path) => formState.edit(draft, path)}
      />
    </div>
  );
}

export interface FieldProps {
  formState: FormState;
  position: Position;
  path: Path;
  label: string;
  /** Whether the label is shown. A list's items have none. */
  isNamed?: boolean;
  draft: Draft;
  /** `path` leads to what the user changed. */
  onChange(draft: Draft, path: Path): void;
}

function Field(props: FieldProps) {
  const { formState, position, path, label, isNamed, draft, onChange } = props;
  const { shape, required, depth } = position;
  const control = shape.controls[draft.control];
  const isJson = draft.json !== null;
  const hasInner = isContainer(control) && !isJson;
  const isOpen = !hasInner || draft.presence === "value" || awaitsFirstRow(control, draft);
  const change = (next: Draft) => onChange(next, path);
  const complaints = messagesAbout(props, hasInner && isOpen);
  const inner = { ...props, isInvalid: complaints.length > 0 };

  function toggle() {
    const outcome = toggleJson(position, draft, path);
    if (Array.isArray(outcome)) formState.refuse(outcome);
    else change(outcome);
  }

  const [example] = shape.examples;
  const isPlain = !isNamed && depth > 0 && !hasInner && shape.controls.length <= 1;
  return (
    <div class="mcpn-field" role="group" aria-label={label} data-plain={isPlain || undefined}>
      <div class="mcpn-field-head">
        {isNamed && (
          <span class="mcpn-field-name">
            {label}
            {required && <abbr title="required">*</abbr>}
          </span>
        )}
        {isNamed && !isNameAgain(shape.title, label) && <span>{shape.title}</span>}
        <PresenceMenu {...inner} />
        <Spacer />
        {example !== undefined && (
          <Button
            look="quiet"
            label={`Use the example for ${label}`}
            onPress={() => change(isJson ? asJson(example) : draftOf(position, example))}
          >
            Example
          </Button>
        )}
        {(control?.kind !== "json" || isJson) && (
          <Button look="quiet" pressed={isJson} label={`Edit ${label} as JSON`} onPress={toggle}>
            {depth ? "JSON" : "Edit as JSON"}
          </Button>
        )}
      </div>
      {isNamed && shape.description && (
        <div class="mcpn-hint mcpn-about" tabIndex={shape.description.length > 200 ? 0 : undefined}>
          {shape.description}
        </div>
      )}
      {shape.controls.length > 1 && !isJson && (
        <select
          class="mcpn-variant"
          aria-label={`Kind of ${label}`}
          aria-invalid={hasInner && isOpen && inner.isInvalid}
          value={isOpen ? draft.control : -1}
          onChange={(event) => change(withControl(shape, draft, Number(event.currentTarget.value)))}
        >
          {!isOpen && <option value={-1}>{placeholderOf(props) || "–"}</option>}
          {shape.controls.map((each, at) => <option key={at} value={at}>{each.label}</option>)}
        </select>
      )}
      {isOpen && (
        <div
          class="mcpn-field-body"
          data-presence={draft.presence}
          onFocusIn={() => formState.focusOn(path)}
        >
          {isJson || control?.kind === "json"
            ? <JsonInput {...inner} />
            : control?.kind === "object" || control?.kind === "list"
            ? <Container {...props} control={control} />
            : control && <Input {...inner} control={control} />}
        </div>
      )}
      {!isJson && <Suggested {...props} />}
      {isNamed && shape.limits && <Hint>{shape.limits}</Hint>}
      {complaints.length > 0 && <div class="mcpn-issue" role="alert">{complaints.join("\n")}</div>}
    </div>
  );
}

/** A list or a map that is left out shows its Add button, as text that is left out shows its box. */
function awaitsFirstRow(control: Control, draft: Draft): boolean {
  return hasRowsOnly(control) && draft.presence === "absent" && !contentOf(draft).rows.length;
}

function hasRowsOnly(control: Control | undefined): boolean {
  if (control?.kind === "list") return !control.slots.length;
  return control?.kind === "object" && !control.fields.length;
}

/** What the presence menu calls a value. An empty one is a choice of its own. */
function valueLabel(control: Control | undefined, draft: Draft): string {
  const { text, rows } = contentOf(draft);
  if (draft.json !== null) return "value";
  if (control?.kind === "string" && !text) return "empty text";
  return hasRowsOnly(control) && !rows.length ? `empty ${control!.kind}` : "value";
}

function Suggested({ formState, position, path, label, onChange }: FieldProps) {
  const shown = formState.suggestions?.shown.value;
  if (!shown?.values.length || !isSame(path, [shown.argument])) return null;

  function take(value: string, { target }: MouseEvent) {
    (target as Element).closest(".mcpn-field")!.querySelector("textarea")?.focus();
    onChange(draftOf(position, value), path);
  }

  return (
    <div class="mcpn-suggestions" role="group" aria-label={`Suggestions for ${label}`}>
      {shown.values.map((value) => (
        <Button key={value} onPress={(event) => take(value, event)}>{value}</Button>
      ))}
    </div>
  );
}

/** Generators title `per_page` as "Per Page", which tells nothing. */
function isNameAgain(title: string, name: string): boolean {
  const letters = (text: string) => text.toLowerCase().replace(/[\s_-]/g, "");
  return !title || letters(title) === letters(name);
}

/** An issue shows at its own field, or at the nearest one around it that is on screen. */
function messagesAbout({ formState, position, path, draft }: FieldProps, showsInner: boolean) {
  const control = position.shape.controls[draft.control];
  const { rows } = contentOf(draft);
  const isShown = (step: string | number) =>
    control.kind === "object"
      ? control.fields.some(({ name }) => name === step) || rows.some(({ key }) => key === step)
      : control.kind === "list" && Number(step) < control.slots.length + rows.length;
  return formState.issues.value.flatMap((issue) => {
    if (!isSame(issue.path.slice(0, path.length), path)) return [];
    const rest = issue.path.slice(path.length);
    if (!rest.length) return issue.message;
    return showsInner && isShown(rest[0]) ? [] : `${rest.join(".")}: ${issue.message}`;
  });
}

function PresenceMenu(props: FieldProps & { isInvalid: boolean }) {
  const { position: { shape, required }, path, label, draft, onChange } = props;
  const control = shape.controls[draft.control];
  const isText = control?.kind === "string" && draft.json === null;
  const isClosed = isContainer(control) && draft.json === null && draft.presence === "absent";
  if (required && !shape.nullable && !isText && !isClosed) return null;
  const options: [Presence, string][] = [["absent", required ? "not set" : "absent"]];
  if (shape.nullable) options.push(["null", "null"]);
  options.push(["value", valueLabel(control, draft)]);

  function become(presence: Presence) {
    const filled = presence === "value" ? withControl(shape, draft, draft.control) : draft;
    onChange({ ...filled, presence }, path);
  }

  return (
    <select
      class="mcpn-presence"
      aria-label={`Send ${label} as`}
      aria-invalid={isClosed && props.isInvalid}
      value={draft.presence}
      onChange={(event) => become(event.currentTarget.value as Presence)}
    >
      {options.map(([value, text]) => <option key={value} value={value}>{text}</option>)}
    </select>
  );
}

/** An object's fields or a tuple's positions, and then the rows that the user adds. */
function Container(props: FieldProps & { control: ObjectControl | ListControl }) {
  const { formState, position, path, control, draft, onChange } = props;
  const box = useRef<HTMLDivElement>(null);
  const { fields, rows } = contentOf(draft);
  const isList = control.kind === "list";
  const rest = isList ? control.items : control.other;
  const noun = isList ? "item" : "key";
  const listed = isList
    ? slotsOf(control)
    : control.fields.toSorted((a, b) => Number(b.required) - Number(a.required));
  const change = (content: Partial<Content>, at = path) =>
    onChange(withContent(draft, content), at);

  const count = useRef(rows.length);
  useLayoutEffect(() => {
    const adder = box.current?.lastElementChild as HTMLElement | null;
    if (rows.length > count.current && adder?.matches(":focus")) {
      const inputs = "input, textarea, .cm-content, select:not(.mcpn-presence)";
      adder.previousElementSibling?.querySelector<HTMLElement>(inputs)?.focus();
    }
    count.current = rows.length;
  });

  function field(listing: FormField) {
    const { name } = listing;
    const inner = atField(position, listing);
    return (
      <Field
        key={`field ${name}`}
        formState={formState}
        position={inner}
        path={[...path, isList ? Number(name) : name]}
        label={isList ? `[${name}]` : name}
        isNamed
        draft={fields.get(name) ?? untouched(inner)}
        onChange={(next, at) => change({ fields: new Map(fields).set(name, next) }, at)}
      />
    );
  }

  /** As with text that is cleared, taking the last row away leaves an optional field out. */
  function remove(at: number) {
    (box.current?.lastElementChild as HTMLElement).focus();
    const fewer = withContent(draft, { rows: rows.toSpliced(at, 1) });
    const isLeftOut = rows.length === 1 && !position.required && hasRowsOnly(control);
    onChange(isLeftOut ? { ...fewer, presence: "absent" } : fewer, path);
  }

  return (
    <div class="mcpn-object" ref={box}>
      {listed.map(field)}
      {rows.map((row, at) => (
        <div key={row.id} class="mcpn-entry" data-keyed={!isList}>
          {!isList && (
            <input
              type="text"
              aria-label="Key"
              placeholder="key"
              value={row.key}
              onInput={({ currentTarget }) =>
                change({ rows: rows.with(at, { ...row, key: currentTarget.value }) })}
            />
          )}
          <Field
            formState={formState}
            position={within(position, rest!)}
            path={[...path, isList ? listed.length + at : row.key]}
            label={isList ? "item" : "value"}
            draft={row.draft ?? untouched(within(position, rest!))}
            onChange={(next, to) => change({ rows: rows.with(at, { ...row, draft: next }) }, to)}
          />
          <Button look="quiet" label={`Remove ${noun}`} onPress={() => remove(at)}>✕</Button>
        </div>
      ))}
      {rest !== null && (
        <Button look="quiet" onPress={() => change({ rows: [...rows, newRow()] })}>
          Add {noun}
        </Button>
      )}
    </div>
  );
}
