/** What an app is told of its surroundings: the theme, its room, and the user's locale. */
import type { HostContext } from "./protocol.ts";

export const TALLEST = 1200;

/** Each of our CSS variables, and the specification's names for it. */
const VARIABLES = {
  "--paper": ["color-background-primary", "color-text-inverse"],
  "--wash": ["color-background-secondary", "color-background-tertiary"],
  "--ink": ["color-text-primary", "color-background-inverse"],
  "--faint": ["color-text-secondary", "color-text-tertiary"],
  "--rule": ["color-border-primary", "color-border-secondary", "color-border-tertiary"],
  "--accent": ["color-text-info", "color-ring-primary"],
  "--good": ["color-text-success"],
  "--caution": ["color-text-warning"],
  "--bad": ["color-text-danger"],
  "--mono": ["font-mono"],
  "font-family": ["font-sans"],
};

export function contextOf(frame: HTMLElement): HostContext {
  const style = getComputedStyle(frame);
  const variables = Object.entries(VARIABLES).flatMap(([ours, names]) =>
    names.map((name) => [`--${name}`, style.getPropertyValue(ours)])
  );
  return {
    theme: style.colorScheme === "dark" ? "dark" : "light",
    styles: { variables: Object.fromEntries(variables) },
    containerDimensions: { width: frame.clientWidth, maxHeight: TALLEST },
    locale: navigator.language,
    timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
  };
}

/** Calls `onChange` once the theme or the width may have changed. Returns the way to stop. */
export function watchContext(frame: HTMLElement, onChange: () => void): () => void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const soon = () => {
    clearTimeout(timer);
    timer = setTimeout(onChange, 100);
  };
  const [sizes, themes] = [new ResizeObserver(soon), new MutationObserver(soon)];
  sizes.observe(frame);
  themes.observe(document.documentElement, { attributes: true });
  themes.observe(document.body, { attributes: true });
  return () => {
    clearTimeout(timer);
    sizes.disconnect();
    themes.disconnect();
  };
}
