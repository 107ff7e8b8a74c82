import { deepStrictEqual as equal, throws } from "node:assert";
import { ABSENT, asJson, contentOf, draftOf, newRow, rootOf, untouched } from "../form/draft.ts";
import { type Draft, withContent, within } from "../form/draft.ts";
import { parseJson, parseNumber } from "../form/json.ts";
import { read, toggleJson } from "../form/reading.ts";
import { highlightedLines } from "../highlight.ts";
import { TRIP } from "./support.ts";

const ROOT = rootOf(TRIP);

function withField(name: string, draft: Draft): Draft {
  const base = draftOf(ROOT, { city: "Oslo" });
  return withContent(base, { fields: new Map(contentOf(base).fields).set(name, draft) });
}

Deno.test("a number is sent with the digits that were typed", () => {
  const wanted = {
    "6.022e23": "6.022e23",
    "9007199254740993": "9007199254740993",
    "1.0": "1.0",
    " +.5 ": "0.5",
    "-.5": "-0.5",
  };
  for (const [typed, sent] of Object.entries(wanted)) {
    equal(JSON.stringify(parseNumber(typed)), sent);
  }
});

Deno.test("a number that a float would change is refused, wherever it is typed", () => {
  const amount = within(ROOT, 2);
  const messages = (text: string) =>
    [withContent(ABSENT, { text }), { ...asJson(0), json: `[{"a": ${text}}]` }]
      .flatMap((draft) => read(amount, draft).typos.map(({ message }) => message));
  const wanted = {
    "0.12345678901234567890": /would be rounded to 0.12345678901234568\./,
    "9007199254740993.0": /would be rounded to 9007199254740992\./,
    "1e-999": /would be rounded to 0\./,
    "-1E999": /is too large/,
  };
  for (const [text, message] of Object.entries(wanted)) {
    equal(messages(text).map((each) => message.test(each)), [true, true], text);
  }
  for (const text of ["0.1", "-0.0", "1.500", "100.0", "6.022E23", "5e-324", "1".repeat(400)]) {
    equal(messages(text), [], text);
  }
});

Deno.test("an optional field that is set to a value must be given one", () => {
  const valued = { ...ABSENT, presence: "value" as const };
  for (const draft of [valued, withContent(valued, { text: " " }), { ...valued, json: " " }]) {
    const { missing } = read(ROOT, withField("amount", draft));
    equal(missing, [{ path: ["amount"], message: "Fill it in, or choose absent" }]);
  }
});

Deno.test("what JSON would not call a number is refused", () => {
  for (const typed of ["1,5", "0x10", "007", "NaN", "Infinity", "1e"]) {
    throws(() => parseNumber(typed), /is not a number/);
  }
});

Deno.test("JSON with a key given twice is refused, since one value would be dropped", () => {
  throws(() => parseJson('{"a": {"b": 1, "b": 2}}'), /given twice/);
  equal(parseJson('[{"a": "a\\": 1"}, {"a": 2}]'), [{ a: 'a": 1' }, { a: 2 }]);
});

Deno.test("an untouched form sends nothing, and names what is required", () => {
  equal(read(ROOT, untouched(ROOT)), {
    value: {},
    typos: [],
    missing: [{ path: ["city"], message: "is required" }],
  });
});

Deno.test("empty text is a value", () => {
  equal(read(ROOT, draftOf(ROOT, { city: "" })), { value: { city: "" }, typos: [], missing: [] });
});

Deno.test("a row that is blank or repeats a key is a typo", () => {
  const text = draftOf(within(ROOT, 1), "x");
  const wanted = [
    ["tags", [newRow()], "Name the key, or remove the row"],
    ["tags", [newRow("a")], "Fill it in, or remove the row"],
    ["tags", [newRow("a", text), newRow("a", text)], "This key is given twice"],
    ["stops", [newRow(), newRow("", text)], "Fill it in, or remove the row"],
  ] as const;
  for (const [name, rows, message] of wanted) {
    const { typos } = read(ROOT, withField(name, withContent(ABSENT, { rows: [...rows] })));
    equal(typos.map((typo) => typo.message), [message]);
  }
});

Deno.test("going to JSON and back leaves an absent field absent", () => {
  const tags = within(ROOT, 3, false);
  const there = toggleJson(tags, untouched(tags), []) as Draft;
  equal(read(tags, toggleJson(tags, there, []) as Draft).value, undefined);
});

Deno.test("a value that the controls cannot hold stays whole, as JSON", () => {
  for (
    const value of [{ city: 7 }, { city: "a", unlisted: 1 }, { tags: { "": "a", " ": "b" } }, {
      tags: { " ": "b" },
    }, [1]]
  ) {
    equal(read(ROOT, draftOf(ROOT, value)).value, value);
  }
});

Deno.test("highlighting escapes markup, and closes a token at each line's end", () => {
  equal(highlightedLines(["/* <b>", "*/"], "typescript"), [
    '<span class="hljs-comment">/* &lt;b&gt;</span>',
    '<span class="hljs-comment">*/</span>',
  ]);
});
