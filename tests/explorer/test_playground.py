import pytest

from mcp_notebook.errors import UsageError
from mcp_notebook.explorer.playground import Playground
from mcp_notebook.targets.cache import TypeCache

REPO = "type: object\nproperties:\n  repo_name: {type: string}\nrequired: [repo_name]"


def playground(text):
    return Playground(TypeCache(), "%%mcp_types", text)


def judged(text, sample, pane="typescript"):
    subject = playground(text)
    return subject.judge(subject.selections()[0].tools[0].name, pane, sample)


def test_the_compiler_judges_the_typed_value_against_the_shown_type():
    camel, wire = (judged(REPO, sample) for sample in ('{"repoName": "a"}', '{"repo_name": "a"}'))
    assert (camel["typescript"], len(camel["schema"])) == ([], 1)
    assert (wire["schema"], len(wire["typescript"])) == ([], 1)
    assert "`repo_name` in the schema, and `repoName` in the type" in camel["lesson"] == wire["lesson"]
    agreed = {"schema": [], "typescript": [], "lesson": None}
    assert judged(REPO, '{"repo_name": "a"}', "typescript-wire") == agreed


def test_an_unclosed_quote_is_reported_with_its_line_and_the_last_tools_stay():
    subject = playground(REPO)
    before = subject.selections()[0].catalog
    lines = ["properties:", "  a:", "    type: string", "  b:", '    title: "B', *["    minLength: 1"] * 7]
    [issue] = subject.edit("\n".join(lines), "")
    assert (issue["line"], issue["isFatal"]) == (5, True)
    assert subject.selections()[0].catalog is before


def test_a_lone_keyword_is_a_schema():
    assert judged("minLength: 3", '"ab"')["schema"]


@pytest.mark.parametrize(
    ("line", "hint"),
    [("  a: {type: [string, null]}", 'write `"null"` in quotes'), ("  a: {type:string}", "`type: string`")],
)
def test_yaml_that_a_learner_did_not_mean_gets_a_hint(line, hint):
    [issue] = playground(f"properties:\n{line}").edits()["syntaxIssues"]
    assert issue["line"] == 2
    assert hint in issue["message"]


@pytest.mark.parametrize("sample", ["NaN", '{"a": -Infinity}', "1e999"])
def test_a_number_that_json_lacks_is_named(sample):
    with pytest.raises(UsageError, match=r"JSON has no (NaN|-Infinity|room for 1e999)"):
        judged(REPO, sample)


def test_a_lesson_says_that_this_type_lacks_a_limit_not_that_any_must():
    verdicts = judged("type: array\nminItems: 1", "[]")
    assert verdicts["schema"]
    assert verdicts["lesson"].startswith("They differ: this type does not hold")
