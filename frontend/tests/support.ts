/** Forms written by hand, and a kernel that answers when the test says so. */
import type { Channel } from "../kernel/connection.ts";
import type { Control, Form, FormShape, Message, Request, Run } from "../protocol.ts";

export function shape(control: Control, more: Partial<FormShape> = {}): FormShape {
  const plain = {
    nullable: false,
    isSecret: false,
    title: "",
    description: "",
    limits: "",
    examples: [],
  };
  return { controls: [control], ...plain, ...more };
}

/** `{city: string, amount?: number, tags?: {[key]: string}, stops?: string[]}` */
export const TRIP: Form = [
  shape({
    kind: "object",
    label: "object",
    other: null,
    fields: [
      { name: "city", shape: 1, required: true },
      { name: "amount", shape: 2, required: false },
      { name: "tags", shape: 3, required: false },
      { name: "stops", shape: 4, required: false },
    ],
  }),
  shape({ kind: "string", label: "string" }),
  shape({ kind: "number", label: "number" }),
  shape({ kind: "object", label: "object", fields: [], other: 1 }),
  shape({ kind: "list", label: "array", slots: [], requiredSlots: 0, items: 1 }),
];

export const TARGET = { server: "s", kind: "tool", name: "t" } as const;

export function run(changes: Partial<Run>): Run {
  const blank = { isMasked: false, progress: null, question: null, remarks: [], outcome: null };
  return { id: "r", revision: 1, target: TARGET, arguments: "{}", ...blank, ...changes };
}

export class ScriptedKernel implements Channel {
  readonly unanswered: Request[] = [];
  say = (_: Message) => {};
  die = () => {};

  send(request: Request): void {
    this.unanswered.push(request);
  }

  listen(onMessage: (message: Message) => void, onGone: () => void): void {
    [this.say, this.die] = [onMessage, onGone];
  }

  get methods(): string[] {
    return this.unanswered.map(({ method }) => method);
  }

  /** Answers the oldest request of that method, lets the store react, and gives its parameters. */
  async answer(method: string, result: unknown): Promise<Request["params"]> {
    const at = this.methods.indexOf(method);
    if (at < 0) throw new Error(`${method} was not asked for, only: ${this.methods}`);
    const [{ id, params }] = this.unanswered.splice(at, 1);
    this.say({ kind: "answered", id, result });
    await new Promise((resolve) => setTimeout(resolve));
    return params;
  }
}
