/** Source text as a line of HTML for each of its lines. */
import hljs from "highlight.js/lib/core";
import json from "highlight.js/lib/languages/json";
import python from "highlight.js/lib/languages/python";
import typescript from "highlight.js/lib/languages/typescript";

const LONGEST_HIGHLIGHTED = 300_000;

for (const [name, language] of Object.entries({ json, python, typescript })) {
  hljs.registerLanguage(name, language);
}
hljs.registerLanguage("plain", () => ({ contains: [] }));

/** A token that spans lines, as a comment may, is closed and opened again at each break. */
export function highlightedLines(lines: string[], language: string): string[] {
  const text = lines.join("\n");
  const isPlain = text.length > LONGEST_HIGHLIGHTED || !hljs.getLanguage(language);
  const options = { language: isPlain ? "plain" : language };
  const open: string[] = [];
  return hljs.highlight(text, options).value.split("\n").map((line) => {
    const start = open.join("");
    for (const [tag] of line.matchAll(/<\/?span[^>]*>/g)) {
      if (tag.startsWith("</")) open.pop();
      else open.push(tag);
    }
    return start + line + "</span>".repeat(open.length);
  });
}
