/** Every message between an app and its host, for the app's author. */
import { useEffect } from "preact/hooks";
import { counted, Hint } from "../views/parts.tsx";
import type { HostedApp } from "./hosted_app.ts";

const REFRESH_MS = 300;

export function ExchangeView({ app }: { app: HostedApp }) {
  useEffect(() => {
    let seen = -1;
    const refresh = () => {
      if (seen !== app.traffic.peek()) app.fetchExchange();
      seen = app.traffic.peek();
    };
    refresh();
    const timer = setInterval(refresh, REFRESH_MS);
    return () => clearInterval(timer);
  }, [app]);
  const messages = app.exchange.value;
  const dropped = (messages[0]?.number ?? 1) - 1;
  return (
    <div class="mcpn-app-exchange" role="group" aria-label="Exchange">
      {dropped > 0 && <Hint>{counted(dropped, "earlier message")} made room for these.</Hint>}
      {messages.map(({ number, isFromApp, title, text }) => (
        <details key={number}>
          <summary>
            <span class="mcpn-faint">{isFromApp ? "app" : "host"}</span> <code>{title}</code>
          </summary>
          <pre>{text}</pre>
        </details>
      ))}
    </div>
  );
}
