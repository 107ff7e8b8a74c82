/**
 * The two nested frames that shut an app in. The app inherits the outer frame's policy, and cannot
 * lift it. That frame's `frame-src` is also what stops the app from navigating itself elsewhere.
 */

/** Never add `allow-same-origin`: a `srcdoc` frame would get the page's origin, and so the kernel. */
export const SANDBOX = "allow-scripts allow-forms";

export interface ToProxy {
  html?: string;
  theme?: string;
  message?: unknown;
}

/** The app's message is wrapped, so that it cannot pass for the proxy's own. */
export type FromProxy = { isReady: true } | { message: unknown };

/** Runs in the outer frame, as text, so it can use nothing else of this module. */
function proxy(sandbox: string): void {
  const app = document.createElement("iframe");
  app.title = "The app's page";
  app.setAttribute("sandbox", sandbox);
  app.style.cssText = "position: fixed; inset: 0; width: 100%; height: 100%; border: 0";
  addEventListener("message", ({ source, data }) => {
    if (source && source === app.contentWindow) parent.postMessage({ message: data }, "*");
    if (source !== parent) return;
    const { html, theme, message }: ToProxy = data;
    if (theme) document.documentElement.style.colorScheme = theme;
    if (html !== undefined) document.body.append(Object.assign(app, { srcdoc: html }));
    if (message) app.contentWindow?.postMessage(message, "*");
  });
  parent.postMessage({ isReady: true }, "*");
}

/** Runs before the app's scripts. No policy covers WebRTC. */
function withoutWebRtc(): void {
  for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection"]) {
    Reflect.deleteProperty(globalThis, name);
  }
}

/** `policy` is the kernel's, which has checked each domain in it. */
export function proxyPage(policy: string): string {
  return [
    // Otherwise an app reads the notebook's address as its base, and a link to `#top` leads there.
    '<base href="about:srcdoc">',
    `<meta http-equiv="Content-Security-Policy" content="${policy}">`,
    `<body><script>(${proxy})(${JSON.stringify(SANDBOX)})</script>`,
  ].join("");
}

export function appPage(html: string): string {
  return `<!DOCTYPE html><script>(${withoutWebRtc})()</script>${html}`;
}
