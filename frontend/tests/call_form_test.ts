import { deepStrictEqual as equal, match, rejects } from "node:assert";
import { Connection } from "../kernel/connection.ts";
import { CallState } from "../store/call_state.ts";
import { Suggestions } from "../store/suggestions.ts";
import { CallForm } from "../store/call_form.ts";
import { run, ScriptedKernel, TARGET, TRIP } from "./support.ts";

const SAFE = { issues: [], python: "", typescript: "", risk: null };
const RISKY = { ...SAFE, risk: "is marked destructive" };

function filledIn() {
  const kernel = new ScriptedKernel();
  const callForm = new CallForm(new Connection(kernel), TARGET);
  const formState = callForm.formStateFor(JSON.stringify(TRIP));
  formState.load('{"city": "Oslo"}');
  return { kernel, callForm, formState };
}

Deno.test("a second press while the first is on its way makes no second call", async () => {
  const { kernel, callForm } = filledIn();
  callForm.propose();
  callForm.propose();
  await kernel.answer("review", SAFE);
  callForm.propose();
  equal(kernel.methods, ["start"]);
  equal((await kernel.answer("start", run({}))).arguments, '{"city":"Oslo"}');
});

Deno.test("an edit withdraws the question before a call", async () => {
  const { kernel, callForm, formState } = filledIn();
  callForm.propose();
  await kernel.answer("review", RISKY);
  formState.load('{"city": "Rome"}');
  await callForm.confirm();
  equal(kernel.methods, []);
});

Deno.test("an edit while a busy kernel holds the check withdraws the call", async () => {
  const { kernel, callForm, formState } = filledIn();
  callForm.propose();
  formState.load('{"city": "Rome"}');
  await kernel.answer("review", SAFE);
  equal(kernel.methods, []);
  equal(callForm.notice.value, "The arguments changed, so nothing was called.");
});

Deno.test("a masked secret from the log is never sent as the value", async () => {
  const { kernel, callForm } = filledIn();
  callForm.load({ arguments: '{"city": "***"}', isMasked: true });
  await callForm.propose();
  equal(kernel.methods, []);
  match(callForm.notice.value!, /Type it again/);
});

Deno.test("what was typed outlives a change of schema", () => {
  const { callForm } = filledIn();
  const changed = [{ ...TRIP[0], title: "Changed" }, ...TRIP.slice(1)];
  equal(callForm.formStateFor(JSON.stringify(changed)).submit(), '{"city":"Oslo"}');
});

Deno.test("a report that a newer one has passed is ignored", () => {
  const callState = new CallState(new Connection(new ScriptedKernel()), run({}));
  callState.update(run({ revision: 3, remarks: ["newer"] }));
  callState.update(run({ revision: 2, remarks: ["older"] }));
  equal(callState.run.value.remarks, ["newer"]);
});

Deno.test("only the suggestions for the latest text show", async () => {
  const kernel = new ScriptedKernel();
  const suggestions = new Suggestions(new Connection(kernel), TARGET);
  for (const who of ["A", "Al", "Ala"]) suggestions.seek("who", { who });
  await kernel.answer("complete", ["Ada", "Alan"]);
  equal(suggestions.shown.peek()?.values, undefined);
  equal((await kernel.answer("complete", ["Alan"])).values, { who: "Ala" });
  equal(suggestions.shown.value, { argument: "who", values: ["Alan"] });
});

Deno.test("when the kernel goes, what waits is refused and nothing more is sent", async () => {
  const kernel = new ScriptedKernel();
  const connection = new Connection(kernel);
  const waiting = connection.ask("state", {});
  kernel.die();
  await rejects(waiting, /needs the kernel/);
  await rejects(connection.ask("editor", {}), /needs the kernel/);
  equal([connection.status.value, kernel.methods], ["gone", ["state"]]);
});
