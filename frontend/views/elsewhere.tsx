/** The running calls whose form is not in view. One may be waiting for an answer. */
import { useRef } from "preact/hooks";
import type { Target } from "../protocol.ts";
import { keyOf } from "../store/store.ts";
import { CallStateView } from "./call_state.tsx";
import { Button, useStore } from "./parts.tsx";

export function Elsewhere() {
  const store = useStore();
  const chosen = store.chosen.value;
  // These came from an earlier explorer. They have no form to go to, so they stay here once ended.
  const unlisted = useRef(new Map<string, Target>()).current;
  const isInView = (key: string) =>
    chosen?.kind === "tool"
      ? key === keyOf(chosen) && store.section.value === "try"
      : chosen && key === keyOf({ ...chosen, name: store.openOffers.value[keyOf(chosen)] });

  function isListed({ server, kind, name }: Target): boolean {
    const { tools = [], offers = [] } = store.library.server(server) ?? {};
    return kind === "tool" ? tools.some((tool) => tool.name === name) : offers.includes(kind);
  }

  for (const [key, { target }] of store.running.value) {
    if (isListed(target)) unlisted.delete(key);
    else unlisted.set(key, target);
  }
  const links = [...store.running.value].filter(([key]) => !isInView(key) && !unlisted.has(key));
  if (!store.kernel.hasKernel.value) return null;
  return (
    <>
      {links.length > 0 && (
        <div class="mcpn-toolbar">
          {links.map(([key, { target, question }]) => (
            <Button
              key={key}
              look="quiet"
              onPress={() => store.reveal(target)}
            >
              {target.name} {question ? "asks you a question" : "is running"}
            </Button>
          ))}
        </div>
      )}
      {[...unlisted].map(([key, target]) => {
        const callState = store.callForm(target).callState.value;
        return callState && (
          <div key={key} class="mcpn-unlisted">
            <strong>{target.server}: {target.name}, started earlier</strong>
            <CallStateView callState={callState} isOld={false} />
          </div>
        );
      })}
    </>
  );
}
