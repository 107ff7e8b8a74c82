/** One request to a server as the user sees it: progress, Cancel, questions, and how it ended. */
import type { Outcome, Question } from "../protocol.ts";
import type { CallState } from "../store/call_state.ts";
import { FormView } from "./form.tsx";
import { Button, ErrorMessage, Hint, once, useStore } from "./parts.tsx";
import { ResultView } from "./result.tsx";

const ENDINGS = { done: "Done in", failed: "Failed after", cancelled: "Cancelled after" };

export function CallStateView({ callState, isOld }: { callState: CallState; isOld: boolean }) {
  const { hasKernel } = useStore().kernel;
  const { outcome, question, remarks } = callState.run.value;
  if (!outcome && !hasKernel.value) {
    return (
      <ErrorMessage>
        The kernel stopped before this ended. The server may have done the work.
      </ErrorMessage>
    );
  }
  return (
    <>
      {outcome
        ? <Ending outcome={outcome} callState={callState} isOld={isOld} />
        : <Running callState={callState} />}
      {question && <Asking key={question.number} callState={callState} question={question} />}
      {remarks.map((text, at) => <Hint key={at}>{text}</Hint>)}
      <ErrorMessage>{outcome?.error}</ErrorMessage>
      <ErrorMessage>{callState.problem.value}</ErrorMessage>
      {outcome && <ResultView callState={callState} outcome={outcome} />}
    </>
  );
}

function Running({ callState }: { callState: CallState }) {
  const isBusy = useStore().kernel.status.value === "busy";
  const { progress, question, revision } = callState.run.value;
  let words = progress?.text ?? "Waiting for the server…";
  if (question) words = "Waiting for your answer…";
  if (!revision) words = isBusy ? "Queued until the running cell ends." : "Sending…";
  if (callState.isCancelling.value) {
    words = isBusy ? "Cancel is queued until the running cell ends." : "Cancelling…";
  }
  const amount = progress?.total ? { max: progress.total, value: progress.done } : {};
  return (
    <div class="mcpn-toolbar">
      <progress aria-label="Progress" {...amount} />
      <Button disabled={callState.isCancelling.value} onPress={once(() => callState.cancel())}>
        Cancel
      </Button>
      <Hint>{words}</Hint>
    </div>
  );
}

function Ending(props: { outcome: Outcome; callState: CallState; isOld: boolean }) {
  const { kind, seconds } = props.outcome;
  const time = seconds < 1 ? `${Math.round(seconds * 1000)} ms` : `${seconds.toFixed(1)} s`;
  return (
    <div class="mcpn-hint" role="status">
      {ENDINGS[kind]} {time}.
      {kind === "cancelled" && " The server may have done some of the work."}
      {kind !== "cancelled" && props.callState.isCancelling.value && (
        <b class="mcpn-aside">
          Cancel came too late.
        </b>
      )}
      {props.isOld && <b class="mcpn-aside">This was for other arguments than the form has now.</b>}
    </div>
  );
}

function Asking({ callState, question }: { callState: CallState; question: Question }) {
  const { server, message, url } = question;
  const formState = callState.answer.value;
  const disabled = callState.isAnswering.value;
  const href = url && /^https?:\/\//.test(url) ? url : undefined;
  return (
    <div class="mcpn-question" role="group" aria-label="Question">
      <p class="mcpn-prose" role="alert">
        <strong>{server} asks:</strong> {message}
      </p>
      {url && (
        <p>
          <a href={href} target="_blank" rel="noopener noreferrer">{url}</a>
        </p>
      )}
      {formState && <FormView formState={formState} onSubmit={() => callState.reply("accept")} />}
      <div class="mcpn-toolbar">
        <Button look="primary" disabled={disabled} onPress={once(() => callState.reply("accept"))}>
          {url ? "I have done so" : "Accept"}
        </Button>
        <Button disabled={disabled} onPress={once(() => callState.reply("decline"))}>
          Decline
        </Button>
        <Button disabled={disabled} onPress={once(() => callState.reply("cancel"))}>
          Cancel the question
        </Button>
      </div>
    </div>
  );
}
