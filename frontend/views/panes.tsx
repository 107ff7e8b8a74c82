/** A tool's schema and what it becomes, side by side, with lines that light up together. */
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Detail, Link, Note, Pane, PaneKind } from "../protocol.ts";
import { type Scope, SOURCE } from "../store/pane_choice.ts";
import { Code } from "./code.tsx";
import {
  Badge,
  Button,
  Choices,
  CopyButton,
  counted,
  download,
  ErrorMessage,
  Hint,
} from "./parts.tsx";
import { Sentence, Spacer, useStore, Waiting } from "./parts.tsx";

export function Panes({ detail }: { detail: Detail }) {
  const { panes } = useStore();
  const grid = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const measure = () => panes.width.value = grid.current?.clientWidth || panes.width.peek();
    const observer = new ResizeObserver(measure);
    observer.observe(grid.current!);
    measure();
    return () => observer.disconnect();
  }, []);

  const { links } = detail;
  const wanted = panes.lit.value?.link;
  const lit = [
    links.findIndex(({ name, pointer }) => name === wanted?.name && pointer === wanted.pointer),
    links.findIndex(({ name }) => name.includes(".")),
    0,
  ].find((at) => at >= 0)!;
  const shown = panes.shown.value;
  const notesOf = (kind: PaneKind) => detail.panes[kind.name]?.notes ?? [];
  // The schema has no rules of its own, so by itself it shows TypeScript's.
  const isAlone = shown.every((kind) => kind.title === SOURCE);
  const ruling = isAlone ? [panes.kind("TypeScript")] : shown;
  const notes = distinct(ruling.flatMap(notesOf));

  function show(link: Link) {
    panes.lit.value = { link };
    grid.current!.scrollIntoView({ block: "nearest" });
  }

  return (
    <>
      {detail.source && (
        <div class="mcpn-pane mcpn-source">
          <div class="mcpn-pane-head">
            <strong>Its function</strong>
          </div>
          <Code text={detail.source} language="python" label="Its function" />
        </div>
      )}
      <Toolbar detail={detail} />
      <div class="mcpn-panes" ref={grid}>
        {shown.map((kind) => (
          <PaneView key={kind.title} kind={kind} detail={detail} lit={lit} notes={notes} />
        ))}
      </div>
      {links[lit] && <Explanation detail={detail} lit={lit} notes={notes} />}
      <Losses detail={detail} notes={notes.filter((note) => note.loss)} onChoose={show} />
    </>
  );
}

function distinct(notes: Note[]): Note[] {
  return [...new Map(notes.map((note) => [keyOf(note), note])).values()];
}

const keyOf = ({ link, target, rule, sentence }: Note) => `${link} ${target} ${rule} ${sentence}`;

/** Names a note's target, unless that is the only one in sight. */
function Whose({ note, detail }: { note: Note; detail: Detail }) {
  const made = useStore().panes.shown.value.filter(({ title }) => title !== SOURCE);
  const isItsPane = ({ name }: PaneKind) => detail.panes[name]?.notes[0]?.target === note.target;
  return made.length && made.every(isItsPane) ? null : <Badge kind="target">{note.target}</Badge>;
}

function Toolbar({ detail }: { detail: Detail }) {
  const { panes, library, playground, kernel } = useStore();
  const shown = panes.shown.value;
  const mayInfer = !playground && kernel.status.value !== "none" &&
    (!detail.resultFields || detail.inferredFrom !== null);
  const infer = library.infer;
  return (
    <>
      <div class="mcpn-toolbar">
        <Choices
          label="Panes"
          options={panes.titles.map((title) => [title, title])}
          isChosen={(title) => shown.some((kind) => kind.title === title)}
          onChoose={(title) => panes.toggle(title)}
        />
        {shown.map((kind) => <Options key={kind.title} kind={kind} />)}
        {mayInfer && (
          <Button
            pressed={infer.value}
            title="From the results of the calls made so far"
            onPress={() => infer.value = !infer.value}
          >
            Infer the result
          </Button>
        )}
        <Spacer />
        <ScopeMenu server={detail.server} />
      </div>
      {((infer.value && mayInfer) || detail.inferredFrom !== null) && (
        <p class="mcpn-hint mcpn-basis">
          {detail.inferredFrom
            ? `Inferred from ${counted(detail.inferredFrom, "result")}. ` +
              "A script gets this type with --infer or --infer-from, and otherwise the wire names."
            : "There is no result to infer from yet. Call the tool first."}
        </p>
      )}
    </>
  );
}

function ScopeMenu({ server }: { server: string }) {
  const { panes, library, playground, kernel } = useStore();
  const { count, total } = library.server(server)!;
  if (playground && count === 1) return null;
  const isPart = library.hasUnlisted(server);
  const offered: [Scope, string][] = [["tool", "this tool"]];
  if (isPart) offered.push(["listed", `the ${counted(count, "listed tool")}`]);
  // A file holds only the tools that it lists.
  if (!isPart || kernel.status.value !== "none") {
    offered.push(["server", total === 1 ? "its server" : `all ${counted(total, "tool")}`]);
  }
  const scope = panes.scope.value;
  return (
    <select
      aria-label="What Copy and Download take"
      value={offered.some(([each]) => each === scope) ? scope : offered.at(-1)![0]}
      onChange={(event) => panes.scope.value = event.currentTarget.value as Scope}
    >
      {offered.map(([each, text]) => <option key={each} value={each}>Export: {text}</option>)}
    </select>
  );
}

export function Options({ kind }: { kind: PaneKind }) {
  const { panes } = useStore();
  const kinds = panes.kinds(kind.title);
  const label = `${kind.title} options`;
  if (kinds.length === 1) return null;
  return (
    <select
      aria-label={label}
      value={kind.name}
      onChange={(event) => panes.choose(kinds[event.currentTarget.selectedIndex])}
    >
      {kinds.map(({ name, option }) => <option key={name} value={name}>{option}</option>)}
    </select>
  );
}

interface Lighting {
  detail: Detail;
  lit: number;
  notes: Note[];
}

function PaneView({ kind, ...lighting }: Lighting & { kind: PaneKind }) {
  const { panes, library } = useStore();
  const { detail } = lighting;
  const pane: Pane | undefined = detail.panes[kind.name];
  const isWhole = panes.scope.value !== "tool";
  const whole = library.exported(detail.server, kind.name, panes.scope.value);
  const file = isWhole ? whole.isCurrent && !whole.problem && whole.value : pane?.file;
  const common = { look: "quiet", disabled: !file || (!isWhole && !!pane.problem) } as const;
  const suffix = isWhole ? " all" : "";
  return (
    <div class="mcpn-pane" data-pane={kind.name}>
      <div class="mcpn-pane-head">
        <strong>{kind.title}</strong>
        <CopyButton
          {...common}
          label={`Copy${suffix} ${kind.title}`}
          text={() => file ? file.text : ""}
        >
          Copy{suffix}
        </CopyButton>
        <Button
          {...common}
          label={`Download${suffix} ${kind.title}`}
          onPress={() => file && download(file)}
        >
          Download{suffix}
        </Button>
      </div>
      {isWhole && !whole.isCurrent && <Waiting what="the server's file" />}
      <ErrorMessage>{pane?.problem ?? (isWhole && whole.problem)}</ErrorMessage>
      {!pane && <Waiting what="this pane" />}
      {pane && !pane.problem && <LinkedCode kind={kind} pane={pane} {...lighting} />}
    </div>
  );
}

function LinkedCode({ kind, pane, detail, lit, notes }: Lighting & { kind: PaneKind; pane: Pane }) {
  const { panes } = useStore();
  const placed = pane.spans.flatMap((span, link) => span ? { link, span } : []);
  const light = (link?: number, pointedIn?: string) => {
    if (link === undefined || link === lit) return;
    panes.lit.value = { link: detail.links[link], pointedIn };
  };
  const size = ({ span }: typeof placed[0]) => span[1] - span[0];

  function point(line: number) {
    const around = placed.filter(({ span }) => span[0] <= line && line <= span[1]);
    light(around.sort((a, b) => size(a) - size(b))[0]?.link, kind.title);
  }

  function step(by: number) {
    const ordered = placed.toSorted((a, b) => a.span[0] - b.span[0]).map(({ link }) => link);
    light(ordered[ordered.indexOf(lit) + by]);
  }

  const losses = (kind.title === SOURCE ? notes : pane.notes).filter((note) => note.loss);
  const pointed = panes.lit.value;
  const isPointedAt = pointed?.pointedIn === kind.title && pointed.link === detail.links[lit];
  return (
    <Code
      text={pane.file.text}
      language={kind.language}
      label={kind.title}
      lit={pane.spans[lit]}
      follows={isPointedAt ? null : pointed ?? kind}
      marked={losses.flatMap(({ link }) => pane.spans[link] ? [pane.spans[link]] : [])}
      onPoint={point}
      onStep={step}
    />
  );
}

function Explanation({ detail, lit, notes }: Lighting) {
  const { name, pointer } = detail.links[lit];
  const applied = [...Map.groupBy(notes.filter(({ link }) => link === lit), ({ rule }) => rule)]
    .flatMap(([, ofOneRule]) => ofOneRule);
  const shown = useStore().panes.shown.value;
  const lacking = shown.filter((kind) => {
    const pane = detail.panes[kind.name];
    return pane && !pane.problem && !pane.spans[lit];
  });
  const isUnchanged = !applied.length && !lacking.length &&
    shown.every(({ name }) => detail.panes[name]?.problem === null);
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => box.current!.scrollTo({ top: 0 }), [name]);
  return (
    <div
      ref={box}
      class="mcpn-explanation"
      role="group"
      aria-label="Rules"
      aria-live="polite"
      tabIndex={0}
    >
      <div class="mcpn-title">
        <strong>{name}</strong>
        <code>{pointer}</code>
        <Spacer />
        <Hint>Point at a line, or use ↑ ↓</Hint>
      </div>
      {lacking.map(({ title }) => <Hint key={title}>The {title} pane has no line for this.</Hint>)}
      {isUnchanged && <Hint>No rule changes this.</Hint>}
      {applied.map((note) => (
        <div key={keyOf(note)} class="mcpn-note">
          <span class="mcpn-faint">{note.rule}</span>
          <span>
            <Whose note={note} detail={detail} /> <Sentence text={note.sentence} />{" "}
            {note.loss && <Badge kind="lost">{note.loss}</Badge>} <Counterexample {...note} />
          </span>
        </div>
      ))}
    </div>
  );
}

function Counterexample({ counterexample }: Note) {
  if (!counterexample) return null;
  return (
    <span class="mcpn-counterexample">
      The type accepts <code>{counterexample}</code>, and the schema refuses it.
    </span>
  );
}

function Losses(
  { detail, notes, onChoose }: Omit<Lighting, "lit"> & { onChoose(link: Link): void },
) {
  const { links } = detail;
  if (!notes.length) return null;
  return (
    <details class="mcpn-losses">
      <summary>Lost on the way ({notes.length})</summary>
      <ul>
        {notes.map((note) => (
          <li key={keyOf(note)}>
            <Button look="quiet" onPress={() => onChoose(links[note.link])}>
              {links[note.link].name}
            </Button>{" "}
            <span class="mcpn-faint">{note.rule}</span> <Whose note={note} detail={detail} />{" "}
            <Sentence text={note.sentence} /> <Counterexample {...note} />
          </li>
        ))}
      </ul>
    </details>
  );
}
