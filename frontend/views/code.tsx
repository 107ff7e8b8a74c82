/** Lines of code, some of which may be lit or marked. */
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { highlightedLines } from "../highlight.ts";
import type { Span } from "../protocol.ts";
import { counted, Hint } from "./parts.tsx";

const MOST_LINES = 5_000;
const MARGIN = 8;
const COMMENT = /^\s*(\/\*|\*|\/\/|#|$)/;

interface CodeProps {
  text: string;
  language: string;
  label: string;
  lit?: Span | null;
  /** What lit them, if the lit lines are to be scrolled to. Each new one scrolls again. */
  follows?: object | null;
  marked?: Span[];
  onPoint?(line: number): void;
  onStep?(step: number): void;
}

export function Code({ text, language, label, lit, follows, marked, onPoint, onStep }: CodeProps) {
  const box = useRef<HTMLDivElement>(null);
  const all = useMemo(() => text.replace(/\n$/, "").split("\n"), [text]);
  const [first, last] = lit ?? [0, -1];
  const name = nameLine(all, [first, last]);
  const start = useStart(all, follows && lit ? name : null);
  const end = Math.min(start + MOST_LINES, all.length);
  const lines = useMemo(() => laidOut(all.slice(start, end), language), [all, start, language]);
  const markedLines = new Set(marked?.map((span) => nameLine(all, span)));

  useLayoutEffect(() => {
    if (!follows) return;
    // Lines wrap anew at another width. An observer is also called once at the start.
    const observer = new ResizeObserver(([{ target }]) => reveal(target as HTMLElement, name));
    observer.observe(box.current!);
    return () => observer.disconnect();
  }, [follows, first, last, text]);

  function point(event: Event) {
    const line = (event.target as Element).closest<HTMLElement>(".mcpn-line");
    if (line) onPoint?.(Number(line.dataset.line));
  }

  function step(event: KeyboardEvent) {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!by || !onStep) return;
    event.preventDefault();
    onStep(by);
  }

  const events = { onPointerMove: point, onClick: point, onKeyDown: step };
  return (
    <div ref={box} class="mcpn-code" role="group" aria-label={label} tabIndex={0} {...events}>
      {start > 0 && <Hint>… {counted(start, "earlier line")}. Copy and Download have all.</Hint>}
      {lines.map((line, index) => {
        const at = start + index;
        return (
          <div
            key={at}
            class={`mcpn-line${first <= at && at <= last ? " mcpn-lit" : ""}`}
            data-line={at}
            data-marked={markedLines.has(at) || undefined}
            {...line}
          />
        );
      })}
      {end < all.length && (
        <Hint>… {counted(all.length - end, "more line")}. Copy and Download have all.</Hint>
      )}
    </div>
  );
}

/** The line that has a span's name, which comes after any comment. */
function nameLine(lines: string[], [first, last]: Span): number {
  return first + Math.max(lines.slice(first, last + 1).findIndex((line) => !COMMENT.test(line)), 0);
}

/** The first line that is drawn. Of a very long text, that of the part with the `wanted` line. */
function useStart(lines: string[], wanted: number | null): number {
  const start = useMemo(() => ({ current: 0 }), [lines]);
  if (wanted !== null) start.current = wanted - wanted % MOST_LINES;
  return start.current;
}

/** Indentation is drawn narrower than it is, and a long line wraps under its own start. */
function laidOut(lines: string[], language: string) {
  return highlightedLines(lines, language).map((html) => {
    const [, tags, spaces, rest] = /^((?:<span[^>]*>)*)( *)(.*)$/s.exec(html)!;
    const indent = Math.min(Math.floor(spaces.length / 2) * 1.25 + spaces.length % 2, 20);
    const __html = `<span class="mcpn-indent">${spaces}</span>${tags}${rest}`;
    return { style: `--indent:${indent}ch`, dangerouslySetInnerHTML: { __html } };
  });
}

/** Scrolls to the lit lines. If they do not all fit, the one with the name is among those that show. */
function reveal(box: HTMLElement, name: number): void {
  const lit = [...box.querySelectorAll<HTMLElement>(".mcpn-lit")];
  const named = lit.find((line) => line.dataset.line === `${name}`);
  if (!named) return;
  const bottomOf = (line: HTMLElement) => line.offsetTop + line.offsetHeight;
  const [top, bottom] = [lit[0].offsetTop, bottomOf(lit.at(-1)!)];
  const spare = box.clientHeight - (bottom - top);
  if (top >= box.scrollTop && bottom <= box.scrollTop + box.clientHeight) return;
  const showingName = Math.min(bottomOf(named) - box.clientHeight + MARGIN, named.offsetTop);
  box.scrollTop = Math.max(top - Math.max(spare / 2, MARGIN), showingName);
}
