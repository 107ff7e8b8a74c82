/** In the explorer, the app of a tool's latest result. It stays shut until the user opens it. */
import type { Target } from "../protocol.ts";
import { useStore } from "../views/parts.tsx";
import { AppPanel } from "./panel.tsx";

export function AppOfLatestCall({ target }: { target: Target }) {
  const store = useStore();
  const entry = store.library.server(target.server)?.tools.find(({ name }) => name === target.name);
  const run = store.callForm(target).callState.value?.run.value;
  const hasResult = run?.outcome && run.outcome.html !== null;
  if (!entry?.badges.includes("app") || !hasResult || !store.kernel.hasKernel.value) return null;
  return <AppPanel key={run.id} app={store.apps.get(run.id)} />;
}
