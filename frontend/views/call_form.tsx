/** A form, with the buttons that send it or take it away as code. */
import { useEffect, useRef } from "preact/hooks";
import type { PastCall, Review, Target } from "../protocol.ts";
import type { CallForm } from "../store/call_form.ts";
import { CallStateView } from "./call_state.tsx";
import { FormView } from "./form.tsx";
import { Button, CopyButton, ErrorMessage, Hint, once, useStore, Waiting } from "./parts.tsx";

const VERBS = { tool: "Call", resource: "Read", prompt: "Get", skill: "Read" };

interface Props {
  target: Target;
  form: string | null;
  /** As the kernel last listed it. Missing if the server announces no changes. */
  isWatched?: boolean | null;
}

export function CallFormView({ target, form, isWatched }: Props) {
  const store = useStore();
  const callForm = store.callForm(target);
  const formState = callForm.formStateFor(form);
  const isTool = target.kind === "tool";
  const server = store.library.server(target.server);
  const isReachable = store.kernel.hasKernel.value && server?.isConnected;
  const [proposal, callState] = [callForm.proposal.value, callForm.callState.value];
  const propose = () => isReachable && callForm.propose();
  useEffect(() => callForm.fetchRecent(), [callForm]);
  useEffect(() => callForm.fetchRecorded(), [callForm, server?.version]);
  return (
    <div class="mcpn-try">
      <div>
        {isTool && !form && <Hint>The schema is unsound, so this is sent unchecked.</Hint>}
        {(isTool || form) && <FormView formState={formState} onSubmit={propose} />}
      </div>
      <div>
        <div class="mcpn-toolbar">
          <button
            type="button"
            class="mcpn-primary"
            aria-disabled={!isReachable || proposal !== null || callForm.isRunning.value}
            onClick={once(propose)}
          >
            {VERBS[target.kind]}
          </button>
          {isWatched != null && (
            <label>
              <input
                type="checkbox"
                checked={callForm.isWatched.value ?? isWatched}
                disabled={!isReachable}
                onChange={(event) => callForm.watch(event.currentTarget.checked)}
              />{" "}
              Read it again when it changes
            </label>
          )}
          {isTool && form && (
            <Button
              disabled={!isReachable}
              onPress={() => callForm.fillWithExample()}
            >
              Fill with an example
            </Button>
          )}
          {isTool && (
            <>
              <CopyButton disabled={!isReachable} text={() => callForm.code("python")}>
                Copy as Python
              </CopyButton>
              <CopyButton disabled={!isReachable} text={() => callForm.code("typescript")}>
                Copy as TypeScript
              </CopyButton>
            </>
          )}
        </div>
        <div class="mcpn-output">
          <ErrorMessage>{callForm.notice.value}</ErrorMessage>
          {proposal?.review?.risk && <Consent callForm={callForm} review={proposal.review} />}
          {proposal && !proposal.review && (
            <div class="mcpn-toolbar">
              <Waiting what="the check of the arguments" />
              <Button onPress={once(() => callForm.dismiss())}>Cancel</Button>
            </div>
          )}
          {callState && (
            <CallStateView
              callState={callState}
              isOld={(isTool || form !== null) && callForm.isEditedSince.value}
            />
          )}
        </div>
        {(isTool || form) && <Recorded callForm={callForm} />}
        {isTool && <Recent callForm={callForm} />}
      </div>
    </div>
  );
}

function Consent({ callForm, review }: { callForm: CallForm; review: Review }) {
  const buttons = useRef<HTMLDivElement>(null);
  useEffect(() => (buttons.current?.lastElementChild as HTMLElement | null)?.focus(), []);
  return (
    <div class="mcpn-question">
      <p>This tool {review.risk}. Make this call?</p>
      <pre tabIndex={0}>{review.python}</pre>
      <div class="mcpn-toolbar" ref={buttons}>
        <Button look="primary" onPress={once(() => callForm.confirm())}>Yes, call it</Button>
        <Button onPress={once(() => callForm.dismiss())}>Don't</Button>
      </div>
    </div>
  );
}

/** A snapshot answers only these, so they are open from the start. */
function Recorded({ callForm }: { callForm: CallForm }) {
  const { calls, total } = callForm.recorded.value;
  if (!total) return null;
  const count = calls.length < total ? `the first ${calls.length} of ${total}` : total;
  return (
    <details class="mcpn-recent" open>
      <summary>Calls in the snapshot ({count})</summary>
      <PastCalls callForm={callForm} calls={calls} noun="recorded call" />
    </details>
  );
}

function Recent({ callForm }: { callForm: CallForm }) {
  const calls = callForm.recent.value;
  if (!calls.length) return null;
  return (
    <details class="mcpn-recent">
      <summary>Recent calls ({calls.length})</summary>
      <PastCalls callForm={callForm} calls={calls} noun="call" />
    </details>
  );
}

function PastCalls(props: { callForm: CallForm; calls: PastCall[]; noun: string }) {
  const { callForm, calls, noun } = props;
  return (
    <div class="mcpn-past-calls">
      {calls.map((call) => (
        <div key={call.number} class="mcpn-past">
          <Button
            look="quiet"
            label={`Load ${noun} ${call.number}`}
            onPress={() => callForm.load(call)}
          >
            Load
          </Button>
          <code>{call.summary}</code>
          <Hint>{call.outcome}</Hint>
        </div>
      ))}
    </div>
  );
}
