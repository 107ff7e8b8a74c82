import { parseJson, stringifyJson } from "./exact_json.ts";

/** What went wrong, by the name of the Python exception; `Unreachable` if no gateway answered. */
export type ToolErrorKind =
  | "InvalidArguments"
  | "ToolError"
  | "CallTimeout"
  | "ConnectionLost"
  | "ConnectError"
  | "SchemaError"
  | "UnknownName"
  | "UsageError"
  | "Unreachable";

/** A call that failed. */
export class ToolCallError extends Error {
  override readonly name = "ToolCallError";
  readonly kind: ToolErrorKind;
  /** The tool, as `server__tool`. */
  readonly tool: string;
  /** The HTTP status, or 0 if there was no reply. */
  readonly status: number;
  /** For `InvalidArguments`, each issue's path and message. For `ToolError`, the result. */
  readonly details: unknown;

  constructor(kind: ToolErrorKind, message: string, tool: string, status = 0, details?: unknown) {
    super(message);
    this.kind = kind;
    this.tool = tool;
    this.status = status;
    this.details = details;
  }
}

export interface CallOptions {
  /** Aborting it cancels the call, on the server too. */
  signal?: AbortSignal | undefined;
}

/** The gateway's address holds its secret, so it is looked up and never written here. */
function gatewayUrl(tool: string): string {
  const served = /^(https?:.*)\/runtime\/tools\.ts/.exec(import.meta.url)?.[1];
  const host = globalThis as { process?: { env: Record<string, string | undefined> } };
  const url = served ?? host.process?.env["TOOLSCRIPT_GATEWAY_URL"];
  if (!url) throw new ToolCallError("Unreachable", "Set TOOLSCRIPT_GATEWAY_URL first.", tool);
  return url.replace(/\/$/, "");
}

export async function callTool<Result>(
  route: string,
  params: unknown = {},
  options: CallOptions = {},
): Promise<Result> {
  const tool = decodeURIComponent(route.replace(/^\/tools\/|\?.*$/g, ""));
  const url = gatewayUrl(tool) + route;
  let body: string, response: Response, reply: unknown;
  try {
    body = stringifyJson(params, { name: "" });
  } catch (error) {
    throw error instanceof TypeError
      ? new ToolCallError("InvalidArguments", error.message, tool)
      : error;
  }
  const headers = { "Content-Type": "application/json" };
  try {
    response = await fetch(url, { method: "POST", headers, body, signal: options.signal ?? null });
    reply = parseJson(await response.text());
  } catch (error) {
    if (options.signal?.aborted) throw error;
    // The cause is left out, because its text holds the address.
    throw new ToolCallError("Unreachable", "The gateway did not answer. Is it running?", tool);
  }
  if (response.ok) return reply as Result;
  const { kind, message, details } = (reply as { error: ToolCallError }).error;
  throw new ToolCallError(kind, message, tool, response.status, details);
}
