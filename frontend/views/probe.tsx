/** The Probe button beside a server, and the report that it opens. */
import type { ServerEntry } from "../protocol.ts";
import { Button, ErrorMessage, Hint, once, Rendered, useStore, Waiting } from "./parts.tsx";

export function ProbeButton({ server: { name, isConnected } }: { server: ServerEntry }) {
  const store = useStore();
  if (store.playground || !isConnected || store.kernel.status.value === "none") return null;

  function open() {
    const probe = store.probe(name);
    store.choose({ server: name, kind: "probe" });
    if (probe.html.value === null) probe.run(false);
  }

  return (
    <Button
      look="quiet"
      label={`Probe ${name}`}
      title="Call each read-only tool a few times"
      onPress={once(open)}
    >
      Probe
    </Button>
  );
}

export function ProbeView({ server }: { server: string }) {
  const probe = useStore().probe(server);
  const [html, isRunning] = [probe.html.value, probe.isRunning.value];
  return (
    <div class="mcpn-tool">
      <strong class="mcpn-heading">{server}: probe</strong>
      <Hint>
        Each tool that is marked read-only is called a few times. To give values or allow other
        tools, use %mcp_probe.
      </Hint>
      <div class="mcpn-toolbar">
        {isRunning && <Button onPress={() => probe.stop()}>Stop</Button>}
        {isRunning ? <Waiting what="the calls" /> : (
          <>
            <Button onPress={once(() => probe.run(false))}>Probe again</Button>
            <Button onPress={once(() => probe.run(true))}>Try the limits too</Button>
          </>
        )}
      </div>
      <ErrorMessage>{probe.problem.value}</ErrorMessage>
      {html && <Rendered name="mcpn-probe" label="Report" html={html} />}
    </div>
  );
}
