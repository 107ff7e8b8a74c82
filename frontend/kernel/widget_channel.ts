/** The channel of an anywidget model. */
import { uniqueId } from "../ids.ts";
import type { Message, Opening, Request } from "../protocol.ts";
import type { Channel } from "./connection.ts";

export interface Model {
  get(name: "_opening"): Opening;
  /** Only a widget that draws one app has it. */
  get(name: "_app"): string | undefined;
  send(request: Request): void;
  on(event: string, listener: (message: Message) => void): void;
  widget_manager?: {
    kernel?: Partial<LabKernel> | null;
    get_model?(id: string): Promise<{ comm_live?: boolean }>;
  };
}

interface Signal<Value> {
  connect(listener: (sender: unknown, value: Value) => void): void;
}

interface Future<Content> {
  done: Promise<{ content: Content }>;
}

interface KernelMessage {
  parent_header: { msg_type?: string; subshell_id?: string | null };
  content: {
    execution_state?: string;
    comm_id?: string;
    data?: { method?: string; content?: unknown };
  };
}

/** What we use of the kernel connection that JupyterLab, Notebook 7 and Voilà give a widget. */
interface LabKernel {
  id: string;
  clientId: string;
  supportsSubshells: boolean;
  statusChanged: Signal<string>;
  disposed: Signal<void>;
  iopubMessage: Signal<KernelMessage>;
  anyMessage: Signal<{ msg: KernelMessage; direction: "send" | "recv" }>;
  requestListSubshell(content: object): Future<{ subshell_id: string[] }>;
  requestCreateSubshell(content: object): Future<{ subshell_id: string }>;
  sendShellMessage(message: object, expectReply: boolean, disposeOnDone: boolean): unknown;
  _updateStatus?(status: string): void;
}

const ENDED = ["restarting", "autorestarting", "terminating", "dead"];

/** Whether the model comes from saved widget state, so that no kernel will ever answer it. */
export async function isSaved(model: Model): Promise<boolean> {
  try {
    const { comm_live } = await model.widget_manager!.get_model!(model.get("_opening").id);
    return comm_live === false;
  } catch { // a host with no widget manager saves no state
    return false;
  }
}

export function widgetChannel(model: Model): Channel {
  const host = model.widget_manager?.kernel;
  let onGone = () => {};
  let sendOnSubshell: Promise<(request: Request) => void> | undefined;
  return {
    listen(onMessage, listener) {
      onGone = listener;
      hearMessages(model, onMessage);
      model.on("comm:close", onGone);
      host?.disposed?.connect(onGone);
      host?.statusChanged?.connect((_, status) => ENDED.includes(status) && onGone());
      if (host?.supportsSubshells) keepBusySign(host as LabKernel);
    },
    send(request, isUrgent) {
      if (!isUrgent || !host?.supportsSubshells) return model.send(request);
      sendOnSubshell ??= subshellSender(host as LabKernel, model.get("_opening").id)
        .catch(() => (each: Request) => model.send(each));
      sendOnSubshell.then((send) => send(request)).catch(onGone);
    },
  };
}

/**
 * If this script takes over two seconds to load, anywidget still draws it, but drops every message
 * from then on. So the kernel connection, which has each message first, is preferred to the model.
 */
function hearMessages(model: Model, onMessage: (message: Message) => void): void {
  const { id } = model.get("_opening");
  let isKernelHeard = false;
  model.on("msg:custom", (message) => isKernelHeard || onMessage(message));
  model.widget_manager?.kernel?.anyMessage?.connect((_, { msg, direction }) => {
    const { comm_id, data } = msg.content;
    if (direction !== "recv" || comm_id !== id || data?.method !== "custom") return;
    isKernelHeard = true;
    onMessage(data.content as Message);
  });
}

/** A subshell is a second thread of the kernel, which reads messages while a cell runs. */
async function subshellSender(kernel: LabKernel, commId: string) {
  const key = `mcp-notebook-subshell-${kernel.id}`; // so that explorers and reloads share one
  const existing = (await kernel.requestListSubshell({}).done).content.subshell_id;
  const subshell = existing.find((id) => id === sessionStorage.getItem(key)) ??
    (await kernel.requestCreateSubshell({}).done).content.subshell_id;
  sessionStorage.setItem(key, subshell);
  return (request: Request) => {
    const header = {
      msg_id: uniqueId(),
      msg_type: "comm_msg",
      date: new Date().toISOString(),
      session: kernel.clientId,
      subshell_id: subshell,
      username: "",
      version: "5.2",
    };
    const content = { comm_id: commId, data: { method: "custom", content: request } };
    const message = { channel: "shell", header, content, parent_header: {}, metadata: {} };
    kernel.sendShellMessage({ ...message, buffers: [] }, false, true);
  };
}

/** JupyterLab takes a subshell's "idle" for the kernel's, and would show it while a cell runs. */
function keepBusySign(kernel: LabKernel): void {
  let isCellRunning = false;
  kernel.iopubMessage.connect((_, { parent_header, content: { execution_state } }) => {
    if (!execution_state) return;
    const isCell = parent_header.msg_type === "execute_request" && !parent_header.subshell_id;
    if (isCell) isCellRunning = execution_state === "busy";
    else if (ENDED.includes(execution_state) || execution_state === "starting") {
      isCellRunning = false;
    } else if (isCellRunning) kernel._updateStatus?.("busy");
  });
}
