/** Ranks tools by some words with no kernel. It follows `catalog/search.py`, and shares its tests. */
import { stemmer } from "stemmer";
import type { Detail, ToolEntry } from "../protocol.ts";

/** A tool, with its detail if the browser holds that. */
export interface Candidate {
  server: string;
  tool: ToolEntry;
  detail?: Detail;
}

/** Each word of a tool and each word's stem, with the weight of the best field that has it. */
type Index = Record<"words" | "stems", Map<string, number>>;

const MOST_WORDS = 40;
const UNFINISHED_WEIGHT = 0.5;
const FILLERS = new Set(
  "a an and are at by for from i in is it me my of on or that the this to with".split(" "),
);
const UNSPACED =
  /[\p{sc=Thai}\p{sc=Lao}\p{sc=Myanmar}\p{sc=Khmer}\p{sc=Hira}\p{sc=Kana}ー\p{sc=Han}\p{sc=Hang}]+/gu;
const WORD_BOUNDARY = /_+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/;

const indexes = new WeakMap<Detail | ToolEntry, Index>();

/** The tools that have any of the words, the most relevant first. Names that hold the text lead. */
export function ranked(candidates: Candidate[], text: string): Candidate[] {
  const scores = candidates.map(() => 0);
  const all = candidates.map(indexOf);
  for (const [token, isUnfinished] of termsOf(text)) {
    const [whole, ...parts] = spellingsOf(token).map((word) => weigher(word, isUnfinished));
    // `listIssues` is found as one word, or where both `list` and `issues` are.
    const weights = all.map((index) =>
      Math.max(whole(index), parts.length && Math.min(...parts.map((part) => part(index))))
    );
    const rarity = Math.log(1 + all.length / (weights.filter(Boolean).length || 1));
    weights.forEach((weight, at) => scores[at] += weight * rarity);
  }
  const wanted = letters(text);
  const nameRank = ({ server, tool }: Candidate) => {
    const name = letters(tool.name);
    if (wanted === name || wanted === letters(server) + name) return 2;
    return wanted && name.includes(wanted) ? 1 : 0;
  };
  return candidates
    .map((candidate, at) => ({ candidate, byName: nameRank(candidate), score: scores[at] }))
    .filter(({ byName, score }) => byName || score)
    .sort((a, b) => b.byName - a.byName || b.score - a.score)
    .map(({ candidate }) => candidate);
}

/** How much a word counts in a tool, which is 0 if the tool lacks it. */
function weigher(word: string, isUnfinished: boolean): (index: Index) => number {
  const stem = stemmer(word);
  return ({ words, stems }) => {
    let best = stems.get(stem) ?? 0;
    for (const [other, weight] of isUnfinished ? words : []) {
      if (other.startsWith(word)) best = Math.max(best, weight * UNFINISHED_WEIGHT);
    }
    return best;
  };
}

/** Each word to look for, and whether it may be unfinished. */
function termsOf(text: string): Map<string, boolean> {
  const typed = tokensOf(text, pairs).slice(0, MOST_WORDS);
  const telling = typed.filter((token) => !FILLERS.has(token.toLowerCase()));
  const isUnfinished = (token: string) =>
    token.length > 2 || token === typed.at(-1) || token.search(UNSPACED) === 0;
  return new Map((telling.length ? telling : typed).map((token) => [token, isUnfinished(token)]));
}

function indexOf({ server, tool, detail }: Candidate): Index {
  const held = indexes.get(detail ?? tool);
  if (held) return held;
  const rows = detail?.parameters ?? [];
  // From the lightest, so that a heavier field overwrites it.
  const fields: [number, string][] = [
    [0.3, rows.map(({ type, description }) => `${choicesIn(type)} ${description}`).join(" ")],
    [1, rows.map(({ name }) => name).join(" ")],
    [1.5, detail?.descriptionHtml.replace(/<[^>]*>|&#?\w+;/g, " ") ?? tool.summary],
    [2, server],
    [4, tool.title],
    [8, tool.name],
  ];
  const index: Index = { words: new Map(), stems: new Map() };
  for (const [weight, text] of fields) {
    const tokens = new Set(tokensOf(text, (run) => [...pairs(run), run.at(-1)!]));
    for (const word of [...tokens].flatMap(spellingsOf)) {
      index.words.set(word, weight);
      index.stems.set(stemmer(word), weight);
    }
  }
  indexes.set(detail ?? tool, index);
  return index;
}

const choicesIn = (type: string) => type.match(/"(?:\\.|[^"\\])*"/g)?.join(" ") ?? "";

/** `split` makes words of a run of characters in a script that has no spaces. */
function tokensOf(text: string, split: (run: string[]) => string[]): string[] {
  const spaced = normalized(text).replace(UNSPACED, (run) => ` ${split([...run]).join(" ")} `);
  return spaced.match(/[\p{L}\p{N}][\p{L}\p{N}\p{M}_]*/gu) ?? [];
}

/** Each two neighbours count as a word: `天气预报` has `天气`, `气预` and `预报`. */
function pairs(run: string[]): string[] {
  return run.length > 1 ? run.slice(1).map((second, at) => run[at] + second) : run;
}

/** `perPage` and `per_page` are both `perpage`, `per` and `page`. */
function spellingsOf(token: string): string[] {
  const parts = token.split(WORD_BOUNDARY).filter(Boolean).map((word) => word.toLowerCase());
  return parts.length > 1 ? [parts.join(""), ...parts] : parts;
}

/** Full-width letters become the ordinary ones, and Latin letters lose their accents. */
function normalized(text: string): string {
  return text.normalize("NFKD").replace(/(?<=[a-z])\p{M}+/giu, "").normalize();
}

const letters = (text: string) => normalized(text).toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
