"""The notebooks run, and what they state is so."""

import json
import re
from functools import cache

import pytest

from mcp_notebook.explorer.playground import Playground
from mcp_notebook.targets.cache import TypeCache
from scripts.run_notebooks import NOTEBOOKS, executed

PATHS = sorted(NOTEBOOKS.glob("*.ipynb"))
COURSE = NOTEBOOKS / "03-schemas-to-types.ipynb"

# By notebook: words of its prose, and what the cells between that prose and the next must show.
STATED = {
    "01": {
        "a small issue tracker": ["github"],
        "Choose a tool": ["interface GithubCreateIssueParams"],
        "Tab completes": ["Crash on save"],
        "checked before anything is sent": ["was not called", "Did you mean title?", "labels[0]"],
        "and then runs it": ["2 of 4"],
        "See what happened": ["list_issues"],
        "an interface of its own": ["Search ignores accents"],
    },
    "02": {
        "what can it do": ["time.getCurrentTime", "interface TimeConvertTimeParams"],
        "as plain Python": ["'timezone': 'Asia/Tokyo'"],
        "flags made from the schema": ["America/Lima"],
        "for the server to refuse": ["getCurrentTime failed"],
        "declares an output schema": ["America/Lima false"],
        "all three take every tool": ["✓ OpenAI", "✓ Claude", "✓ Gemini"],
    },
    "03": {
        "`integer` becomes `number`": ["votes?: number", "assignee?: string | null", '"nullable": true'],
        "even if it has a default": ["query: string", "perPage?: number"],
        "types them by position": ["labels?: string[]", "number,", "[key: string]: string"],
        "become literal types": ['"open" | "closed"', 'kind: "fixed"'],
        "becomes a named type": ["replies?: MyComment[]"],
        "noted in the JSDoc": ["@pattern", "@maximum 5"],
        "Python writes `NotRequired`": [
            "per_page: NotRequired[int]",
            'state: NotRequired[Literal["open", "closed"] | None]',
        ],
        "So it refuses ours": ["[optional-property]", "[open-object]"],
        "repairs the schema": ["['integer', 'null']", "<omit>", "JSON text"],
        "undoes all that": ["The tool got {'query': 'crash', 'filters': {'os': 'mac'}}"],
        "Few people write a schema": ["interface Pet", "age?: number | null", '"minimum": 0'],
        "TypeScript goes in too": ['"additionalProperties": false', '"minimum": 0', "write pet_name"],
        "The enum survives": ["a fraction", "a number above 5", "lost its default", "Closed (1)"],
        "whole numbers survive": ["Accepts more (2)", "a number below 1", "lost its default"],
    },
    "04": {
        "passes a value in": ["Filed #4", "Filed #5"],
        "And back": ["Export drops the last row"],
        "throws a typed error": ["ToolError 409"],
        "wrong on purpose": ["does not compile, so nothing ran"],
    },
    "05": {
        "the docstring gives the descriptions": ["The day it is borrowed."],
        "gets a real `date`": ["2027-01-18"],
        "a `query_` and a `list_` tool": [
            "atlas.queryPlanet",
            "atlas.listPlanet",
            "687 Red with iron oxide.",
        ],
    },
    "06": {
        "Nothing is made up": ["has no recording of list_issues"],
        "drops a size": ['no longer accepts "s"', "is now required", "was added", "may now be null"],
    },
    "07": {
        "Each column is an argument": ["Slow start       5"],
        "none is sent": ["no row was sent", "rows[1].issue_number"],
        "There is no issue 99": ["1 of 3 rows are in .failed", "Add a dark theme"],
        "the rows to try again": ["99"],
        "100 at a time": ["[100, 100, 50]"],
        "needs no further call": ["4    50"],
    },
    "09": {
        "go to the wrong tool": ["5 of 8 passed", "wrong tool: 3"],
        "still calls the original": ["Does it miss café?"],
        "Three cases got better": ["3 got better and 0 worse", "could be chance"],
    },
}


@cache
def run(path):
    return executed(path)


def stored(path):
    return json.loads(path.read_text(encoding="utf-8"))


def outline(notebook):
    """The kinds of output that each cell has. The clock and the timings differ from run to run."""
    return [[output["output_type"] for output in cell.get("outputs", ())] for cell in notebook["cells"]]


def shown_by(cell):
    texts = (o.get("text") or o.get("data", {}).get("text/plain") or o.get("evalue") for o in cell["outputs"])
    return "\n".join("".join(text or "") for text in texts)


def cells_after(notebook, words):
    """The code cells between the prose that has these words and the next prose."""
    cells = notebook["cells"]
    [at] = [
        at for at, c in enumerate(cells) if c["cell_type"] == "markdown" and words in "".join(c["source"])
    ]
    for cell in cells[at + 1 :]:
        if cell["cell_type"] != "code":
            return
        yield cell


@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)
def test_a_notebook_shows_what_it_states_both_as_stored_and_when_run(path):
    assert outline(run(path)) == outline(stored(path))
    for notebook in (run(path), stored(path)):
        for words, wanted in STATED.get(path.name[:2], {}).items():
            shown = "\n".join(map(shown_by, cells_after(notebook, words)))
            assert [text for text in wanted if text not in shown] == [], words


@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)
def test_a_notebook_is_stored_with_no_widget_warning_local_path_or_dead_link(path):
    text = path.read_text(encoding="utf-8")
    assert not re.findall(r"jupyter\.widget|(?<![\w.#/])/(?:home|root|tmp|Users|var)/", text)
    outputs = (output for cell in stored(path)["cells"] for output in cell.get("outputs", ()))
    warnings = ["".join(output["text"]) for output in outputs if output.get("name") == "stderr"]
    assert [warning for warning in warnings if "rows are in .failed" not in warning] == []
    prose = "".join("".join(c["source"]) for c in stored(path)["cells"] if c["cell_type"] == "markdown")
    links = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [link for link in links if not (NOTEBOOKS / link).exists()] == []


@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)
def test_no_notebook_empties_its_own_explorers(path):
    code = "\n".join("".join(c["source"]) for c in stored(path)["cells"] if c["cell_type"] == "code")
    assert "%mcp_disconnect" not in code.partition("%mcp_types")[2]


def test_the_tour_leads_to_every_guide():
    assert [path.name for path in PATHS[1:] if f"({path.name})" not in PATHS[0].read_text("utf-8")] == []


def test_each_exercise_starts_with_a_wrong_answer():
    answers = [cell for cell in stored(COURSE)["cells"] if ".check(" in "".join(cell["source"])]
    assert [shown_by(cell)[:8] for cell in answers] == ["Not yet:"] * 11


@pytest.mark.parametrize(
    ("value", "schema_accepts", "compiler_accepts"),
    [
        ('{"query": "a", "sort": 1}', True, False),
        ('{"commit": "xyz"}', False, True),
        ('{"retries": 2.5}', False, True),
        ('{"merge": true}', False, True),
    ],
)
def test_a_value_to_try_gets_the_verdicts_that_the_course_says(value, schema_accepts, compiler_accepts):
    magic, _, text = "".join(next(cells_after(stored(COURSE), f"`{value}`"))["source"]).partition("\n")
    playground = Playground(TypeCache(), magic, text)
    verdicts = playground.judge(playground.selections()[0].tools[0].name, "typescript", value)
    assert (not verdicts["schema"], not verdicts["typescript"]) == (schema_accepts, compiler_accepts)
