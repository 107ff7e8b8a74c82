/** Typed requests to the kernel, and whether it is answering them. */
import { computed, signal } from "@preact/signals";
import { uniqueId } from "../ids.ts";
import type { AppState, Message, Methods, Request, Run } from "../protocol.ts";

/** How a host carries messages. `send` throws if the kernel is gone. */
export interface Channel {
  send(request: Request, isUrgent: boolean): void;
  listen(onMessage: (message: Message) => void, onGone: () => void): void;
}

/** `busy` is a kernel that has not read a request. `none` is a page that never had a kernel. */
export type KernelStatus = "ready" | "busy" | "gone" | "none";

export const PATIENCE_MS = 700;
export const KERNEL_GONE = "This needs the kernel. Run the cells that connect, and then this one.";

interface Pending {
  resolve(result: unknown): void;
  reject(error: Error): void;
  timer?: ReturnType<typeof setTimeout>;
}

export class Connection {
  readonly #channel: Channel | null;
  readonly #pending = new Map<string, Pending>();
  readonly #overdue = signal<string[]>([]);
  readonly #isGone = signal(false);
  onChanged = () => {};
  onCalled = (_tools: [server: string, tool: string][]) => {};
  onRan = (_run: Run) => {};
  onApp = (_app: AppState) => {};

  readonly status = computed<KernelStatus>(() => {
    if (!this.#channel) return "none";
    return this.#isGone.value ? "gone" : this.#overdue.value.length ? "busy" : "ready";
  });
  readonly hasKernel = computed(() => ["ready", "busy"].includes(this.status.value));

  constructor(channel: Channel | null) {
    this.#channel = channel;
    channel?.listen((message) => this.#receive(message), () => this.#lose());
  }

  /** A request that the user waits for. It overtakes a running cell if the host allows. */
  ask<M extends keyof Methods>(method: M, params: Methods[M][0]): Promise<Methods[M][1]> {
    return this.#send(method, params, true);
  }

  /** A background request, which queues behind the running cells. */
  askLater<M extends keyof Methods>(method: M, params: Methods[M][0]): Promise<Methods[M][1]> {
    return this.#send(method, params, false);
  }

  #send<Result>(method: string, params: Request["params"], isUrgent: boolean): Promise<Result> {
    if (!this.hasKernel.peek()) return Promise.reject(new Error(KERNEL_GONE));
    return new Promise((resolve, reject) => {
      const id = uniqueId();
      const markOverdue = () => this.#overdue.value = [...this.#overdue.value, id];
      const timer = isUrgent ? setTimeout(markOverdue, PATIENCE_MS) : undefined;
      this.#pending.set(id, { resolve: (result) => resolve(result as Result), reject, timer });
      try {
        this.#channel!.send({ id, method, params }, isUrgent);
      } catch {
        this.#lose();
      }
    });
  }

  #receive(message: Message): void {
    if (this.#isGone.peek()) return; // a kernel that shuts down reports its servers as disconnected
    if (message.kind === "changed") return this.onChanged();
    if (message.kind === "called") return this.onCalled(message.tools);
    if (message.kind === "ran") return this.onRan(message.run);
    if (message.kind === "app") return this.onApp(message.app);
    const pending = this.#pending.get(message.id);
    if (!pending) return; // another page asked
    clearTimeout(pending.timer);
    this.#overdue.value = this.#overdue.value.filter((id) => id !== message.id);
    if (message.kind === "received") return;
    this.#pending.delete(message.id);
    if (message.kind === "answered") pending.resolve(message.result);
    else pending.reject(new Error(message.message));
  }

  #lose(): void {
    this.#isGone.value = true;
    for (const { reject, timer } of this.#pending.values()) {
      clearTimeout(timer);
      reject(new Error(KERNEL_GONE));
    }
    this.#pending.clear();
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
