/** The search box, and the list of servers and tools. */
import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { PATIENCE_MS } from "../kernel/connection.ts";
import type { ServerEntry } from "../protocol.ts";
import type { Group } from "../store/search.ts";
import { type Choice, keyOf } from "../store/store.ts";
import { Badge, Button, Hint, useStore } from "./parts.tsx";
import { ProbeButton } from "./probe.tsx";

const PAGE = 100;

export function Sidebar() {
  const store = useStore();
  const { search, isListFolded } = store;
  const box = useRef<HTMLInputElement>(null);
  const list = useRef<HTMLDivElement>(null);
  const groups = search.groups.value;
  const tabStop = tabStopOf(groups, store.chosen.value, search.isActive.value);

  // The best hit is at the top, wherever the list was scrolled to.
  useLayoutEffect(() => void list.current?.scrollTo(0, 0), [
    search.query.value,
    search.isRanked.value,
  ]);

  async function openFirst() {
    const query = search.query.value;
    await Promise.race([search.rank(), new Promise((end) => setTimeout(end, PATIENCE_MS))]);
    const first = search.groups.value.find(({ tools }) => tools.length);
    if (!first || query !== search.query.value) return;
    store.choose({ server: first.server.name, kind: "tool", name: first.tools[0].name });
  }

  function move(event: KeyboardEvent) {
    if (event.isComposing) return; // Enter and the arrows then choose among an input method's words
    if (event.key === "Enter" && event.target === box.current) return openFirst();
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const rows = [...(event.currentTarget as Element).querySelectorAll<HTMLElement>(".mcpn-row")];
    const next = rows.indexOf(event.target as HTMLElement) + step;
    (next < 0 ? box.current : rows[next])?.focus();
    rows[next]?.click();
  }

  const isFolded = isListFolded.value;
  const isAwaited = search.isAwaited.value;
  return (
    <div
      class="mcpn-sidebar"
      role="group"
      aria-label="Tools"
      data-folded={isFolded}
      onKeyDown={move}
    >
      <div class="mcpn-sidebar-head">
        {!isFolded && (
          <input
            ref={box}
            type="search"
            placeholder="Search tools"
            aria-label="Search tools"
            value={search.query.value}
            onInput={(event) => search.rank(event.currentTarget.value)}
          />
        )}
        <Button
          look="quiet"
          label={isFolded ? "Show the tool list" : "Fold the tool list"}
          title={isFolded ? "Show the tool list" : "Fold the tool list"}
          onPress={() => isListFolded.value = !isFolded}
        >
          {isFolded ? "»" : "«"}
        </Button>
      </div>
      {!isFolded && (
        <div ref={list} class="mcpn-list">
          {groups.map((group) => (
            <ServerGroup key={group.server.name} {...group} tabStop={tabStop} />
          ))}
          {!groups.length && <Hint>{isAwaited ? "Searching…" : "No tool matches."}</Hint>}
          {search.isActive.value && ["busy", "gone"].includes(store.kernel.status.value) &&
            !search.isRanked.value && <Hint>This searches only what the browser holds.</Hint>}
        </div>
      )}
    </div>
  );
}

/** A server's rows after its tools, which a search leaves out. */
function otherRows(server: ServerEntry, isSearching: boolean): Choice[] {
  const kinds = [...server.offers, ...(server.instructionsHtml ? ["instructions" as const] : [])];
  return isSearching ? [] : kinds.map((kind) => ({ server: server.name, kind }));
}

/** The list is one stop for Tab: the chosen row if it is listed, or else the first. */
function tabStopOf(groups: Group[], chosen: Choice | null, isSearching: boolean): string {
  const keys = groups.flatMap(({ server, tools }) => [
    ...tools.map(({ name }) => ({ server: server.name, kind: "tool", name })),
    ...otherRows(server, isSearching),
  ]).map(keyOf);
  return chosen && keys.includes(keyOf(chosen)) ? keyOf(chosen) : keys[0];
}

function ServerGroup({ server, tools, tabStop }: Group & { tabStop: string }) {
  const { chosen, search } = useStore();
  const limit = useSignal(PAGE);
  const isChosen = (name: string) =>
    chosen.value?.server === server.name && chosen.value.name === name;
  const shown = tools.filter((tool, at) => at < limit.value || isChosen(tool.name));
  const isSearching = search.isActive.value;
  return (
    <>
      <div class="mcpn-server">
        <span>{server.name} {!server.isConnected && <Badge kind="disconnected" />}</span>
        {!isSearching && <ProbeButton server={server} />}
        <span>{isSearching ? tools.length : server.count}</span>
      </div>
      {shown.map(({ name, identifier, title, summary, badges }) => (
        <Row
          key={name}
          tabStop={tabStop}
          choice={{ server: server.name, kind: "tool", name }}
          title={[title, summary].filter(Boolean).join(": ")}
        >
          <span class="mcpn-name">{identifier}</span>
          {badges.map((kind) => <Badge key={kind} kind={kind} />)}
        </Row>
      ))}
      {shown.length < tools.length && (
        <Button look="quiet" onPress={() => limit.value += 5 * PAGE}>
          Show more of the {tools.length}
        </Button>
      )}
      {!isSearching && (
        <>
          {tools.length < server.count && <Hint>The rest of the list needs the kernel.</Hint>}
          {otherRows(server, isSearching).map((choice) => (
            <Row key={choice.kind} choice={choice} tabStop={tabStop}>
              <em>{choice.kind === "instructions" ? choice.kind : `${choice.kind}s`}</em>
            </Row>
          ))}
          {server.problems.map((text) => <Hint key={text}>Set aside: {text}</Hint>)}
        </>
      )}
    </>
  );
}

function Row(
  props: { choice: Choice; tabStop: string; title?: string; children: ComponentChildren },
) {
  const { choice, tabStop, ...rest } = props;
  const store = useStore();
  const isCurrent = store.chosen.value !== null && keyOf(store.chosen.value) === keyOf(choice);
  return (
    <button
      type="button"
      class="mcpn-row"
      aria-current={isCurrent}
      tabIndex={keyOf(choice) === tabStop ? 0 : -1}
      onClick={() => store.choose(choice)}
      {...rest}
    />
  );
}
