/** The explorer's frame: what the kernel is doing, the list, and whatever is chosen in it. */
import { type Choice, keyOf, type Store } from "../store/store.ts";
import { Elsewhere } from "./elsewhere.tsx";
import { Offers } from "./offers.tsx";
import { Hint, Rendered, StoreContext, useStore } from "./parts.tsx";
import { PlaygroundView } from "./playground.tsx";
import { ProbeView } from "./probe.tsx";
import { Sidebar } from "./sidebar.tsx";
import { ToolView } from "./tool.tsx";

export function App({ store }: { store: Store }) {
  const chosen = store.chosen.value;
  const servers = store.library.servers.value;
  const hasList = servers.length > 1 ||
    servers.some((s) => s.count > 1 || s.offers.length || s.instructionsHtml);
  return (
    <StoreContext.Provider value={store}>
      <div class="mcpn tex2jax_ignore mathjax_ignore" onKeyDown={guardKeys}>
        {/* The cell's static view, which shows again as soon as this one is gone. */}
        <style>{`.mcpn-static-${store.id} { display: none }`}</style>
        <KernelNotice />
        {store.playground && <PlaygroundView playground={store.playground} />}
        <div class="mcpn-columns">
          {hasList && <Sidebar />}
          <div class="mcpn-main">
            {chosen && <Chosen key={keyOf(chosen)} choice={chosen} />}
            {!chosen && (
              <Hint>
                {servers.length
                  ? `${servers.map(({ name }) => name).join(", ")}: there are no tools.`
                  : "Nothing is connected. Try %mcp_connect --demo"}
              </Hint>
            )}
            <Elsewhere />
          </div>
        </div>
      </div>
    </StoreContext.Provider>
  );
}

function Chosen({ choice }: { choice: Choice }) {
  const { server, kind } = choice;
  const html = useStore().library.server(server)!.instructionsHtml;
  if (choice.kind === "tool") return <ToolView target={choice} />;
  if (kind === "probe") return <ProbeView server={server} />;
  if (kind === "resource" || kind === "prompt" || kind === "skill") {
    return <Offers list={{ server, kind }} />;
  }
  return (
    <div class="mcpn-tool">
      <strong class="mcpn-heading">{server}: instructions</strong>
      <Hint>The server sends these for a model to read.</Hint>
      <Rendered name="mcpn-description mcpn-instructions" label="Instructions" html={html} />
    </div>
  );
}

/** Keeps keys such as `d` from the notebook's commands, and leaves it Escape, Ctrl+S and the like. */
export function guardKeys(event: KeyboardEvent): void {
  const isHeldEnter = event.key === "Enter" && event.repeat;
  if (isHeldEnter && event.target instanceof HTMLButtonElement) event.preventDefault();
  const isNotebooks = event.key === "Escape" || event.ctrlKey || event.metaKey;
  if (!isNotebooks || event.defaultPrevented) return event.stopPropagation();
  if (event.key === "Escape") {
    (event.currentTarget as HTMLElement).closest<HTMLElement>(".jp-Cell")?.focus();
  }
}

const NOTICES: Record<string, string> = {
  busy: "The kernel is busy. You can go on reading; what needs it is queued until the cell ends.",
  gone: "The kernel has restarted or stopped. You can still read, copy and download. " +
    "For the rest, run the cells that connect, and then this one.",
};

function KernelNotice() {
  const notice = NOTICES[useStore().kernel.status.value];
  return <div aria-live="polite">{notice && <div class="mcpn-notice">{notice}</div>}</div>;
}
