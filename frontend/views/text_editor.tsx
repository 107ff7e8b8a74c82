/** A code editor, which is a plain text box until CodeMirror has come from the kernel. */
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { Editor, EditorSettings } from "../editor.ts";
import type { SyntaxIssue } from "../protocol.ts";
import { useStore } from "./parts.tsx";

export function TextEditor(
  { syntaxIssues, ...settings }: EditorSettings & { syntaxIssues: SyntaxIssue[] },
) {
  const store = useStore();
  const module = store.editor.value;
  const holder = useRef<HTMLDivElement>(null);
  const editor = useRef<Editor | null>(null);
  const standIn = useRef<HTMLTextAreaElement>(null);
  const latest = useRef(settings);
  latest.current = settings;
  const caret = standIn.current?.matches(":focus") ? standIn.current.selectionStart : null;

  useEffect(() => store.loadEditor(), []);
  useLayoutEffect(() => {
    if (!module) return;
    const onEdit = (text: string) => latest.current.onEdit(text);
    const made = editor.current = module.createEditor(holder.current!, { ...settings, onEdit });
    if (caret !== null) made.focusAt(caret);
    return made.destroy;
  }, [module]);
  useLayoutEffect(() => editor.current?.show(settings.text), [settings.text]);
  useLayoutEffect(() => editor.current?.mark(syntaxIssues), [module, JSON.stringify(syntaxIssues)]);

  return module ? <div class="mcpn-editor" ref={holder} /> : (
    <textarea
      ref={standIn}
      class="mcpn-editor"
      spellcheck={false}
      aria-label={settings.label}
      placeholder={settings.placeholder}
      value={settings.text}
      onInput={(event) => settings.onEdit(event.currentTarget.value)}
    />
  );
}
