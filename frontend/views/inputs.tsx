/** Controls for single values. Typing makes a value, and clearing leaves the field out. */
import { useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { contentOf, type Draft, type Position, withContent } from "../form/draft.ts";
import { parseJson, type Typo } from "../form/json.ts";
import type { MenuControl, Path, SyntaxIssue, TextControl } from "../protocol.ts";
import { Button, Hint } from "./parts.tsx";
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

export function placeholderOf(props: Pick<InputProps, "position" | "draft">): string {
  const { position: { shape, required }, draft } = props;
  if (draft.presence === "null") return "null";
  const applies = draft.presence === "absent" && !required && (shape.default ?? null) !== null;
  return applies ? `default: ${JSON.stringify(shape.default)}` : "";
}

export function Input(props: InputProps & { control: MenuControl | TextControl }) {
  const { position, control, path, label, draft, isInvalid, onChange } = props;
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
  const onText = (typed: string) => onChange(withText(draft, typed), path);
  const common = {
    ...aria,
    value: isSent ? text : "",
    placeholder: isSent && control.kind === "string" ? "empty text" : placeholderOf(props),
    onInput: (event: Event) => onText((event.target as HTMLInputElement).value),
  };
  if (control.kind !== "string") return <input type="text" {...common} />;
  if (position.shape.isSecret) return <SecretInput label={label} box={common} onText={onText} />;
  return <textarea rows={1} spellcheck={false} title="Shift+Enter begins a new line" {...common} />;
}

interface SecretProps {
  label: string;
  box: { value: string };
  onText(text: string): void;
}

/** A password box drops line breaks, so a secret that has some, as a PEM key does, gets a text area. */
function SecretInput({ label, box, onText }: SecretProps) {
  const isShown = useSignal(false);
  const frame = useRef<HTMLDivElement>(null);
  const hasLines = /[\r\n]/.test(box.value);
  const hadFocus = frame.current?.firstElementChild?.matches(":focus");
  useLayoutEffect(() => {
    if (hadFocus) (frame.current!.firstElementChild as HTMLElement).focus();
  }, [hasLines]);

  function keepLines(event: ClipboardEvent) {
    const pasted = event.clipboardData?.getData("text") ?? "";
    if (!/[\r\n]/.test(pasted.trim())) return;
    event.preventDefault();
    const { value, selectionStart, selectionEnd } = event.target as HTMLInputElement;
    onText(value.slice(0, selectionStart!) + pasted + value.slice(selectionEnd!));
  }

  // With "off", a browser would still fill in the password that it keeps for Jupyter itself.
  const common = { ...box, spellcheck: false, autocomplete: "new-password" };
  const kind = isShown.value ? { type: "text" as const } : { type: "password" as const };
  const toggle = () => isShown.value = !isShown.value;
  return (
    <div class="mcpn-secret" ref={frame}>
      {hasLines
        ? <textarea rows={1} data-concealed={!isShown.value} {...common} />
        : <input onPaste={keepLines} {...kind} {...common} />}
      <Button look="quiet" label={`Show ${label}`} pressed={isShown.value} onPress={toggle}>
        Show
      </Button>
    </div>
  );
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
