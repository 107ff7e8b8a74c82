/** What passes between the kernel and the browser. A test holds these to `explorer/protocol.py`. */
import type { AppMethods } from "./apps/protocol.ts";

export type OfferKind = "resource" | "prompt" | "skill";
export type Path = (string | number)[];
/** A first and a last line, from 0. */
export type Span = [number, number];

export interface ToolEntry {
  name: string;
  identifier: string;
  title: string;
  summary: string;
  badges: string[];
}

export interface ServerEntry {
  name: string;
  version: number;
  isConnected: boolean;
  count: number;
  total: number;
  tools: ToolEntry[];
  offers: OfferKind[];
  instructionsHtml: string;
  problems: string[];
}

export interface PaneKind {
  name: string;
  title: string;
  option: string | null;
  language: string;
}

export interface Link {
  name: string;
  pointer: string;
}

export interface Note {
  link: number;
  target: string;
  rule: string;
  sentence: string;
  loss: string | null;
  counterexample?: string | null;
}

export interface File {
  name: string;
  text: string;
}

export interface Pane {
  file: File;
  spans: (Span | null)[];
  notes: Note[];
  problem: string | null;
}

export interface ParameterRow {
  parent: string;
  name: string;
  type: string;
  required: boolean;
  description: string;
  facts: string;
}

export interface Finding {
  severity: string;
  provider: string | null;
  pointer: string;
  message: string;
  fix: string;
}

export interface Checks {
  tokens: number;
  findings: Finding[];
}

export interface Detail {
  server: string;
  tool: string;
  version: number;
  label: string;
  title: string;
  descriptionHtml: string;
  badges: string[];
  problems: string[];
  parameters: ParameterRow[];
  resultFields: ParameterRow[] | null;
  inferredFrom: number | null;
  source: string | null;
  form: string | null;
  links: Link[];
  panes: Record<string, Pane>;
  checks: Checks | null;
}

export interface Target {
  server: string;
  kind: "tool" | OfferKind;
  name: string;
}

export interface Offer {
  name: string;
  title: string;
  description: string;
  mediaType: string;
  form: string | null;
  isWatched: boolean | null;
}

export interface ValidationIssue {
  path: Path;
  message: string;
}

export interface Review {
  issues: ValidationIssue[];
  python: string;
  typescript: string;
  risk: string | null;
}

export interface PastCall {
  number: number;
  outcome: string;
  summary: string;
  arguments: string;
  isMasked: boolean;
}

export interface RecordedCalls {
  calls: PastCall[];
  total: number;
}

export interface Progress {
  done: number;
  total: number | null;
  text: string;
}

export interface Question {
  number: number;
  server: string;
  message: string;
  url: string | null;
  form: string | null;
  defaults: string;
}

export interface TablePage {
  columns: string[];
  moreColumns: number;
  rows: string[][];
  start: number;
  size: number;
  total: number;
  sortedBy: number | null;
  isDescending: boolean;
}

export interface Outcome {
  kind: "done" | "failed" | "cancelled";
  seconds: number;
  error: string | null;
  html: string | null;
  table: TablePage | null;
  files: string[];
  hasData: boolean;
  python: string | null;
}

export interface Run {
  id: string;
  revision: number;
  target: Target;
  arguments: string;
  isMasked: boolean;
  progress: Progress | null;
  question: Question | null;
  remarks: string[];
  outcome: Outcome | null;
}

export interface AppConsent {
  number: number;
  tool: string;
  isDestructive: boolean;
  arguments: string;
  others: number;
}

export interface AppState {
  id: string;
  revision: number;
  server: string;
  tool: string;
  isOpen: boolean;
  domains: string[];
  allowed: string[];
  ignored: string[];
  consent: AppConsent | null;
  runs: Run[];
  link: string | null;
  messagesHtml: string[];
  contextHtml: string | null;
  refusal: string | null;
}

export interface Probed {
  html: string;
  isRunning: boolean;
}

export interface SyntaxIssue {
  line: number | null;
  message: string;
  isFatal: boolean;
}

export interface Verdicts {
  schema: string[];
  typescript: string[];
  lesson: string | null;
}

export interface Edits {
  magic: string;
  language: "yaml" | "typescript";
  original: string;
  text: string;
  sample: string;
  syntaxIssues: SyntaxIssue[];
}

export interface State {
  servers: ServerEntry[];
  runs: Run[];
  edits: Edits | null;
}

export interface Opening {
  id: string;
  release: string;
  state: State;
  paneKinds: PaneKind[];
  firstPanes: string[];
  infer: boolean;
  details: Detail[];
  exports: Record<string, Record<string, File>>;
}

export type Action = "accept" | "decline" | "cancel";

/** Each request's parameters, and its result. */
export interface Methods extends AppMethods {
  state: [Record<string, never>, State];
  search: [{ query: string }, [string, string][]];
  details: [{ server: string; tools: string[]; infer: boolean }, Detail[]];
  export: [{ server: string; pane: string; infer: boolean; whole: boolean }, File];
  offers: [{ server: string; kind: OfferKind }, Offer[]];
  complete: [{ target: Target; argument: string; values: Record<string, string> }, string[]];
  watch: [{ target: Target; on: boolean }, boolean];
  review: [{ target: Target; arguments: string }, Review];
  example: [{ target: Target }, string];
  probe: [{ server: string; edges: boolean }, Probed];
  probed: [{ server: string; stop: boolean }, Probed];
  recent: [{ target: Target }, PastCall[]];
  recorded: [{ target: Target }, RecordedCalls];
  start: [{ run: string; target: Target; arguments: string }, Run];
  cancel: [{ run: string }, Run];
  answer: [{ run: string; question: number; action: Action; content: string }, ValidationIssue[]];
  page: [{ run: string; start: number; column: number | null; descending: boolean }, TablePage];
  whole: [{ run: string }, File];
  file: [{ run: string; name: string }, string];
  edit: [{ text: string; sample: string }, SyntaxIssue[]];
  judge: [{ tool: string; pane: string; sample: string }, Verdicts];
  editor: [Record<string, never>, string];
}

export interface Request {
  id: string;
  method: string;
  params: Record<string, unknown>;
}

export type Message =
  | { kind: "received"; id: string }
  | { kind: "answered"; id: string; result: unknown }
  | { kind: "refused"; id: string; message: string }
  | { kind: "changed" }
  | { kind: "called"; tools: [server: string, tool: string][] }
  | { kind: "ran"; run: Run }
  | { kind: "app"; app: AppState };

export interface Option {
  value: unknown;
  label: string;
  description: string;
}

export interface FormField {
  name: string;
  shape: number;
  required: boolean;
}

export type MenuControl = { kind: "menu"; label: string; options: Option[] };
export type TextControl = { kind: "string" | "number" | "integer" | "json"; label: string };
export type ObjectControl = {
  kind: "object";
  label: string;
  fields: FormField[];
  other: number | null;
};
export type ListControl = {
  kind: "list";
  label: string;
  slots: number[];
  requiredSlots: number;
  items: number | null;
};
export type Control = MenuControl | TextControl | ObjectControl | ListControl;

export interface FormShape {
  controls: Control[];
  nullable: boolean;
  isSecret: boolean;
  title: string;
  description: string;
  limits: string;
  examples: unknown[];
  default?: unknown;
}

/** The root comes first, and shapes refer to each other by their place. */
export type Form = FormShape[];
