import json

import pytest

from mcp_notebook import connect, declarations, search
from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.catalog.search import ranked
from mcp_notebook.catalog.selection import Selection
from mcp_notebook.errors import UsageError
from tests.support.tools import ROOT, STRING, cli, obj

REPO = Catalog.read(
    "repo",
    [
        {"name": "add_comment", "description": "Comment on an issue or a merge.", "inputSchema": obj()},
        {"name": "list_issues", "inputSchema": obj(state={"enum": ["open", "closed"]})},
        {"name": "merge", "inputSchema": obj(maintainer_can_modify=STRING)},
        {
            "name": "x1",
            "title": "Star a project",
            "inputSchema": obj(at=obj(url={"description": "A mirror."})),
        },
        {"name": "broken", "description": "Größe \ud800", "inputSchema": {"type": "int"}},
    ],
)


def found(words):
    return [tool.name for _, tool in ranked([Selection(REPO)], words)]


@pytest.mark.parametrize(
    ("words", "names"),
    [
        ("merge", ["merge", "add_comment"]),
        ("show me the issues", ["list_issues", "add_comment"]),
        ("listIssues", ["list_issues"]),
        ("repo.merge", ["merge", "add_comment"]),
        ("commenting", ["add_comment"]),
        ("maintainerCanModify", ["merge"]),
        ("star", ["x1"]),
        ("mirr", ["x1"]),
        ("closed", ["list_issues"]),
        ("größe", ["broken"]),
    ],
)
def test_names_count_most_and_all_that_a_tool_says_is_found(words, names):
    assert found(words)[: len(names)] == names


@pytest.mark.parametrize(
    "words", ["zebra", '"', "NEAR(x y)", "* OR *", "name:", "\0", "\ud800", "zz " * 10_000]
)
def test_no_word_is_an_operator(words):
    assert set(found(words)) <= {"x1", "add_comment"}


SHARED = json.loads((ROOT / "frontend/tests/search_cases.json").read_text(encoding="utf-8"))
"""The browser's own search is held to the same cases."""


def shared_hits(words):
    tools = [
        {"name": name, "description": text, "inputSchema": obj()} for name, text in SHARED["tools"].items()
    ]
    return [tool.name for _, tool in ranked([Selection(Catalog.read("s", tools))], words)]


@pytest.mark.parametrize(("words", "name"), SHARED["best"].items())
def test_the_best_tool_comes_first_in_any_script(words, name):
    assert shared_hits(words)[:1] == [name]


@pytest.mark.parametrize(("words", "name"), SHARED["typed"].items())
def test_a_tool_stays_found_at_each_keystroke(words, name):
    typed = [words[:end] for end in range(1, len(words) + 1)]
    assert [each for each in typed if name not in shared_hits(each)] == []


@pytest.mark.parametrize("words", SHARED["absent"])
def test_a_word_that_no_tool_has_finds_nothing(words):
    assert shared_hits(words) == []


def test_what_matches_nothing_finds_nothing_and_no_words_find_all():
    assert (found("zebra"), len(found(" "))) == ([], 5)


def test_search_gives_selectors_for_declarations_and_shows_a_table(github):
    best = search("close a ticket", limit=1)
    assert best == ["github.close_issue"]
    assert ">Close an issue, as fixed or as a duplicate.</td>" in best._repr_html_()
    text = declarations(*best, compact=True)
    assert ("closeIssue(" in text, "createIssue(" in text) == (True, False)


def test_a_selector_from_search_means_that_tool_alone(tmp_path):
    tools = [{"name": name, "inputSchema": obj()} for name in ("get*", "get_all", "a.b[1]")]
    (tmp_path / "t.json").write_text(json.dumps(tools))
    connect("my.server", tmp_path / "t.json")
    assert [declarations(each, compact=True).count("Promise") for each in search("get b")] == [1, 1, 1]


def test_search_follows_a_reconnect(github, tmp_path):
    assert search("index") == ["github.rebuild_index"]
    (tmp_path / "t.json").write_text(json.dumps({"name": "read_index", "inputSchema": obj()}))
    connect("github", tmp_path / "t.json")
    assert search("index") == ["github.read_index"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: search(["a"]), "search takes a string"),
        (lambda: declarations(search("issue")), "Unpack it"),
        (lambda: declarations(language="rust"), "The language is .*typescript, python"),
        (lambda: declarations(language="python", compact=True), "not for both"),
        (lambda: declarations(language="python", properties="camel"), "always has wire names"),
    ],
)
def test_a_slip_is_explained(github, call, message):
    with pytest.raises(UsageError, match=message):
        call()


def test_the_command_line_searches_too():
    listed = json.loads(cli("list", "--demo", "--search", "replies", "--format", "json").stdout)
    assert [tool["name"] for tool in listed["tools"]] == ["get_comments"]
