/** CodeMirror, as a bundle of its own that the explorer fetches when it first needs an editor. */
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { typescriptLanguage } from "@codemirror/lang-javascript";
import { json } from "@codemirror/lang-json";
import { yaml } from "@codemirror/lang-yaml";
import { bracketMatching, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { Annotation } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { tagHighlighter, tags } from "@lezer/highlight";
import type { SyntaxIssue } from "./protocol.ts";

export interface EditorSettings {
  label: string;
  language: keyof typeof LANGUAGES;
  text: string;
  placeholder: string;
  onEdit(text: string): void;
}

export type EditorModule = { createEditor: typeof createEditor };
export type Editor = ReturnType<typeof createEditor>;

const LANGUAGES = { json, yaml, typescript: () => typescriptLanguage };
const FROM_STORE = Annotation.define<boolean>();
// The classes that the panes use, so that one theme colours both.
const COLOURS = tagHighlighter([
  { tag: tags.propertyName, class: "hljs-attr" },
  { tag: tags.string, class: "hljs-string" },
  { tag: tags.number, class: "hljs-number" },
  { tag: [tags.bool, tags.null, tags.keyword], class: "hljs-keyword" },
  { tag: tags.comment, class: "hljs-comment" },
]);

export function createEditor(parent: HTMLElement, settings: EditorSettings) {
  const view = new EditorView({
    parent,
    doc: settings.text,
    extensions: [
      lineNumbers(),
      lintGutter(),
      history(),
      bracketMatching(),
      indentOnInput(),
      keymap.of([...defaultKeymap, ...historyKeymap]),
      LANGUAGES[settings.language](),
      syntaxHighlighting(COLOURS),
      settings.placeholder ? placeholder(settings.placeholder) : [],
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": settings.label, tabindex: "0" }),
      EditorView.updateListener.of(({ docChanged, state, transactions }) => {
        const isTyped = docChanged && !transactions.some((each) => each.annotation(FROM_STORE));
        if (isTyped) settings.onEdit(state.doc.toString());
      }),
    ],
  });
  return {
    focusAt(anchor: number): void {
      view.focus();
      view.dispatch({ selection: { anchor: Math.min(anchor, view.state.doc.length) } });
    },
    show(text: string): void {
      if (text === view.state.doc.toString()) return;
      const changes = { from: 0, to: view.state.doc.length, insert: text };
      view.dispatch({ changes, annotations: FROM_STORE.of(true) });
    },
    mark(syntaxIssues: SyntaxIssue[]): void {
      const { doc } = view.state;
      const marks = syntaxIssues.map(({ line, message, isFatal }) => {
        const { from, to } = doc.line(Math.min(line ?? 1, doc.lines));
        return { from, to, message, severity: isFatal ? "error" : "warning" } as const;
      });
      view.dispatch(setDiagnostics(view.state, marks));
    },
    destroy: () => view.destroy(),
  };
}
