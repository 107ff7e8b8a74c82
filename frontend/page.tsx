/** The explorer in a file of its own, which carries all its data and has no kernel. */
import { render } from "preact";
import type { Detail, File, Offer, OfferKind, Opening } from "./protocol.ts";
import { Store } from "./store/store.ts";
import { App } from "./views/app.tsx";

/** What `explorer/page.py` writes after the opening, one to a line. */
type Part =
  | ["detail", Detail]
  | ["export", server: string, pane: string, File]
  | ["offers", server: string, OfferKind, { value: Offer[] } | { problem: string }];

/** Line by line, since all of a long tool list may be more than a string can hold. */
async function unpack(base64: string): Promise<unknown[]> {
  const packed = atob(base64);
  const bytes = new Uint8Array(packed.length).map((_, at) => packed.charCodeAt(at));
  const reader = new Blob([bytes]).stream()
    .pipeThrough(new DecompressionStream("gzip"))
    .pipeThrough(new TextDecoderStream())
    .getReader();
  const values = [];
  let unfinished = "";
  for (let chunk; (chunk = (await reader.read()).value) !== undefined;) {
    const lines = chunk.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop()!;
    values.push(...lines.map((line) => JSON.parse(line)));
  }
  return values;
}

async function show(): Promise<void> {
  const main = document.querySelector("main")!;
  main.textContent = "Loading…";
  const packed = document.querySelector("#opening")!.textContent;
  const [opening, ...parts] = await unpack(packed) as [Opening, ...Part[]];
  opening.exports = Object.create(null); // a server may be called `constructor`
  for (const part of parts) {
    if (part[0] === "detail") opening.details.push(part[1]);
    if (part[0] === "export") (opening.exports[part[1]] ??= {})[part[2]] = part[3];
  }
  const store = new Store(opening, null);
  for (const part of parts) {
    if (part[0] === "offers") store.library.holdOffers(part[1], part[2], part[3]);
  }
  main.textContent = "";
  render(<App store={store} />, main);
}

if (matchMedia("(prefers-color-scheme: dark)").matches) {
  document.documentElement.setAttribute("theme", "dark");
}
show();
