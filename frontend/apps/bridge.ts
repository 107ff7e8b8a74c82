/** Carries messages between one frame and the kernel, which decides what the app may do. */
import { messageOf } from "../kernel/connection.ts";
import { contextOf, TALLEST, watchContext } from "./context.ts";
import type { HostedApp } from "./hosted_app.ts";
import { appPage, type FromProxy, type ToProxy } from "./sandbox.ts";

const MOST_IN_FLIGHT = 50;
/** In characters. Jupyter closes its connection to the kernel on a message of over 10 MB. */
const LONGEST_MESSAGE = 2_000_000;
const SHORTEST = 24;
const TEARDOWN_MS = 500;

interface JsonRpc {
  jsonrpc: "2.0";
  id?: unknown;
  method?: unknown;
  params?: Record<string, unknown>;
}

export class Bridge {
  /** Counts the frame's loads. An answer to an earlier one is dropped, since the ids repeat. */
  #load = 0;
  #inFlight = 0;
  #isInitialized = false;
  /** The context as the app knows it. */
  #told = "";
  readonly stop: () => void;

  constructor(readonly frame: HTMLIFrameElement, readonly app: HostedApp, readonly html: string) {
    const listener = ({ source, data }: MessageEvent<FromProxy>) => {
      if (!source || source !== frame.contentWindow) return;
      if ("message" in data) this.#relay(data.message as JsonRpc);
      else this.#start();
    };
    addEventListener("message", listener);
    const stopWatching = watchContext(frame, () => this.#tellContext());
    this.stop = () => {
      this.#load++;
      removeEventListener("message", listener);
      stopWatching();
    };
  }

  /** Gives the app a moment to save its work. */
  async tearDown(): Promise<void> {
    if (!this.#isInitialized) return;
    this.#tell({ id: "teardown", method: "ui/resource-teardown", params: { reason: "closed" } });
    await new Promise((resolve) => setTimeout(resolve, TEARDOWN_MS));
  }

  /** The frame loads again whenever its cell is moved. */
  #start(): void {
    this.#load++;
    this.#isInitialized = false;
    this.#post({ theme: contextOf(this.frame).theme, html: appPage(this.html) });
  }

  async #relay(message: JsonRpc): Promise<void> {
    if (message?.jsonrpc !== "2.0") return;
    const { id, method, params } = message;
    if (method === "ui/notifications/size-changed") this.#resize(params?.height);
    const load = this.#load;
    const replies = await this.#ask(message).catch((error) => {
      const refusal = { jsonrpc: "2.0", id, error: { code: -32000, message: messageOf(error) } };
      return id !== undefined && method ? [refusal] : [];
    });
    if (load !== this.#load) return;
    for (const reply of replies) this.#post({ message: reply });
    if (method !== "ui/notifications/initialized") return;
    this.#isInitialized = true;
    this.#tellContext();
  }

  async #ask(message: JsonRpc): Promise<unknown[]> {
    const [text, context] = [JSON.stringify(message), contextOf(this.frame)];
    if (text.length > LONGEST_MESSAGE) throw new Error("The message is too long for this host.");
    if (this.#inFlight >= MOST_IN_FLIGHT) throw new Error("Too many requests are waiting.");
    if (message.method === "ui/initialize") this.#told = JSON.stringify(context);
    this.#inFlight++;
    try {
      return await this.app.relay(text, context);
    } finally {
      this.#inFlight--;
    }
  }

  #resize(height: unknown): void {
    if (typeof height !== "number" || !(height > 0)) return; // a hidden frame measures 0
    this.frame.style.height = `${Math.min(Math.max(Math.ceil(height), SHORTEST), TALLEST)}px`;
  }

  #tellContext(): void {
    if (!this.frame.clientWidth) return;
    const context = contextOf(this.frame);
    this.#post({ theme: context.theme });
    if (!this.#isInitialized || this.#told === JSON.stringify(context)) return;
    this.#told = JSON.stringify(context);
    this.#tell({ method: "ui/notifications/host-context-changed", params: { ...context } });
  }

  #tell(fields: Omit<JsonRpc, "jsonrpc">): void {
    const message = { jsonrpc: "2.0", ...fields };
    this.#post({ message });
    this.app.note(JSON.stringify(message));
  }

  #post(data: ToProxy): void {
    this.frame.contentWindow?.postMessage(data, "*");
  }
}
