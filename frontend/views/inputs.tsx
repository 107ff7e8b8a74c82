/** Controls for single values. Typing makes a value, and clearing leaves the field out. */
import { contentOf, type Draft, type Position, withContent } from "../form/draft.ts";
import { parseJson, type Typo } from "../form/json.ts";
import type { MenuControl, Path, SyntaxIssue, TextControl } from "../protocol.ts";
import { Hint } from "./parts.tsx";
import { TextEditor } from "./text_editor.tsx";

interface InputProps {
  position: Position;
  path: Path;
  label: string;
  draft: Draft;
  isInvalid: boolean;
  onChange(draft: Draft, path: Path): void;
}

function withText(draft: Draft, text: string): Draft {
  return { ...withContent(draft, { text }), presence: text ? "value" : "absent" };
}

function placeholderOf({ position: { shape, required }, draft }: InputProps): string {
  if (draft.presence === "null") return "null";
  const applies = draft.presence === "absent" && !required && (shape.default ?? null) !== null;
  return applies ? `default: ${JSON.stringify(shape.default)}` : "";
}

export function Input(props: InputProps & { control: MenuControl | TextControl }) {
  const { control, path, label, draft, isInvalid, onChange } = props;
  const aria = { "aria-label": label, "aria-invalid": isInvalid };
  const isSent = draft.presence === "value";
  const { text, option } = contentOf(draft);
  if (control.kind === "menu") {
    const choose = (option: number) =>
      onChange(
        { ...withContent(draft, { option }), presence: option < 0 ? "absent" : "value" },
        path,
      );
    const about = isSent && control.options[option]?.description;
    return (
      <>
        <select
          {...aria}
          value={isSent ? option : -1}
          onChange={(event) => choose(Number(event.currentTarget.value))}
        >
          <option value={-1}>{placeholderOf(props) || "–"}</option>
          {control.options.map((each, at) => <option key={at} value={at}>{each.label}</option>)}
        </select>
        {about && control.options.length > 1 && <Hint>{about}</Hint>}
      </>
    );
  }
  const common = {
    ...aria,
    value: isSent ? text : "",
    placeholder: isSent && control.kind === "string" ? "empty text" : placeholderOf(props),
    onInput: (event: Event) =>
      onChange(withText(draft, (event.target as HTMLInputElement).value), path),
  };
  return control.kind === "string"
    ? <textarea rows={1} spellcheck={false} title="Shift+Enter begins a new line" {...common} />
    : <input type="text" {...common} />;
}

/** For a field that takes any JSON, and for any field that is edited as JSON. */
export function JsonInput(props: InputProps) {
  const { path, label, draft, onChange } = props;
  const text = draft.presence === "value" ? draft.json ?? contentOf(draft).text : "";
  const edited = (json: string): Draft =>
    draft.json === null
      ? withText(draft, json)
      : { ...draft, json, presence: json ? "value" : "absent" };
  return (
    <TextEditor
      label={`${label} as JSON`}
      language="json"
      text={text}
      placeholder="JSON"
      syntaxIssues={jsonSyntaxIssues(text)}
      onEdit={(json) => onChange(edited(json), path)}
    />
  );
}

export function jsonSyntaxIssues(text: string): SyntaxIssue[] {
  try {
    if (text.trim()) parseJson(text);
    return [];
  } catch (error) {
    const { line, message } = error as Typo;
    return [{ line, message, isFatal: true }];
  }
}
