/** JSON in which a number keeps the digits that it was written with. */
declare global {
  interface JSON {
    rawJSON(text: string): object;
    isRawJSON(value: unknown): boolean;
  }
}

export class Typo extends Error {
  constructor(message: string, readonly line: number | null = null) {
    super(message);
  }
}

const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;
const STRINGS = /"(?:[^"\\]|\\.)*"(\s*:)?/g;

export function parseNumber(typed: string): unknown {
  const text = typed.trim().replace(/^\+/, "").replace(/^(-?)\./, "$10.");
  if (!NUMBER.test(text)) throw new Typo(`${typed.trim()} is not a number`);
  return String(Number(text)) === text ? Number(text) : JSON.rawJSON(text);
}

/** The kernel holds a number with a fraction or an exponent as a float, which must not change it. */
export function parseSendableNumber(typed: string): unknown {
  const number = parseNumber(typed);
  const text = JSON.stringify(number);
  const held = Number(text);
  if (!/[.e]/i.test(text)) return number;
  if (!Number.isFinite(held)) throw new Typo(`${text} is too large to send`);
  if (significantDigits(text) === significantDigits(String(held))) return number;
  throw new Typo(`${text} would be rounded to ${held}. Type that, or fewer digits`);
}

function significantDigits(number: string): string {
  return number.replace(/e.*|\D/gi, "").replace(/^0+|0+$/g, "");
}

export function parseJson(text: string, readNumber = parseNumber): unknown {
  let keys = -1; // the root has one too
  function revive(this: unknown, _: string, value: unknown, context?: { source: string }) {
    if (!Array.isArray(this)) keys++;
    return typeof value === "number" ? readNumber(context!.source) : value;
  }
  let value;
  try {
    value = JSON.parse(text, revive);
  } catch (error) {
    if (error instanceof Typo) throw error;
    const { message } = error as Error;
    throw new Typo(`Not valid JSON: ${message}`, Number(/line (\d+)/.exec(message)?.[1]) || null);
  }
  const written = [...text.matchAll(STRINGS)].filter(([, colon]) => colon).length;
  if (written > keys) throw new Typo("A key is given twice");
  return value;
}

export type Kind = "null" | "boolean" | "number" | "string" | "list" | "object";

export function kindOf(value: unknown): Kind {
  if (value === null) return "null";
  if (Array.isArray(value)) return "list";
  return JSON.isRawJSON(value) ? "number" : typeof value as Kind;
}

export function isSame(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}
