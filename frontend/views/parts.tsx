/** Small pieces that many views share. */
import { useSignal } from "@preact/signals";
import { type ComponentChildren, createContext } from "preact";
import { useContext } from "preact/hooks";
import { KERNEL_GONE } from "../kernel/connection.ts";
import type { File } from "../protocol.ts";
import type { Store } from "../store/store.ts";

export const StoreContext = createContext<Store | null>(null);

export function useStore(): Store {
  return useContext(StoreContext)!;
}

type Children = { children: ComponentChildren };

export const Hint = ({ children }: Children) => <div class="mcpn-hint">{children}</div>;
export const Spacer = () => <div class="mcpn-spacer" />;

export function ErrorMessage({ children }: Children) {
  return children ? <div class="mcpn-problem" role="alert">{children}</div> : null;
}

export function Badge({ kind, children }: { kind: string; children?: ComponentChildren }) {
  return <span class="mcpn-badge" data-kind={kind}>{children ?? kind}</span>;
}

/** The kernel marks code in a sentence with backticks. */
export function Sentence({ text }: { text: string }) {
  return <>{text.split("`").map((part, at) => at % 2 ? <code key={at}>{part}</code> : part)}</>;
}

/** Only for HTML that the kernel's renderers made, which escape all that a server says. */
export function Rendered({ html, name, label }: { html: string; name: string; label: string }) {
  const markup = { dangerouslySetInnerHTML: { __html: html } };
  return <div class={name} role="group" aria-label={label} tabIndex={0} {...markup} />;
}

/** A placeholder while the kernel's answer is awaited. */
export function Waiting({ what }: { what: string }) {
  const text = {
    ready: `Waiting for ${what}…`,
    busy: `Waiting for ${what}, which will come when the running cell ends.`,
    gone: `The browser does not hold ${what}. ${KERNEL_GONE}`,
    none: `This file does not hold ${what}.`,
  }[useStore().kernel.status.value];
  return <div class="mcpn-hint mcpn-waiting">{text}</div>;
}

interface ButtonProps extends Children {
  onPress(event: MouseEvent): unknown;
  look?: "primary" | "quiet";
  label?: string;
  title?: string;
  pressed?: boolean;
  disabled?: boolean;
}

export function Button({ onPress, look, label, pressed, ...rest }: ButtonProps) {
  const style = look && `mcpn-${look}`;
  const aria = { "aria-label": label, "aria-pressed": pressed };
  return <button type="button" class={style} onClick={onPress} {...aria} {...rest} />;
}

/** Ignores the second click of a double click, so that a server is not called twice. */
export function once(action: () => unknown): (event: MouseEvent) => void {
  return (event) => void (event.detail <= 1 && action());
}

interface ChoicesProps<Key> {
  label: string;
  options: [Key, string][];
  isChosen(key: Key): boolean;
  onChoose(key: Key): void;
  look?: "choice" | "tabs";
}

export function Choices<Key>(props: ChoicesProps<Key>) {
  const { label, options, isChosen, onChoose, look = "choice" } = props;
  return (
    <div class={`mcpn-${look}`} role="group" aria-label={label}>
      {options.map(([key, text]) => (
        <Button
          key={text}
          pressed={isChosen(key)}
          onPress={() => onChoose(key)}
        >
          {text}
        </Button>
      ))}
    </div>
  );
}

// A copy that takes longer is dropped, since the user may have copied something else by then.
const LATEST_COPY_MS = 3000;

type CopyProps = Omit<ButtonProps, "onPress"> & { text(): string | Promise<string | null> };

export function CopyButton({ text, children, ...rest }: CopyProps) {
  const state = useSignal<"copied" | "late" | null>(null);
  async function copy(event: MouseEvent) {
    const [button, pressedAt] = [event.currentTarget as HTMLElement, Date.now()];
    state.value = null;
    const value = await text();
    if (value === null) return;
    if (Date.now() - pressedAt > LATEST_COPY_MS) return state.value = "late";
    await writeClipboard(value, button);
    state.value = "copied";
    setTimeout(() => state.value = null, 1500);
  }
  return (
    <Button onPress={copy} {...rest}>
      {children}
      {state.value === "copied" && <span class="mcpn-done" aria-hidden="true">✓</span>}
      {state.value === "late" && ": ready now, press again"}
    </Button>
  );
}

async function writeClipboard(text: string, button: HTMLElement): Promise<void> {
  try {
    await navigator.clipboard.writeText(text);
  } catch { // a hub on plain HTTP has no clipboard API
    const scratch = Object.assign(document.createElement("textarea"), { value: text });
    scratch.className = "mcpn-offscreen";
    button.after(scratch);
    scratch.select();
    document.execCommand("copy");
    scratch.remove();
    button.focus();
  }
}

export function download({ name, text }: File): void {
  downloadBytes(name, new TextEncoder().encode(text));
}

/** Never with the server's media type, under which a page of its could run in the notebook's origin. */
export function downloadBytes(name: string, bytes: Uint8Array<ArrayBuffer>): void {
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
