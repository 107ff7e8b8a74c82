/** The explorer's whole state. The page is drawn from it, and it outlives any one view. */
import { computed, effect, signal, untracked } from "@preact/signals";
import { HostedApps } from "../apps/hosted_app.ts";
import type { EditorModule } from "../editor.ts";
import { type Channel, Connection } from "../kernel/connection.ts";
import type { OfferKind, Opening, Run, State, Target } from "../protocol.ts";
import { Library } from "./library.ts";
import { PaneChoice } from "./pane_choice.ts";
import { Playground } from "./playground.ts";
import { Probe } from "./probe.ts";
import { Search } from "./search.ts";
import { CallForm } from "./call_form.ts";

export type Section = "types" | "parameters" | "checks" | "try";

/** A row of the list. */
export type Choice =
  | { server: string; kind: "tool"; name: string }
  | { server: string; kind: OfferKind | "instructions" | "probe"; name?: undefined };

export const keyOf = ({ server, kind, name }: { server: string; kind: string; name?: string }) =>
  JSON.stringify([server, kind, name]);

export class Store {
  readonly #release: string;
  readonly #callForms = new Map<string, CallForm>();
  readonly #probes = new Map<string, Probe>();
  readonly #chosen = signal<{ choice: Choice; wasConnected: boolean } | null>(null);
  #isStarted = false;
  #editorLoading?: Promise<void>;
  readonly id: string;
  readonly kernel: Connection;
  readonly apps: HostedApps;
  readonly library: Library;
  readonly search: Search;
  readonly panes: PaneChoice;
  readonly playground: Playground | null;
  readonly section = signal<Section>("types");
  readonly isListFolded = signal(false);
  /** For each list of resources or prompts, the entry that is open. */
  readonly openOffers = signal<Record<string, string | undefined>>({});
  /** The requests that have not ended, by their target's key. */
  readonly running = signal<ReadonlyMap<string, Run>>(new Map());
  readonly editor = signal<EditorModule | null>(null);

  /**
   * The user's choice for as long as it exists, and otherwise the first tool. While its server is
   * disconnected, a choice made before that gives way to a server that is connected.
   */
  readonly chosen = computed<Choice | null>(() => {
    const first = this.library.servers.value.find(({ tools }) => tools.length);
    const { choice, wasConnected } = this.#chosen.value ?? {};
    const server = choice && this.library.server(choice.server);
    if (server && (choice.kind !== "tool" || server.tools.some((t) => t.name === choice.name))) {
      const givesWay = wasConnected && !server.isConnected && first?.isConnected;
      if (!givesWay) return choice;
    }
    return first ? { server: first.name, kind: "tool", name: first.tools[0].name } : null;
  });

  constructor(opening: Opening, channel: Channel | null) {
    this.id = opening.id;
    this.#release = opening.release;
    this.kernel = new Connection(channel);
    this.apps = new HostedApps(this.kernel);
    this.library = new Library(this.kernel, opening);
    this.search = new Search(this.kernel, this.library);
    this.panes = new PaneChoice(opening.paneKinds, opening.firstPanes);
    const subject = () => {
      const tool = this.chosen.value?.name;
      return tool ? { tool, pane: this.panes.kind("TypeScript").name } : null;
    };
    const onRead = async () => this.#take(await this.kernel.ask("state", {}));
    const { edits } = opening.state;
    this.playground = edits && new Playground(this.kernel, edits, subject, onRead);
    this.kernel.onChanged = () => this.#refresh();
    this.kernel.onCalled = (tools) => this.library.takeCalls(tools);
    this.kernel.onRan = (run) => this.#follow(run, true);
  }

  /** Fetches the current state, since the initial one dates from when the cell ran. */
  async start(): Promise<void> {
    if (this.#isStarted) return;
    this.#isStarted = true;
    effect(() => this.#fetchChosen());
    await this.#refresh();
    const [run] = this.running.value.values();
    if (run && !this.#chosen.value) this.reveal(run.target);
  }

  choose(choice: Choice): void {
    this.#chosen.value = {
      choice,
      wasConnected: !!this.library.server(choice.server)?.isConnected,
    };
  }

  /** Goes to where a request's progress and questions show. */
  reveal({ server, kind, name }: Target): void {
    this.choose(kind === "tool" ? { server, kind, name } : { server, kind });
    if (kind === "tool") this.section.value = "try";
    else this.openOffer({ server, kind }, name);
  }

  openOffer(list: Choice, name: string | undefined): void {
    this.openOffers.value = { ...this.openOffers.value, [keyOf(list)]: name };
  }

  callForm(target: Target): CallForm {
    const key = keyOf(target);
    if (!this.#callForms.has(key)) this.#callForms.set(key, new CallForm(this.kernel, target));
    return this.#callForms.get(key)!;
  }

  probe(server: string): Probe {
    if (!this.#probes.has(server)) this.#probes.set(server, new Probe(this.kernel, server));
    return this.#probes.get(server)!;
  }

  /** The editor is larger than all the rest, so it comes when first needed, once for a page. */
  loadEditor(): void {
    this.#editorLoading ??= this.#fetchEditor().finally(() => this.#editorLoading = undefined);
  }

  async #fetchEditor(): Promise<void> {
    const page = globalThis as Record<symbol, EditorModule | undefined>;
    const key = Symbol.for(`mcp-notebook editor ${this.#release}`);
    const source = page[key] ? null : await this.kernel.askLater("editor", {}).catch(() => null);
    if (source && !page[key]) {
      const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
      page[key] = await import(url);
      URL.revokeObjectURL(url);
    }
    this.editor.value ??= page[key] ?? null;
  }

  async #refresh(): Promise<void> {
    const state = await this.kernel.askLater("state", {}).catch(() => null);
    if (!state) return;
    this.#take(state);
    if (state.edits) this.playground?.restore(state.edits);
    this.search.rank();
    this.library.fetchAhead();
  }

  #take({ servers, runs }: State): void {
    this.library.takeServers(servers);
    for (const run of runs) this.#follow(run, false);
  }

  #follow(run: Run, isNews: boolean): void {
    const callForm = this.callForm(run.target);
    callForm.follow(run, isNews);
    const running = new Map(this.running.value);
    if (callForm.isRunning.value) {
      running.set(keyOf(run.target), callForm.callState.value!.run.value);
    } else running.delete(keyOf(run.target));
    this.running.value = running;
  }

  /** Runs again whenever something that it read has changed. */
  #fetchChosen(): void {
    const chosen = this.chosen.value;
    if (!chosen || !this.kernel.hasKernel.value) return;
    if (chosen.kind === "instructions" || chosen.kind === "probe") return;
    if (chosen.kind !== "tool") return void this.library.fetchOffers(chosen.server, chosen.kind);
    const { server, name } = chosen;
    const held = this.library.detail(server, name).value;
    const isEnough = this.library.isPartial(server, name) && this.section.value !== "checks" &&
      this.panes.shown.value.every((kind) => held?.panes[kind.name]);
    if (!isEnough) this.library.fetchDetail(server, name);
    const scope = this.panes.scope.value;
    if (scope !== "tool") {
      for (const kind of this.panes.shown.value) this.library.fetchExport(server, kind.name, scope);
    }
    this.panes.kind("TypeScript"); // camelCase and wire names are judged separately
    untracked(() => this.playground?.catchUp());
  }
}
