/** What the launcher puts in a script's scope. */
import type * as client from "toolscript";

declare global {
  const tools: typeof client.tools;
  const ToolCallError: typeof client.ToolCallError;
  type ToolCallError = client.ToolCallError;
}
