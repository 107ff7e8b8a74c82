import { parseJson, stringifyJson } from "./exact_json.ts";

/** A connected `Client` of `@modelcontextprotocol/sdk` 1 or of `@modelcontextprotocol/client` 2. */
export interface ToolClient {
  callTool(call: { name: string; arguments?: Record<string, unknown> }): Promise<unknown>;
}

export interface CallOptions {
  /** Aborting it cancels the call, on the server too. */
  signal?: AbortSignal;
  /** In milliseconds. */
  timeout?: number;
}

interface ToolReply {
  content?: { type: string; text?: string }[];
  structuredContent?: unknown;
  isError?: boolean;
}

/** The tool ran, and reported a failure. Any other error is the SDK's own. */
export class ToolCallError extends Error {
  override readonly name = "ToolCallError";
  readonly tool: string;
  /** The whole result. */
  readonly details: unknown;

  constructor(message: string, tool: string, details: unknown) {
    super(message);
    this.tool = tool;
    this.details = details;
  }
}

/** Gives what mcp-notebook's gateway does: `data` where the tool declares its type, and else `value`. */
export async function callTool<Result>(
  client: ToolClient,
  name: string,
  wanted: "data" | "value",
  params: unknown = {},
  options: CallOptions = {},
): Promise<Result> {
  // Version 2 takes the options second. Version 1 takes them third, after a parameter with a default.
  const rest = client.callTool.length === 2 ? [options] : [undefined, options];
  const call = [{ name, arguments: sendable(params, name) }, ...rest];
  const reply: ToolReply = await Reflect.apply(client.callTool, client, call);
  const blocks = reply.content ?? [];
  const texts = blocks.flatMap((block) => block.type === "text" ? [block.text ?? ""] : []);
  const text = texts.join("\n");
  if (reply.isError) throw new ToolCallError(text || `${name} failed.`, name, reply);
  const { structuredContent } = reply;
  if (structuredContent != null) {
    const data = unrounded(structuredContent, text, name);
    return (wanted === "data" ? data : unwrapped(data, texts)) as Result;
  }
  if (texts.length < blocks.length) return blocks as Result;
  const whole = jsonIn(text);
  if (whole !== undefined) return whole as Result;
  // The Python SDK sends a list as a block for each item.
  const items = texts.map(jsonIn);
  return (items.length > 1 && !items.includes(undefined) ? items : text) as Result;
}

/** Without a key that is there only because structured content had to be an object. */
function unwrapped(data: unknown, texts: string[]): unknown {
  const [entry, ...others] = typeof data === "object" && !Array.isArray(data)
    ? Object.entries(data ?? {})
    : [];
  if (!entry || others.length) return data;
  const [key, inner] = entry;
  if (key !== "result" && !(texts.length && inner === texts.join("\n"))) return data;
  const within = typeof inner === "string" ? jsonIn(inner) : null;
  return within && typeof within === "object" ? within : inner;
}

/** The SDK writes with `JSON.stringify`, which would send a `Set` as `{}` and `NaN` as `null`. */
function sendable(params: unknown, tool: string): unknown {
  try {
    const plain = parseJson(stringifyJson(params, { name: "" }));
    JSON.stringify(plain, (key, value) => {
      if (typeof value !== "bigint") return value;
      throw new TypeError(`${key}: ${value} is too large for the SDK to send.`);
    });
    return plain;
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    throw new TypeError(`${tool} was not called. ${error.message}`);
  }
}

/** The SDK reads with `JSON.parse`, which rounds a big integer. Most servers repeat it in the text. */
function unrounded(structured: unknown, text: string, tool: string): unknown {
  let hasBigNumber = false;
  const rounded = JSON.stringify(structured, (_, value) => {
    hasBigNumber ||= typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
    return value;
  });
  if (!hasBigNumber) return structured;
  const exact = jsonIn(text);
  const again = JSON.stringify(exact, (_, v) => typeof v === "bigint" ? Number(v) : v);
  if (again === rounded) return exact;
  console.warn(`${tool} gave a number past 2^53, which the SDK may have rounded.`);
  return structured;
}

/** `undefined` if it is not JSON. A lone number must be written back as the same text, which `3.10` is not. */
function jsonIn(text: string): unknown {
  // Python writes NaN and Infinity into JSON. They become null, as they do through the gateway.
  const strings = /"(?:[^"\\]|\\.)*"|(NaN|-?Infinity)/g;
  const isNested = /^\s*[[{]/.test(text) && /NaN|Infinity/.test(text);
  try {
    const value = parseJson(isNested ? text.replace(strings, (s, odd) => odd ? "null" : s) : text);
    if (typeof value === "bigint") return String(value) === text ? value : undefined;
    return typeof value !== "number" || written(value, /[.e]/.test(text)) === text
      ? value
      : undefined;
  } catch {
    return undefined;
  }
}

/** As Python writes a number, so that both read a result alike. */
function written(value: number, isFloat: boolean): string {
  const size = Math.abs(value);
  if (!isFloat) return String(value);
  if (size && (size < 1e-4 || size >= 1e16)) {
    return value.toExponential().replace(/[+-](?=\d$)/, "$&0");
  }
  return (Object.is(value, -0) ? "-0" : String(value)) + (Number.isInteger(value) ? ".0" : "");
}
