/** The requests that concern an app. A test holds these to `explorer/apps/`. */
import type { AppState } from "../protocol.ts";

export type Verdict = "once" | "always" | "refuse";

export interface AppPage {
  html: string;
  policy: string;
}

export interface HostContext {
  theme: "light" | "dark";
  styles: Record<string, Record<string, string>>;
  containerDimensions: Record<string, number>;
  locale: string;
  timeZone: string;
}

export interface Exchanged {
  number: number;
  isFromApp: boolean;
  title: string;
  text: string;
}

export interface AppMethods {
  app_state: [{ app: string }, AppState];
  app_open: [{ app: string }, AppPage];
  app_close: [{ app: string }, null];
  app_allow: [{ app: string; domains: string[] }, null];
  app_dismiss_link: [{ app: string }, null];
  app_relay: [{ app: string; message: string; context: HostContext }, string[]];
  app_note: [{ app: string; message: string }, null];
  app_decide: [{ app: string; number: number; verdict: Verdict }, null];
  app_exchange: [{ app: string; after: number }, Exchanged[]];
  app_result: [{ app: string }, string];
}
