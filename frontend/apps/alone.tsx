/** An app as a widget of its own. */
import { useEffect } from "preact/hooks";
import type { Store } from "../store/store.ts";
import { guardKeys } from "../views/app.tsx";
import { Rendered, StoreContext } from "../views/parts.tsx";
import type { HostedApp } from "./hosted_app.ts";
import { AppPanel } from "./panel.tsx";

/** Without a kernel it draws nothing, and the cell's plain result shows again. */
export function AppAlone({ store, id }: { store: Store; id: string }) {
  if (!store.kernel.hasKernel.value) return null;
  const app = store.apps.get(id);
  return (
    <StoreContext.Provider value={store}>
      <div class="mcpn tex2jax_ignore mathjax_ignore" onKeyDown={guardKeys}>
        <style>{`.mcpn-static-${store.id} { display: none }`}</style>
        <AppPanel app={app} />
        {app.state.value && !app.page.value && !app.isOpening.value && <PlainResult app={app} />}
      </div>
    </StoreContext.Provider>
  );
}

function PlainResult({ app }: { app: HostedApp }) {
  useEffect(() => void app.fetchPlainResult(), [app]);
  const html = app.plainHtml.value;
  return html ? <Rendered name="mcpn-result mcpn-app-plain" label="Result" html={html} /> : null;
}
