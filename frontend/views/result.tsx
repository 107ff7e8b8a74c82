/** A result: its table, the rest of it, and the ways to get all of it. */
import { useSignal } from "@preact/signals";
import type { Outcome, TablePage } from "../protocol.ts";
import type { CallState } from "../store/call_state.ts";
import {
  Button,
  CopyButton,
  counted,
  download,
  downloadBytes,
  Hint,
  Rendered,
  Spacer,
} from "./parts.tsx";

const LONGEST_SHOWN = 2_000_000;

export function ResultView({ callState, outcome }: { callState: CallState; outcome: Outcome }) {
  const isWhole = useSignal(false);
  const { html, python, files, hasData } = outcome;
  if (html === null) return null;
  const whole = isWhole.value && callState.whole.value?.text;
  const table = callState.table.value;
  const toggle = async () =>
    isWhole.value = !isWhole.value && await callState.fetchWhole() !== null;
  const save = () => callState.fetchWhole().then((file) => file && download(file));
  const saveFile = (name: string) =>
    callState.fetchFile(name).then((bytes) => bytes && downloadBytes(name, bytes));
  return (
    <>
      {whole
        ? (
          <>
            <pre class="mcpn-result mcpn-whole" tabIndex={0}>{whole.slice(0, LONGEST_SHOWN)}</pre>
            {whole.length > LONGEST_SHOWN && (
              <Hint>
                These are the first {counted(LONGEST_SHOWN, "character")}. Download has all.
              </Hint>
            )}
          </>
        )
        : (
          <>
            {table && <Table callState={callState} page={table} />}
            {html && <Rendered name="mcpn-result" label="Result" html={html} />}
          </>
        )}
      <div class="mcpn-toolbar">
        {hasData && (
          <Button look="quiet" pressed={isWhole.value} onPress={toggle}>Read in full</Button>
        )}
        {files.map((name) => (
          <Button key={name} look="quiet" onPress={() => saveFile(name)}>Download {name}</Button>
        ))}
        {hasData && (files.length
          ? <Button look="quiet" onPress={save}>Download the rest</Button>
          : <Button look="quiet" label="Download the result" onPress={save}>Download</Button>)}
        <Spacer />
        {python && (
          <span>
            <code>{python}</code>
            <CopyButton
              look="quiet"
              label="Copy the line that gives this result"
              text={() => python}
            >
              Copy
            </CopyButton>
          </span>
        )}
      </div>
    </>
  );
}

function Table({ callState, page }: { callState: CallState; page: TablePage }) {
  const { columns, rows, start, size, total, sortedBy, isDescending } = page;
  const turn = (by: number) => () => callState.turnTo(start + by * size, sortedBy, isDescending);
  const order = isDescending ? "descending" : "ascending";
  return (
    <>
      <div class="mcpn-result mcpn-table" role="group" aria-label="Rows" tabIndex={0}>
        <table>
          <thead>
            <tr>
              {columns.map((name, at) => (
                <th key={at} aria-sort={at === sortedBy ? order : undefined}>
                  <Button
                    look="quiet"
                    label={`Sort by ${name}`}
                    onPress={() =>
                      callState.turnTo(0, at, at === sortedBy && !isDescending)}
                  >
                    {name}
                    {at === sortedBy && (isDescending ? " ↓" : " ↑")}
                  </Button>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row, at) => (
              <tr key={at}>{row.map((cell, column) => <td key={column}>{cell}</td>)}</tr>
            ))}
          </tbody>
        </table>
      </div>
      {page.moreColumns > 0 && <Hint>Download has {counted(page.moreColumns, "more column")}.
      </Hint>}
      {total > size && (
        <div class="mcpn-toolbar">
          <Button disabled={!start} onPress={turn(-1)}>Previous</Button>
          <Button disabled={start + size >= total} onPress={turn(1)}>Next</Button>
          <Hint>{start + 1} to {start + rows.length} of {counted(total, "row")}</Hint>
        </div>
      )}
    </>
  );
}
