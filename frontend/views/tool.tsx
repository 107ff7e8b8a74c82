/** One tool: its heading and description, above its types, parameters, checks and form. */
import { AppOfLatestCall } from "../apps/latest.tsx";
import type { Detail, Finding, ParameterRow, Target } from "../protocol.ts";
import type { Section, Store } from "../store/store.ts";
import { Options, Panes } from "./panes.tsx";
import { Badge, Choices, counted, ErrorMessage, Hint, Rendered, Sentence } from "./parts.tsx";
import { useStore, Waiting } from "./parts.tsx";
import { CallFormView } from "./call_form.tsx";

export function ToolView({ target }: { target: Target }) {
  const store = useStore();
  const { library, playground } = store;
  const { value: detail, isCurrent, problem } = library.detail(target.server, target.name);
  const server = library.server(target.server)!;
  if (!detail) {
    const entry = server.tools.find(({ name }) => name === target.name)!;
    return (
      <div class="mcpn-tool">
        <Title
          label={`${server.name}.${entry.identifier}`}
          tool={entry.name}
          badges={entry.badges}
        />
        <p>{entry.summary}</p>
        {problem && store.kernel.hasKernel.value
          ? <ErrorMessage>{problem}</ErrorMessage>
          : <Waiting what="this tool's types" />}
      </div>
    );
  }

  const canCall = !playground && store.kernel.status.value !== "none";
  const findings = findingsFor(store, detail).length;
  const sections: [Section, string][] = [
    ["types", "Types"],
    ["parameters", "Parameters"],
    ["checks", findings ? `Checks (${findings})` : "Checks"],
  ];
  const section = store.section.value;
  const isBehind = !isCurrent && !library.isPartial(target.server, target.name);
  const isStale = isBehind || playground?.isBroken.value || playground?.isRead.value === false;
  return (
    <div class="mcpn-tool" data-stale={isStale}>
      {!playground && <Title {...detail} />}
      {!server.isConnected && (
        <Hint>{server.name} is disconnected. These are the types that it last had.</Hint>
      )}
      {isStale && store.kernel.status.value !== "ready" && (
        <Hint>This is out of date: the kernel has not yet sent the change.</Hint>
      )}
      <ErrorMessage>{store.kernel.hasKernel.value && problem}</ErrorMessage>
      {detail.descriptionHtml && (
        <Rendered name="mcpn-description" label="Description" html={detail.descriptionHtml} />
      )}
      {detail.problems.map((text) => <ErrorMessage key={text}>{text}</ErrorMessage>)}
      <Choices<Section>
        label="Section"
        look="tabs"
        options={canCall ? [...sections, ["try", "Try it"]] : sections}
        isChosen={(key) => key === section}
        onChoose={(key) => store.section.value = key}
      />
      {section === "types" && <Panes detail={detail} />}
      {section === "parameters" && <Parameters {...detail} />}
      {section === "checks" && <Checks {...detail} />}
      {section === "try" && <CallFormView target={target} form={detail.form} />}
      {section === "try" && <AppOfLatestCall target={target} />}
    </div>
  );
}

type TitleProps = Pick<Detail, "label" | "tool" | "badges"> & { title?: string };

function Title({ label, tool, title, badges }: TitleProps) {
  return (
    <div class="mcpn-title">
      <strong class="mcpn-heading">{label}</strong>
      {!label.endsWith(`.${tool}`) && <code title="Its name on the wire">{tool}</code>}
      {title && <span>{title}</span>}
      {badges.map((kind) => <Badge key={kind} kind={kind} />)}
    </div>
  );
}

function Parameters({ parameters, resultFields }: Detail) {
  return (
    <>
      <FieldTable title="Arguments" rows={parameters} otherwise="It lists none." />
      <FieldTable
        title="Result"
        rows={resultFields ?? []}
        otherwise={resultFields
          ? "It lists no fields."
          : "The tool declares no output schema, so its type is unknown."}
      />
    </>
  );
}

function FieldTable(props: { title: string; rows: ParameterRow[]; otherwise: string }) {
  const { title, rows, otherwise } = props;
  return (
    <>
      <strong class="mcpn-subheading">{title}</strong>
      {!rows.length
        ? <Hint>{otherwise}</Hint>
        : (
          <div class="mcpn-result mcpn-fields" role="group" aria-label={title} tabIndex={0}>
            <table>
              <thead>
                <tr>
                  {["Name", "Type", "Description"].map((name) => <th key={name}>{name}</th>)}
                </tr>
              </thead>
              <tbody>
                {rows.map(({ parent, name, type, required, description, facts }, at) => (
                  <tr key={at}>
                    <td>
                      <code>
                        <span class="mcpn-faint">{parent}</span>
                        <wbr />
                        {name}
                      </code>
                      {required && <Hint>required</Hint>}
                    </td>
                    <td>
                      <code>{type}</code>
                    </td>
                    <td class="mcpn-prose">{description}{facts && <Hint>{facts}</Hint>}</td>
                  </tr>
                ))}
              </tbody>
            </table>
          </div>
        )}
    </>
  );
}

/** Those that hold for any model, and the chosen provider's. */
function findingsFor({ panes }: Store, { checks }: Detail): Finding[] {
  const chosen = panes.kind("Model").name;
  return checks?.findings.filter(({ provider }) => (provider ?? chosen) === chosen) ?? [];
}

function Checks(detail: Detail) {
  const store = useStore();
  const findings = findingsFor(store, detail);
  if (!detail.checks) return <Waiting what="the checks" />;
  return (
    <div class="mcpn-checks">
      <div class="mcpn-toolbar">
        <Options kind={store.panes.kind("Model")} />
        <span>
          Its definition costs a model about {counted(detail.checks.tokens, "token")}.
          {!findings.length && " The checks found nothing to fix."}
        </span>
      </div>
      {findings.map(({ severity, provider, pointer, message, fix }, at) => (
        <div key={at} class="mcpn-finding">
          <div class="mcpn-title">
            <Badge kind={severity} />
            {provider && <Badge kind="provider">{provider}</Badge>}
            <code>{pointer}</code>
          </div>
          <Sentence text={message} />
          <Hint>
            <Sentence text={fix} />
          </Hint>
        </div>
      ))}
    </div>
  );
}
