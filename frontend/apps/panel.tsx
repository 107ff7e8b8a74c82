/** An app's frame, and around it all that the app asks of the user. */
import { useSignal } from "@preact/signals";
import type { ComponentChildren, RefObject } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { AppConsent, AppState } from "../protocol.ts";
import { CallStateView } from "../views/call_state.tsx";
import {
  Badge,
  Button,
  counted,
  ErrorMessage,
  Hint,
  once,
  Rendered,
  Spacer,
  Waiting,
} from "../views/parts.tsx";
import { Bridge } from "./bridge.ts";
import { ExchangeView } from "./exchange.tsx";
import type { HostedApp } from "./hosted_app.ts";
import type { AppPage, Verdict } from "./protocol.ts";
import { proxyPage, SANDBOX } from "./sandbox.ts";

/** A prompt takes no click at first, since that one was meant for what stood there before. */
const ARMING_MS = 600;

type Props = { app: HostedApp; state: AppState };

export function AppPanel({ app }: { app: HostedApp }) {
  const [state, page] = [app.state.value, app.page.value];
  const bridge = useRef<Bridge | null>(null);
  const showsExchange = useSignal(false);
  const isWaiting = app.isOpening.value || (!state && !app.problem.value);
  const after = (action: () => unknown) => once(() => bridge.current?.tearDown().then(action));
  return (
    <div class="mcpn-app" role="group" aria-label="App">
      {state && (
        <div class="mcpn-toolbar mcpn-app-bar">
          <Badge kind="app" />
          <code>{state.server}: {state.tool}</code>
          <Spacer />
          {!page && !isWaiting && <Button onPress={once(() => app.open())}>Open the app</Button>}
          {page && <Button look="quiet" onPress={after(() => app.open())}>Reload</Button>}
          {page && <Button look="quiet" onPress={after(() => app.close())}>Close</Button>}
          {(page || showsExchange.value) && (
            <Button
              look="quiet"
              pressed={showsExchange.value}
              onPress={() => showsExchange.value = !showsExchange.value}
            >
              Exchange
            </Button>
          )}
        </div>
      )}
      {/* Above the frame, where the app cannot move a button by changing its own size. */}
      <div class="mcpn-app-notes">
        {isWaiting && <Waiting what="the app" />}
        <ErrorMessage>{app.problem.value}</ErrorMessage>
        {state && page && <Requests app={app} state={state} />}
        {app.calls.value.map((call) => (
          <Prompt key={call.run.value.id} label={`Call of ${call.run.value.target.name}`} isPlain>
            <CallStateView callState={call} isOld={false} />
          </Prompt>
        ))}
      </div>
      {page && <Frame app={app} page={page} bridge={bridge} />}
      <div class="mcpn-app-notes">
        {state?.refusal && <Hint>Its last error: {state.refusal}</Hint>}
        {state && <ForModel state={state} />}
        {showsExchange.value && <ExchangeView app={app} />}
      </div>
    </div>
  );
}

function Frame(props: { app: HostedApp; page: AppPage; bridge: RefObject<Bridge | null> }) {
  const { app, page, bridge } = props;
  const frame = useRef<HTMLIFrameElement>(null);
  useLayoutEffect(() => {
    const started = bridge.current = new Bridge(frame.current!, app, page.html);
    frame.current!.srcdoc = proxyPage(page.policy);
    return started.stop;
  }, [app, page]);
  const title = `The app of ${app.state.peek()?.tool}`;
  return <iframe ref={frame} title={title} sandbox={SANDBOX} referrerpolicy="no-referrer" />;
}

function Requests({ app, state }: Props) {
  const { consent, link } = state;
  return (
    <>
      <Domains app={app} state={state} />
      {consent && <Consent key={consent.number} app={app} consent={consent} />}
      {link && (
        <Prompt key={link} label="Link">
          <p>The app offers this link:</p>
          <div class="mcpn-toolbar">
            <a href={link} target="_blank" rel="noopener noreferrer">{link}</a>
            <Button look="quiet" onPress={once(() => app.dismissLink())}>Dismiss</Button>
          </div>
        </Prompt>
      )}
    </>
  );
}

/** It comes into sight if the user is working in the app, which may be taller than the window. */
function Prompt(props: { label: string; isPlain?: boolean; children: ComponentChildren }) {
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const isInUse = element.current!.closest(".mcpn-app")!.contains(document.activeElement);
    if (isInUse) element.current!.scrollIntoView({ block: "nearest" });
  }, []);
  const style = props.isPlain ? undefined : "mcpn-question";
  return (
    <div ref={element} class={style} role="group" aria-label={props.label}>{props.children}</div>
  );
}

function Consent({ app, consent }: { app: HostedApp; consent: AppConsent }) {
  const { number, tool, isDestructive, others } = consent;
  const isArmed = useSignal(false);
  useEffect(() => void setTimeout(() => isArmed.value = true, ARMING_MS), []);
  const choice = (verdict: Verdict) => ({
    disabled: !isArmed.value,
    onPress: once(() => app.decide(number, verdict)),
  });
  return (
    <Prompt label="Consent">
      <p role="alert">
        The app wants to call <code>{tool}</code>, which{" "}
        {isDestructive ? "is marked destructive" : "is not marked read-only"}.
      </p>
      <pre tabIndex={0}>{consent.arguments}</pre>
      <div class="mcpn-toolbar">
        <Button look="primary" {...choice("once")}>Allow once</Button>
        <Button title={`Every call of ${tool}, until it is closed`} {...choice("always")}>
          Allow for this app
        </Button>
        <Button {...choice("refuse")}>Don't</Button>
        {others > 0 && <Hint>{counted(others, "more call")} waiting</Hint>}
      </div>
    </Prompt>
  );
}

function Domains({ app, state: { domains, allowed, ignored } }: Props) {
  const isAllowed = domains.every((domain) => allowed.includes(domain));
  const isAnyAllowed = domains.some((domain) => allowed.includes(domain));
  return (
    <>
      {domains.length > 0 && (
        <div class="mcpn-toolbar" role="group" aria-label="Domains">
          <span>{isAllowed ? "The app can reach" : "The app asks to reach"}</span>
          {domains.map((domain) => <code key={domain}>{domain}</code>)}
          {!isAllowed && (
            <Button onPress={once(() => app.allow(domains))}>Allow these domains</Button>
          )}
          {isAnyAllowed && <Button look="quiet" onPress={once(() => app.allow([]))}>Block</Button>}
        </div>
      )}
      {ignored.length > 0 && <Hint>Not domains, so never allowed: {ignored.join(", ")}</Hint>}
    </>
  );
}

function ForModel({ state: { messagesHtml, contextHtml } }: { state: AppState }) {
  return (
    <>
      {messagesHtml.length > 0 && <Hint>The app's messages to a model. None was sent.</Hint>}
      {messagesHtml.map((html, at) => (
        <Rendered key={at} name="mcpn-result" label="Message to a model" html={html} />
      ))}
      {contextHtml && <Hint>The app's context for a model. It was not sent.</Hint>}
      {contextHtml && (
        <Rendered
          name="mcpn-result"
          label="Context for a model"
          html={contextHtml}
        />
      )}
    </>
  );
}
